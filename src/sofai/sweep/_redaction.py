"""Strikes keys and passwords from what a program printed, before a sweep stores it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import groupby

from sofai._system.urls import secrets_in, without_url_secrets

_MARK = "[key]"
_SECRET_VARIABLE = re.compile(
    r"(KEYS?|TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)?|_PWD|CREDENTIALS?|AUTH(ORIZATION)?|HEADERS)(_|$)",
    re.IGNORECASE,
)
_URL = re.compile(r"""\w+://[^\s"']+""")
# A program can also read a key from a file. Such a key is known only by its form.
_KEY_BY_FORM = re.compile(r"(?<=\bBearer )[\w.~+/=-]{8,}|\bsk-[\w-]{20,}")
_SHORTEST_SECRET = 4  # striking a shorter one would leave the text illegible
# A kill or a line break can cut a key in two, so any piece of this length is struck.
_PIECE = 12


class Redactor:
    """It knows the secrets in this process's environment and in the URLs of `command`.

    `key_variables` hold keys, whatever their names are.
    """

    def __init__(self, command: Iterable[str], key_variables: Iterable[str]) -> None:
        secrets = [os.environ.get(name, "") for name in key_variables]
        secrets += [value for name, value in os.environ.items() if _is_secret(name, value)]
        for url in _URL.findall(" ".join([*command, *os.environ.values()])):
            with suppress(ValueError):  # it only looks like a URL
                secrets += secrets_in(url)
        self._pieces = {piece for secret in secrets for piece in _pieces_of(secret.strip().lower())}

    def redacted(self, text: str) -> str:
        is_struck = [False] * len(text)
        for length in set(map(len, self._pieces)):
            for start in range(len(text) - length + 1):
                if text[start : start + length].lower() in self._pieces:
                    is_struck[start : start + length] = [True] * length
        parts = [
            _MARK if struck else "".join(text[index] for index in indices)
            for struck, indices in groupby(range(len(text)), key=is_struck.__getitem__)
        ]
        return _KEY_BY_FORM.sub(_MARK, without_url_secrets("".join(parts)))


def _is_secret(name: str, value: str) -> bool:
    """A variable such as SSH_AUTH_SOCK only says where a secret is."""
    is_path = value.startswith("/") and os.path.exists(value)  # noqa: PTH110 - it never raises
    return _SECRET_VARIABLE.search(name) is not None and not is_path


def _pieces_of(secret: str) -> list[str]:
    if len(secret) < _SHORTEST_SECRET:
        return []
    length = min(len(secret), _PIECE)
    return [secret[start : start + length] for start in range(len(secret) - length + 1)]
