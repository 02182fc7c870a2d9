"""What is done for each request of `sofai serve`, and for each tool of `sofai mcp`."""

from collections.abc import Callable
from functools import partial
from math import inf
from threading import Event
from typing import Any

from sofai._native import DEFAULT_TOLERANCE, stop_event
from sofai.cli._serve.dispatching import Dispatchers
from sofai.cli._serve.request import DATA_FIELDS, MOST_NAMES, Request, hint
from sofai.cli._serve.stepping import step_reply
from sofai.core import Budget, Status
from sofai.core.policy import IMPROVE_MODES
from sofai.errors import InputError, OutOfTime, ParseError
from sofai.pddl import Domain, Task, loads, loads_domain
from sofai.pddl._check import check_texts
from sofai.planning import Planner, Result
from sofai.planning._planner import plans_from
from sofai.planning._result import result_without_plan

Reply = dict[str, Any]


class Operations:
    """The planner, and what has been given a name. Only `answer` is for several threads."""

    def __init__(self, settings: dict[str, Any], time_limit: float) -> None:
        if not 0 < time_limit < inf:
            raise InputError(f"--time-limit must be finite and above 0, not {time_limit}")
        self._time_limit = time_limit
        self._improve = settings["improve"]
        self._planners = _planner_for_each_mode(settings)
        self._domains: dict[str, Domain] = {}
        self.dispatchers = Dispatchers()

    def name_domain(self, request: Request) -> Reply:
        name = request["name"]
        if "(" in name:
            raise InputError("the name of a domain cannot contain '('")
        if name not in self._domains and len(self._domains) == MOST_NAMES:
            raise InputError(f"over the limit of {MOST_NAMES} named domains; use a name again")
        domain = loads_domain(request["domain"])
        self._domains[name] = domain
        return {"name": name, "warnings": domain.warnings}

    def dispatch(self, request: Request) -> Reply:
        budget = Budget(request.get("time_limit", self._time_limit))
        task = _task_of(self.with_names_looked_up(request), budget)
        return self.dispatchers.dispatch(request, task, budget.left)

    def with_names_looked_up(self, request: Request) -> Request:
        """The request, with what the name of its domain or of its dispatcher stands for now."""
        if "dispatcher" in request:
            dispatcher = self.dispatchers[request["dispatcher"]]
            standing = {"task": dispatcher.task, "previous": dispatcher.remaining}
            if request["op"] == "task":
                standing["history"] = dispatcher.history
            return standing | request
        name = request["domain"]
        if "(" in name:
            return request
        if name not in self._domains:
            advice = hint(name, self._domains) or "; 'domain' takes PDDL text or such a name"
            raise InputError(f"no domain was sent under the name {name!r:.80}{advice}")
        return request | {"domain": self._domains[name]}

    def answer(self, request: Request, stop: Event, send: Callable[[Reply], None]) -> Reply:
        """The last reply to a request that takes time. Those before it go to `send`."""
        stop_event.set(stop)  # so that reading and checking can be cancelled too
        budget = Budget(request.get("time_limit", self._time_limit), stop=stop)
        if request["op"] == "plan":
            return self._plan(request, budget, send)
        budget.check()
        if request["op"] == "validate":
            task = _task_of(request, budget)
            tolerance = request.get("tolerance", DEFAULT_TOLERANCE)
            verdict = task.validate(request["plan"], time_limit=budget.left, tolerance=tolerance)
            return verdict.to_json() | {"warnings": task.warnings}
        if request["op"] == "step":
            return step_reply(_task_of(request, budget), request.get("plan", ""), budget)
        if request["op"] == "task":
            return _task_reply(request, _task_of(request, budget))
        return _check(request, budget)

    def _plan(self, request: Request, budget: Budget, send: Callable[[Reply], None]) -> Reply:
        improve = request.get("improve", self._improve)
        if improve not in self._planners:
            raise InputError(f"'improve' must be off, auto or full, not {improve!r:.80}")
        try:
            task = _task_of(request, budget)
        except OutOfTime:
            reason = "reading was stopped" if budget.stopped else "reading took all the time"
            result = result_without_plan(Status.TIMEOUT, budget.spent, reason)
            return _plan_reply(request, None, [result])
        reading = budget.spent

        def on_plan(result: Result) -> None:
            send(_plan_reply(request, task, [result], reading) | {"more": True})

        planner = self._planners[improve]
        results = plans_from(
            planner,
            partial(planner.solve, task, previous=request.get("previous")),
            request.get("plans", 1),
            budget.left,
            on_plan if request.get("stream") else None,
            budget.stop,
        )
        return _plan_reply(request, task, results, reading)


def error_reply(request: Request, error: Exception) -> Reply:
    """A plan's has the keys of every other reply to a plan, as in `sofai plan --json`."""
    reply: Reply = {"error": str(error)}
    if isinstance(error, ParseError):
        reply |= {"file": error.file, "line": error.line, "column": error.column}
    if request.get("op") == "plan":
        result = result_without_plan(Status.FAILED, 0.0, "the request could not be carried out")
        reply = _plan_reply(request, None, [result]) | reply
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
    task = _first_task_of(request, budget)
    if "after" in request:
        task = task.after(**request["after"], time_limit=budget.left)
    return task.replace(**request["replace"]) if "replace" in request else task


def _first_task_of(request: Request, budget: Budget) -> Task:
    if "dispatcher" in request:
        task: Task = request["task"]
        return task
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


def _task_reply(request: Request, task: Task) -> Reply:
    reply = {
        "problem": task.problem_text,
        "objects": task.objects,
        "facts": sorted(task.initial_state.facts),
        "values": task.initial_state.values,
        "goals": task.goals,
        "constraints": task.constraints,
        "timed": task.timed,
        "time": task.time,
        "running": task.running,
    }
    if "dispatcher" in request:
        reply |= {"history": request["history"], "remaining": request["previous"]}
    return reply


def _plan_reply(
    request: Request, task: Task | None, results: list[Result], reading: float = 0.0
) -> Reply:
    first, *others = [_result_reply(request, result, reading) for result in results]
    reply = {"problem": None if task is None else task.problem_name} | first
    reply["warnings"] = results[0].warnings
    if "plans" in request:
        reply["alternatives"] = others
    return reply


def _result_reply(request: Request, result: Result, reading: float) -> Reply:
    """Its times include the `reading` of the task, as those of `sofai plan` do."""
    reply = result.to_json(schedule=bool(request.get("schedule")))
    reply["seconds"] = reading + result.seconds
    if result.first_seconds is not None:
        reply["first_seconds"] = reading + result.first_seconds
    return reply
