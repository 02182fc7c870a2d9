"""The secrets that a URL can hold: the user name and password, and the values in its query."""

import base64
import re
from urllib.parse import unquote, urlsplit

# Within a text, a URL ends at a space or a quote.
_USER_IN_TEXT = re.compile(r"(?<=://)[^/\s]*@")
_QUERY_IN_TEXT = re.compile(r"""(://[^\s"'?#]*)([?#][^\s"']*)""")


def without_user(url: str) -> str:
    """The URL without its user name and password."""
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def public_url(url: str) -> str:
    """What may be shown and stored of a URL: its scheme, host, port and path."""
    return re.split("[?#]", without_user(url))[0]


def without_url_secrets(text: str) -> str:
    """The text with only the public part of each URL in it."""
    return _QUERY_IN_TEXT.sub(r"\1", _USER_IN_TEXT.sub("", text))


def queries_in(text: str) -> list[str]:
    """The query of each URL in the text."""
    return [query for _, query in _QUERY_IN_TEXT.findall(_USER_IN_TEXT.sub("", text))]


def server_of(url: str) -> str:
    """A name for the server at a base URL, which is the same whoever logs in there."""
    return public_url(url).rstrip("/")


def basic_credentials(url: str) -> str | None:
    """The URL's user name and password as HTTP's Basic scheme sends them, if it has any."""
    parts = urlsplit(url)
    if parts.username is None:
        return None
    credentials = unquote(f"{parts.username}:{parts.password or ''}")
    return base64.b64encode(credentials.encode()).decode()


def secrets_in(url: str) -> list[str]:
    """The URL's secrets, in each form in which a server could repeat them."""
    parts = urlsplit(url)
    written = [parts.password or parts.username or ""]  # A user name alone is a token.
    written += [parameter.rpartition("=")[2] for parameter in parts.query.split("&")]
    forms = [basic_credentials(url), *written, *map(unquote, written)]
    return [form for form in forms if form]
