"""The options that set up a planner, which `sofai plan` and `sofai serve` share."""

from argparse import Namespace
from typing import Any

from sofai.cli._parser import Parser
from sofai.cli._values import METAVARS, flag_of
from sofai.errors import InputError


def add_planner_options(parser: Parser) -> None:
    parser.add_argument(
        "--s1",
        action="append",
        metavar="NAME",
        help="plansformer, plansformer-t5:DIR, cases, llm:MODEL or none. May repeat.",
    )
    parser.add_argument(
        "--s2",
        action="append",
        metavar="NAME",
        help="search, search-opt, fd, fd-opt, fd-blind, lpg, kairos, up:ENGINE, llm:MODEL or none. "
        "May repeat.",
    )
    parser.add_argument(
        "--time-limit", type=float, default=60.0, metavar="S", help="Seconds for each problem."
    )
    parser.add_argument(
        "--improve",
        default="auto",
        metavar="MODE",
        help="Look for a cheaper plan: off, auto (while that pays) or full (until the limit).",
    )
    parser.add_argument(
        "--practice",
        default="auto",
        metavar="MODE",
        help="Learn from a problem that search is stuck on: auto or off.",
    )
    parser.add_argument(
        "--min-correctness",
        type=float,
        default=1.0,
        metavar="X",
        help="Tolerate a plan that meets this share of the goals.",
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=1.0,
        metavar="X",
        help="Adopt at once a plan that meets this share of the goals.",
    )
    parser.add_argument("--memory", metavar="DIR", help="Keep experience in this folder.")
    parser.add_argument(
        "--memory-limit", type=int, metavar="MIB", help="MiB of memory for each solve."
    )
    parser.add_argument(
        "--threads",
        type=int,
        metavar="N",
        help="The most threads for the search. (default: one a core)",
    )
    parser.add_argument(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="Varies the choices of search, lpg and LLMs.",
    )
    parser.add_argument(
        "--provider",
        default="auto",
        metavar="NAME",
        help="What runs the model: auto (the fastest), or ONNX Runtime's cpu or cuda.",
    )
    parser.set_defaults(llm_options=())
    parser.add_rare_options = lambda: _add_llm_options(parser)


def _add_llm_options(parser: Parser) -> None:
    """They have no defaults here, so that those which were given can be told apart."""
    from sofai.planning.llm._options import LLM_OPTIONS

    group = parser.add_argument_group("options of llm:MODEL")
    # The seed is the planner's own.
    options = [each for each in LLM_OPTIONS.values() if each.about.flag and each.name != "seed"]
    for option in options:
        flag, help = flag_of(option.name), option.about.help
        if option.kind is bool:
            group.add_argument(flag, action="store_true", default=None, help=help)
            continue
        if option.default is not None:
            help += f" (default: {option.default})"
        metavar = "URL" if option.name.endswith("_url") else METAVARS.get(option.kind, "PATH")
        group.add_argument(flag, type=option.kind, metavar=metavar, help=help)
    parser.set_defaults(llm_options=[option.name for option in options])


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
        "threads": arguments.threads,
        "seed": arguments.seed,
        "improve": arguments.improve,
        "practice": arguments.practice,
        **_llm_settings(arguments),
    }


def _llm_settings(arguments: Namespace) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in arguments.llm_options}
    given = {name: value for name, value in values.items() if value is not None}
    solvers = [*(arguments.s1 or ()), *(arguments.s2 or ())]
    if given and not any(solver.startswith("llm:") for solver in solvers):
        flag = flag_of(next(iter(given)))
        raise InputError(f"{flag} is for an LLM: name one with --s1 llm:MODEL or --s2 llm:MODEL")
    return given
