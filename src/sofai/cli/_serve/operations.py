"""What the server does for each request."""

from collections.abc import Callable
from math import inf
from threading import Event
from typing import Any

from sofai._native import DEFAULT_TOLERANCE
from sofai.cli._serve.request import DATA_FIELDS, Request, hint
from sofai.core import Budget, Status
from sofai.core.policy import IMPROVE_MODES
from sofai.errors import InputError, OutOfTime, ParseError
from sofai.pddl import Domain, Task, loads, loads_domain
from sofai.pddl._check import check_texts
from sofai.planning import Planner, Result
from sofai.planning._result import result_without_plan

Reply = dict[str, Any]

_MOST_DOMAINS = 1024  # a client that makes up a new name each time must not fill the memory


class Operations:
    """The planner and the named domains. Threads can share them."""

    def __init__(self, settings: dict[str, Any], time_limit: float) -> None:
        if not 0 < time_limit < inf:
            raise InputError(f"--time-limit must be finite and above 0, not {time_limit}")
        self._time_limit = time_limit
        self._improve = settings["improve"]
        self._planners = _planner_for_each_mode(settings)
        self._domains: dict[str, Domain] = {}

    def name_domain(self, request: Request) -> Reply:
        name = request["name"]
        if "(" in name:
            raise InputError("the name of a domain cannot contain '('")
        if name not in self._domains and len(self._domains) == _MOST_DOMAINS:
            raise InputError(f"over the limit of {_MOST_DOMAINS} named domains; use a name again")
        domain = loads_domain(request["domain"])
        self._domains[name] = domain
        return {"name": name, "warnings": domain.warnings}

    def with_named_domain(self, request: Request) -> Request:
        """The request, with the `Domain` that its field `domain` names now, if it is a name."""
        name = request["domain"]
        if "(" in name:
            return request
        if name not in self._domains:
            advice = hint(name, self._domains) or "; 'domain' takes PDDL text or such a name"
            raise InputError(f"no domain was sent under the name {name!r:.80}{advice}")
        return request | {"domain": self._domains[name]}

    def answer(self, request: Request, stop: Event, send: Callable[[Reply], None]) -> Reply:
        """The last reply to a plan, validate or check. Those before it go to `send`."""
        budget = Budget(request.get("time_limit", self._time_limit), stop=stop)
        if request["op"] == "plan":
            return self._plan(request, budget, send)
        budget.check()
        if request["op"] == "validate":
            task = _task_of(request, budget)
            tolerance = request.get("tolerance", DEFAULT_TOLERANCE)
            verdict = task.validate(request["plan"], time_limit=budget.left, tolerance=tolerance)
            return verdict.to_json() | {"warnings": task.warnings}
        return _check(request, budget)

    def _plan(self, request: Request, budget: Budget, send: Callable[[Reply], None]) -> Reply:
        improve = request.get("improve", self._improve)
        if improve not in self._planners:
            raise InputError(f"'improve' must be off, auto or full, not {improve!r:.80}")
        try:
            task = _task_of(request, budget)
        except OutOfTime:
            reason = "reading was stopped" if budget.stopped else "reading took all the time"
            return _plan_reply(None, result_without_plan(Status.TIMEOUT, budget.spent, reason))
        reading = budget.spent

        def on_plan(result: Result) -> None:
            send(_plan_reply(task, result, reading) | {"more": True})

        result = self._planners[improve].solve(
            task,
            budget.left,
            previous=request.get("previous"),
            on_plan=on_plan if request.get("stream") else None,
            stop=budget.stop,
        )
        return _plan_reply(task, result, reading)


def error_reply(request: Request, error: Exception) -> Reply:
    """A plan's has the keys of every other reply to a plan, as in `sofai plan --json`."""
    reply: Reply = {"error": str(error)}
    if isinstance(error, ParseError):
        reply |= {"file": error.file, "line": error.line, "column": error.column}
    if request.get("op") == "plan":
        result = result_without_plan(Status.FAILED, 0.0, "the request could not be carried out")
        reply = _plan_reply(None, result) | reply
    return reply


def _planner_for_each_mode(settings: dict[str, Any]) -> dict[str, Planner]:
    """They share their solvers, so each model is loaded once."""
    first = Planner(**settings)
    shared: dict[str, Any] = settings | {"s1": first.agent.s1, "s2": first.agent.s2}
    first_mode = shared.pop("improve")
    others = {mode: Planner(**shared, improve=mode) for mode in IMPROVE_MODES if mode != first_mode}
    return {settings["improve"]: first} | others


def _domain_text(request: Request) -> str:
    domain: Domain | str = request["domain"]
    return domain if isinstance(domain, str) else domain.text


def _task_of(request: Request, budget: Budget) -> Task:
    if "problem" in request:
        return loads(_domain_text(request), request["problem"], time_limit=budget.left)
    domain: Domain | str = request["domain"]
    if isinstance(domain, str):
        domain = loads_domain(domain)
    return domain.task(**{name: request[name] for name in DATA_FIELDS if name in request})


def _check(request: Request, budget: Budget) -> Reply:
    problems = []
    if "problem" in request:
        problems = [request["problem"]]
    elif "goals" in request:
        problems = [_task_of(request, budget).problem_text]
    findings = check_texts(_domain_text(request), problems, budget.left)
    return {"findings": [finding.to_json() for finding in findings]}


def _plan_reply(task: Task | None, result: Result, reading: float = 0.0) -> Reply:
    """Its times include the `reading` of the task, as those of `sofai plan` do."""
    reply = {"problem": None if task is None else task.problem_name} | result.to_json()
    reply["seconds"] = reading + result.seconds
    if result.first_seconds is not None:
        reply["first_seconds"] = reading + result.first_seconds
    reply["warnings"] = result.warnings
    return reply
