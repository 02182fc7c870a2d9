"""Sends one request to a server, and removes the credentials from all that comes back."""

import copy
import json
import os
import queue
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib import import_module
from typing import Any, Protocol, Self
from urllib.parse import urlsplit

from sofai._extras import require
from sofai._llm.options import ChatOptions
from sofai._options import Option
from sofai._system import urls
from sofai.errors import InputError

# What came of one request, in the form that a transcript keeps. For an HTTP response the keys are
# "status", "body" and "retry_after". Otherwise "failure" is "timeout" or "connection", and "body"
# may hold the cause.
Response = dict[str, Any]

FIRST_FAILURE_STATUS = 300

_NO_KEY = "none"  # OpenAI's client insists on a key.

# Local servers take any word as a key, and striking a short word from an answer would corrupt it.
_SHORTEST_KEY_IN_ANSWERS = 8
# An error holds no answer, so only its legibility is at stake.
_SHORTEST_KEY_IN_ERRORS = 4

# A longer Retry-After is nonsense, and could overflow the system's timers.
_LONGEST_DELAY = 1e9

# An open request notices a stop within this time.
_STOP_POLL_SECONDS = 0.05

# All that a request needs besides its key. OpenAI's client adds more from the environment, such as
# OPENAI_CUSTOM_HEADERS and OPENAI_ORG_ID.
_PLAIN_HEADERS = (
    *("accept", "accept-encoding", "connection", "content-length", "content-type", "host"),
    *("user-agent", "x-stainless-raw-response"),
)


class Channel(Protocol):
    """Where requests go: to a server, or to the replay of a transcript."""

    def complete(self, request: dict[str, Any], seconds: float) -> Response:
        """Ask for a chat completion."""

    def list_models(self, seconds: float) -> Response:
        """Ask which LLMs the server offers."""

    def wait(self, seconds: float) -> None:
        """Pause before a retry."""

    def until(self, stop: threading.Event | None) -> "Channel":
        """The same channel, whose requests and pauses end early once `stop` is set."""


def base_url_of(options: ChatOptions) -> str | None:
    """The server that the user named. There is no default one."""
    return options.base_url or os.environ.get("OPENAI_BASE_URL")


def api_key_of(options: ChatOptions) -> str:
    """The key for the server of `base_url_of`, which is empty if the user gave none."""
    key = options.api_key or os.environ.get("OPENAI_API_KEY", "")
    return key.strip()


def load_client(purpose: str) -> None:
    """This takes a second or more, which no problem's time limit should pay for."""
    require("llm", "openai", purpose=purpose)
    import_module("openai.resources.chat")


