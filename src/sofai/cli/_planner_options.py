"""The options that set up a planner, which `sofai plan` and `sofai serve` share."""

from argparse import Namespace
from typing import Any

from sofai.cli._parser import Parser
from sofai.cli._values import BY_TYPE, number, path, whole_number
from sofai.errors import InputError


def add_planner_options(parser: Parser) -> None:
    parser.option("--s1", "NAME", "plansformer, cases, llm:MODEL or none. May repeat.", repeat=True)
    parser.option(
        "--s2",
        "NAME",
        "search, fd, fd-opt, fd-blind, lpg, kairos, up:ENGINE, llm:MODEL or none. May repeat.",
        repeat=True,
    )
    parser.option("--time-limit", "S", "Seconds for each problem.", number, default=60.0)
    parser.option(
        "--improve",
        "MODE",
        "Look for a cheaper plan: off, auto (while that pays) or full (until the limit).",
        default="auto",
    )
    parser.option(
        "--practice",
        "MODE",
        "Learn from a problem that search is stuck on: auto or off.",
        default="auto",
    )
    parser.option(
        "--min-correctness",
        "X",
        "Tolerate a plan that meets this share of the goals.",
        number,
        default=1.0,
    )
    parser.option(
        "--threshold",
        "X",
        "Adopt at once a plan that meets this share of the goals.",
        number,
        default=1.0,
    )
    parser.option("--memory", "DIR", "Keep experience in this folder.", path)
    parser.option("--memory-limit", "MIB", "MiB of memory for each slow solver.", whole_number)
    parser.option(
        "--provider",
        "NAME",
        "What runs the model: auto (the fastest), or ONNX Runtime's cpu or cuda.",
        default="auto",
    )
    parser.set_defaults(llm_options=())
    parser.defer(lambda: _add_llm_options(parser))


def _add_llm_options(parser: Parser) -> None:
    """They have no defaults here, so that those which were given can be told apart."""
    from pathlib import Path

    from sofai.planning.llm._options import LLM_OPTIONS

    options = [option for option in LLM_OPTIONS.values() if option.about.flag]
    for option in options:
        convert, metavar = (path, "PATH") if option.kind is Path else BY_TYPE[option.kind]
        if option.name.endswith("_url"):
            metavar = "URL"
        default = "" if option.default is None else f" [default: {option.default}]"
        help = option.about.help + default
        parser.option(_flag(option.name), metavar, help, convert, section="options of llm:MODEL")
    parser.set_defaults(llm_options=[option.name for option in options])


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def planner_settings(arguments: Namespace) -> dict[str, Any]:
    """The keywords for `Planner`."""
    return {
        "s1": arguments.s1,
        "s2": arguments.s2,
        "memory": arguments.memory,
        "min_correctness": arguments.min_correctness,
        "threshold": arguments.threshold,
        "provider": arguments.provider,
        "memory_limit": arguments.memory_limit,
        "improve": arguments.improve,
        "practice": arguments.practice,
        **_llm_settings(arguments),
    }


def _llm_settings(arguments: Namespace) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in arguments.llm_options}
    given = {name: value for name, value in values.items() if value is not None}
    solvers = [*(arguments.s1 or ()), *(arguments.s2 or ())]
    if given and not any(solver.startswith("llm:") for solver in solvers):
        flag = _flag(next(iter(given)))
        raise InputError(f"{flag} is for an LLM: name one with --s1 llm:MODEL or --s2 llm:MODEL")
    return given
