"""What a sweep may store and show of a configuration: all but the secrets in its URLs."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from sofai._system.urls import public_url, queries_in, without_url_secrets

# A name such as "a[base_url=URL,rounds=2]" has the values of the lists in its table.
_URL_IN_NAME = re.compile(r"(?<=base_url=).*?(?=,\w+=|\]$)")


def public_options(options: dict[str, Any]) -> dict[str, Any]:
    public = dict(options)
    for key in options.keys() & {"base_url", "fast_base_url"}:
        public[key] = public_url(options[key])
    if "command" in options:
        public["command"] = [without_url_secrets(word) for word in options["command"]]
    return public


def url_queries(options: dict[str, Any]) -> list[str]:
    """The queries that `public_options` drops. Unlike a password, one may change the results."""
    texts = [options.get("base_url", ""), options.get("fast_base_url", "")]
    return queries_in(" ".join([*texts, *options.get("command", ())]))


def public_name(name: str) -> str:
    return _URL_IN_NAME.sub(lambda url: public_url(url[0]), name)


def public_names(names: Iterable[str]) -> dict[str, str]:
    """The public name of each. Those that differ only in their secrets are numbered."""
    counts: Counter[str] = Counter()
    renamed = {}
    for name in dict.fromkeys(names):
        public = public_name(name)
        counts[public] += 1
        renamed[name] = public if counts[public] == 1 else f"{public}#{counts[public]}"
    return renamed