def check_base_url(base_url: str) -> None:
    """Raise an `InputError` unless this has the form of an HTTP address."""
    try:
        parts = urlsplit(base_url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not base_url.isprintable():
        raise InputError("the base URL must look like http://localhost:11434/v1")


def check_options(keywords: Mapping[str, Any], known: Mapping[str, Option], caller: str) -> None:
    """Refuse a keyword that `caller` does not take, or a wrong value. No secret is shown."""
    for name, value in keywords.items():
        if name not in known:
            raise TypeError(f"{caller}() got an unexpected keyword argument {name!r}")
        if name.endswith(("api_key", "base_url")) and not isinstance(value, str | None):
            raise InputError(f"{name} must be a str")  # the usual message would show it
        known[name].check(value)
        if name.endswith("base_url") and value is not None:
            check_base_url(value)


def redact(text: str, key: str, shortest: int = _SHORTEST_KEY_IN_ANSWERS) -> str:
    """Replace the key, as it is and as JSON may escape it, unless it is under `shortest` long."""
    if len(key) < shortest:
        return text
    escaped = json.dumps(key)[1:-1]
    for form in (key, escaped, escaped.replace("/", "\\/")):
        text = text.replace(form, "[key]")
    return text


class Endpoint:
    """The channel to an OpenAI-compatible server.

    The environment's OPENAI_ variables are for the main server, and no other gets what they hold.
    `extra` is the one to install if the client is missing.
    """

    def __init__(
        self, base_url: str, key: str, *, is_main: bool = True, extra: str = "csp"
    ) -> None:
        check_base_url(base_url)
        if not (key.isascii() and key.isprintable()):
            raise InputError("the API key holds characters that an HTTP header cannot carry")
        self.server = urls.server_of(base_url)
        self._base_url = urls.without_user(base_url)  # The client logs the address that it has.
        self._basic_credentials = urls.basic_credentials(base_url)
        self._key = key
        self._secrets = sorted({key, *urls.secrets_in(base_url)}, key=len, reverse=True)
        self._is_main = is_main
        self._extra = extra
        self._stop: threading.Event | None = None

    def complete(self, request: dict[str, Any], seconds: float) -> Response:
        return self._send(
            lambda client: client.chat.completions.with_raw_response.create(**request), seconds
        )

    def list_models(self, seconds: float) -> Response:
        return self._send(lambda client: client.models.with_raw_response.list(), seconds)

    def wait(self, seconds: float) -> None:
        (self._stop or threading.Event()).wait(seconds)

    def until(self, stop: threading.Event | None) -> Self:
        stoppable = copy.copy(self)
        stoppable._stop = stop  # noqa: SLF001 - it is a copy of this object
        return stoppable

    def _send(self, call: Callable[[Any], Any], seconds: float) -> Response:
        """Make a call on OpenAI's client, and return within `seconds`.

        The client's own timeout is for each read, so a server that sends a byte now and then
        would never meet it. The call therefore runs in a thread that can be left behind.
        """
        deadline = time.monotonic() + seconds
        require(self._extra, "openai", purpose="Asking an LLM")
        import openai

        responses: queue.SimpleQueue[Response] = queue.SimpleQueue()

        def work() -> None:
            try:
                responses.put(self._read(call(client).http_response))
            except openai.APIStatusError as error:
                responses.put(self._read(error.response))
            except openai.APITimeoutError:
                responses.put({"failure": "timeout"})
            except Exception as error:
                cause = self._redacted(str(error.__cause__ or error), shortest=1)
                responses.put({"failure": "connection", "body": cause})

        with openai.OpenAI(
            base_url=self._base_url,
            api_key=self._key or _NO_KEY,
            max_retries=0,
            timeout=seconds,
            http_client=openai.DefaultHttpxClient(event_hooks={"request": [self._guard_headers]}),
        ) as client:
            threading.Thread(target=work, daemon=True).start()
            while (left := deadline - time.monotonic()) > 0:
                if self._stop is not None and self._stop.is_set():
                    break
                with suppress(queue.Empty):
                    return responses.get(timeout=min(left, _STOP_POLL_SECONDS))
        return {"failure": "timeout"}

    def _guard_headers(self, request: Any) -> None:
        """Take the credentials of another server out of a request, also after a redirect."""
        is_own_server = _is_same_server(request.url, type(request.url)(self._base_url))
        if not (is_own_server and self._is_main):
            for name in set(request.headers) - set(_PLAIN_HEADERS):
                del request.headers[name]
        if not is_own_server:
            return
        if self._basic_credentials is None:
            request.headers.setdefault("Authorization", f"Bearer {self._key or _NO_KEY}")
        else:  # As in OpenAI's client, a user name in the address takes the place of the key.
            request.headers["Authorization"] = f"Basic {self._basic_credentials}"

    def _redacted(self, text: str, shortest: int) -> str:
        for secret in self._secrets:
            text = redact(text, secret, shortest)
        return text

    def _read(self, http_response: Any) -> Response:
        status = http_response.status_code
        failed = status >= FIRST_FAILURE_STATUS
        shortest = _SHORTEST_KEY_IN_ERRORS if failed else _SHORTEST_KEY_IN_ANSWERS
        body: Any = self._redacted(http_response.text, shortest)
        with suppress(ValueError, RecursionError):  # A body that is not JSON stays text.
            body = json.loads(body)
        return {"status": status, "body": body, "retry_after": _retry_after(http_response.headers)}


def fast_and_strong(
    options: ChatOptions, fast_model: str | None, fast_base_url: str | None, extra: str
) -> tuple[Endpoint | None, Endpoint | None, tuple[str, str]]:
    """The servers of a cheap and a strong LLM, where they are named, and the keys of both.

    A key goes only to the server that it was given for.
    """
    key, fast_key = api_key_of(options), os.environ.get("SOFAI_FAST_API_KEY", "").strip()
    base_url = base_url_of(options)
    strong = Endpoint(base_url, key, extra=extra) if base_url else None
    if fast_base_url and fast_base_url != base_url:
        return (
            Endpoint(fast_base_url, fast_key, is_main=False, extra=extra),
            strong,
            (key, fast_key),
        )
    return strong if fast_model else None, strong, (key, fast_key)


def _is_same_server(url: Any, base_url: Any) -> bool:
    """A move from http to https keeps the server, as the client gives default ports as None."""
    is_downgrade = (base_url.scheme, url.scheme) == ("https", "http")
    return (url.host, url.port) == (base_url.host, base_url.port) and not is_downgrade


def _retry_after(headers: Any) -> float | None:
    """The seconds to wait. Retry-After holds seconds or a date, and OpenAI adds milliseconds."""
    for name, unit in (("retry-after-ms", 1e-3), ("retry-after", 1.0)):
        with suppress(ValueError, KeyError):
            seconds = float(headers[name]) * unit
            if 0 <= seconds < _LONGEST_DELAY:
                return seconds
    with suppress(ValueError, KeyError):
        date = parsedate_to_datetime(str(headers["retry-after"]))
        return max(date.timestamp() - time.time(), 0)
    return None
