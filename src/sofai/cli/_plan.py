"""`sofai plan`"""

import json
import signal
import sys
import threading
import time
from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from sofai.cli._exit_status import (
    BAD_INPUT,
    INTERRUPTED,
    NOT_ALL_DONE,
    OUT_OF_MEMORY,
    SUCCESS,
    TOOL_FAILED,
)
from sofai.cli._loading import without_garbage_collection
from sofai.cli._parser import Parser
from sofai.cli._planner_options import add_planner_options, planner_settings
from sofai.cli._values import in_range
from sofai.core import Status
from sofai.errors import InputError
from sofai.pddl._text import ReadOnce
from sofai.planning import Planner, Result
from sofai.planning._on_demand import OnDemandPlanner
from sofai.planning._planner import MOST_PLANS, plans_from
from sofai.planning._result import crashed, result_without_plan

if TYPE_CHECKING:
    from sofai.cli._plan_file import PlanFile
    from sofai.cli._plan_plot import PlanPlot


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] DOMAIN PROBLEM..."
    parser.add_argument("domain", type=ReadOnce, metavar="DOMAIN", help="A PDDL domain file.")
    parser.add_argument("problems", nargs="+", metavar="PROBLEM", help="PDDL problem files.")
    add_planner_options(parser)
    parser.add_argument(
        "--plans",
        type=in_range(int, 1, MOST_PLANS),
        metavar="N",
        help="Give up to this many plans that really differ.",
    )
    parser.add_argument(
        "--plan-file", metavar="FILE", help="Keep the best plan so far in this file."
    )
    parser.add_argument(
        "--plot", metavar="FILE", help="Draw when each solver ran, and the cost over time."
    )
    parser.add_argument("--explain", action="store_true", help="Tell how the agent decided.")
    parser.add_argument("--json", action="store_true", help="Print one JSON object a problem.")
    parser.add_argument(
        "--schedule", action="store_true", help="Add each step's slack and waits to the JSON."
    )


def run(arguments: Namespace) -> int:
    problems: list[str] = arguments.problems
    plan_file = _plan_file(arguments)
    if plan_file:
        plan_file.clear()
    if not arguments.time_limit > 0:
        raise InputError(f"--time-limit must be above 0, not {arguments.time_limit}")
    if arguments.schedule and not arguments.json:
        raise InputError("--schedule adds to the JSON, so it needs --json")
    plot = _plot(arguments)
    if plot:
        plot.clear()
    with without_garbage_collection():
        planner = OnDemandPlanner(**planner_settings(arguments))
    status = SUCCESS
    reported_errors = set()
    stop = threading.Event()
    for problem in problems:
        if stop.is_set():
            return INTERRUPTED
        try:
            result, *others = _solve(planner, arguments, problem, plan_file, plot, stop)
        except InputError as error:
            if len(problems) == 1:
                raise
            # A fault in the domain comes up with every problem, and is reported once.
            if str(error) not in reported_errors:
                reported_errors.add(str(error))
                print(f"sofai: {error}", file=sys.stderr)
            if arguments.json:
                _show_failure(arguments, problem, "the files could not be read", str(error))
            status = max(status, BAD_INPUT)
            continue
        except MemoryError:
            message = f"{problem}: out of memory"
            print(f"sofai: {message}", file=sys.stderr)
            if arguments.json:
                _show_failure(arguments, problem, "the memory ran out", message)
            status = max(status, OUT_OF_MEMORY)
            continue
        if len(problems) > 1 and not arguments.json:
            print(_comment(problem))
        _show(arguments, problem, [result, *others])
        if plan_file:
            plan_file.finish(result)
        if plot:
            plot.finish(result)
        status = max(status, _exit_status(result))
    return status


def _solve(
    planner: Planner,
    arguments: Namespace,
    problem: str,
    plan_file: "PlanFile | None",
    plot: "PlanPlot | None",
    stop: threading.Event,
) -> list[Result]:
    """Solve one problem. Once there is a plan, a first Ctrl-C sets `stop` and so returns it."""
    has_plan = False
    began = time.perf_counter()

    def show_progress(stage: str) -> None:
        seconds = time.perf_counter() - began
        print(
            f"[{seconds:4.0f} of {arguments.time_limit:.0f} s] {stage}", file=sys.stderr, flush=True
        )

    def on_plan(result: Result) -> None:
        nonlocal has_plan
        has_plan = True
        if plan_file:
            plan_file.update(result)
        if plot:
            plot.update(result)

    def on_ctrl_c(*signal_and_frame: object) -> None:
        if not has_plan or stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    # A background job ignores Ctrl-C, and only the main thread may handle a signal.
    takes_ctrl_c = (
        signal.getsignal(signal.SIGINT) is signal.default_int_handler
        and threading.current_thread() is threading.main_thread()
    )
    if takes_ctrl_c:
        signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        solve = partial(planner.solve_files, arguments.domain, problem, progress=show_progress)
        count = arguments.plans or 1
        return plans_from(planner, solve, count, arguments.time_limit, on_plan, stop)
    finally:
        if takes_ctrl_c:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _plan_file(arguments: Namespace) -> "PlanFile | None":
    if arguments.plan_file is None:
        return None
    if len(arguments.problems) > 1:
        raise InputError("--plan-file takes one problem; use --json for several")
    from sofai.cli._plan_file import PlanFile

    return PlanFile(arguments.plan_file, [arguments.domain, *arguments.problems])


def _plot(arguments: Namespace) -> "PlanPlot | None":
    if arguments.plot is None:
        return None
    if len(arguments.problems) > 1:
        raise InputError("--plot takes one problem; sofai sweep draws many")
    from sofai.cli._plan_plot import PlanPlot

    return PlanPlot(arguments.plot, arguments.problems[0])


def _show(arguments: Namespace, problem: str, results: list[Result]) -> None:
    """Print results so that the standard output stays plans and comments, or lines of JSON."""
    for warning in results[0].warnings:
        print(f"sofai: warning: {warning}", file=sys.stderr)
    if arguments.json:
        _print_json(_json_of(arguments, problem, results))
    for number, result in enumerate(results, 1):
        if not arguments.json:
            if arguments.plans is not None and result.plan is not None:
                print(_comment(f"plan {number} of {len(results)}"))
            print(result)
        if arguments.explain and not arguments.json:
            print(_comment(str(result.trace)))
        elif arguments.explain or crashed(result):
            print(result.trace, file=sys.stderr)
    sys.stdout.flush()


def _show_failure(arguments: Namespace, problem: str, reason: str, error: str) -> None:
    """Print the JSON of a problem that has no result. It has the keys of every other line."""
    result = result_without_plan(Status.FAILED, 0.0, reason)
    _print_json(_json_of(arguments, problem, [result]) | {"error": error})


def _json_of(arguments: Namespace, problem: str, results: list[Result]) -> dict[str, object]:
    first, *others = [result.to_json(schedule=arguments.schedule) for result in results]
    alternatives = {} if arguments.plans is None else {"alternatives": others}
    return {"problem": problem} | first | alternatives


def _print_json(fields: dict[str, object]) -> None:
    print(json.dumps(fields), flush=True)


def _exit_status(result: Result) -> int:
    if crashed(result):
        return TOOL_FAILED
    return SUCCESS if result.status is Status.SOLVED else NOT_ALL_DONE


def _comment(text: str) -> str:
    return "\n".join(f"; {line}" for line in text.splitlines())
