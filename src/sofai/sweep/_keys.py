"""Which server gets which API key. The keys themselves stay in each worker's environment."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sofai._system.urls import server_of
from sofai.errors import InputError
from sofai.sweep._model import Config

# For each option that names a server, the variable in which the client looks for its key.
_KEY_VARIABLES = {"base_url": "OPENAI_API_KEY", "fast_base_url": "SOFAI_FAST_API_KEY"}
_DEFAULT_SERVER = "OPENAI_BASE_URL"
# OpenAI's client sends these to the server of `base_url` too.
_ACCOUNT_VARIABLES = ("OPENAI_CUSTOM_HEADERS", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")


def with_key_sources(configs: Sequence[Config], api_keys: Mapping[str, str]) -> list[Config]:
    """The configurations, with the variable that holds the key of each of their servers.

    `api_keys` gives variables by URL. A server that it lacks gets the usual key only if the
    configurations name no other in its place, since nothing else says whose key that is.
    """
    variables = {server_of(url): variable for url, variable in api_keys.items()}
    servers = {
        option: {server for config in configs for server in _servers(config, option)}
        for option in _KEY_VARIABLES
    }
    for server in variables:
        if not any(server in named for named in servers.values()):
            raise InputError(f"api_keys has {server}, which is no configuration's server")

    def key_sources(config: Config) -> dict[str, str | None]:
        sources: dict[str, str | None] = {}
        for option in _KEY_VARIABLES:
            for server in _servers(config, option):
                if server in variables:
                    sources[option] = variables[server]
                elif len(servers[option]) > 1:
                    sources[option] = None
        return sources

    named = tuple(api_keys.values())
    return [
        replace(config, key_sources=key_sources(config), key_variables=named) for config in configs
    ]


def _servers(config: Config, option: str) -> list[str]:
    """The server that this option gives the configuration, if it gives one."""
    if option in config.options:
        return [server_of(config.options[option])]
    solvers = [*config.options.get("s1", ()), *config.options.get("s2", ())]
    if option == "base_url" and any(name.startswith("llm:") for name in solvers):
        return [_DEFAULT_SERVER]
    return []


@contextmanager
def keys_of(config: Config) -> Iterator[None]:
    """In this block of a worker, the environment has only the keys of `config`'s own servers."""
    changes = _changes(config)
    before = {name: os.environ.get(name) for name in changes}
    _set(changes)
    try:
        yield
    finally:
        _set(before)


def _changes(config: Config) -> dict[str, str | None]:
    changes: dict[str, str | None] = {}
    for option, source in config.key_sources.items():
        usual = _KEY_VARIABLES[option]
        if source == usual or (source is None and _is_default_server(config, option)):
            continue
        if source is not None and not os.environ.get(source):
            # What stands in api_keys is not shown, since it may be a key in place of a name.
            server = server_of(config.options[option])
            raise InputError(f"the variable that api_keys names for {server} is not set")
        changes[usual] = None if source is None else os.environ[source]
        if option == "base_url":
            changes |= dict.fromkeys(_ACCOUNT_VARIABLES)
    return changes


def _is_default_server(config: Config, option: str) -> bool:
    """Whether the environment names this server itself, beside its key."""
    default = os.environ.get(_DEFAULT_SERVER, "")
    url = config.options.get(option, default)
    return option == "base_url" and server_of(url) == server_of(default)


def _set(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
