"""Several plans for one task that really differ.

A plan that lacks a step of each known plan is no reordering of any, and none with steps added. So
the search is given the task with a hitting set of the known plans banned (Reiter, 1987). It finds
more plans than are wanted, and the best of those are picked (Katz and Sohrabi, 2020).
"""

from collections import Counter
from collections.abc import Callable
from math import inf
from random import Random
from typing import Any, NamedTuple

from sofai._records import replace
from sofai.core import Agent, Budget, OutOfTime, Policy, Status
from sofai.core.rules import is_cheaper
from sofai.pddl import Task
from sofai.pddl._internal import with_bans
from sofai.pddl._text import timed_parts
from sofai.planning._result import Result, result_of
from sofai.planning._world import judge, signed
from sofai.planning.slow._search import Search

# For each plan that is wanted, this many are looked for. Once there are enough, it stops after the
# larger number of searches for each.
_CANDIDATES_PER_PLAN = 3
_SEARCHES_PER_PLAN = 6
# A search gets this long at first, or this many times as long as the first plan took.
_LEAST_PATIENCE_SECONDS = 0.1
_PATIENCE_PER_FIRST_PLAN = 4
# Two plans are far enough apart if this share of their steps is in only one of them.
_AMPLE_DISTANCE = 0.25

Bans = frozenset[str]


class _Candidate(NamedTuple):
    result: Result
    steps: Counter[str]  # without their times
    cost: float  # of which less is better


def find_alternatives(
    solve: Callable[..., Result],
    count: int,
    budget: Budget,
    on_plan: Callable[[Result], object] | None,
    search: Search,
    improve: str,
) -> list[Result]:
    """`solve` gives the first plan, and `search` the others."""
    turn = _FirstTurn(budget, budget.left / count, on_plan)
    first = solve(budget.left, on_plan=turn.note_plan, stop=turn)
    if first.status is not Status.SOLVED or first.task is None:
        return [first]
    finder = _Finder(first.task, first, budget, search, improve)
    finder.find(count)
    return [candidate.result for candidate in _pick(finder.found, count)]


class _FirstTurn:
    """The `stop` of the first solve. It may take all the time, but improve only for its share."""

    def __init__(
        self, budget: Budget, share: float, on_plan: Callable[[Result], object] | None
    ) -> None:
        self._budget = budget
        self._share = share
        self._on_plan = on_plan
        self._has_plan = False

    def note_plan(self, result: Result) -> None:
        self._has_plan = True
        if self._on_plan is not None:
            self._on_plan(result)

    def is_set(self) -> bool:
        return self._budget.stopped or (self._has_plan and self._budget.spent > self._share)


class _Finder:
    def __init__(
        self, task: Task, first: Result, budget: Budget, search: Search, improve: str
    ) -> None:
        self.found = [_candidate(task, first)]
        self._task = task
        self._first = first
        self._budget = budget
        self._improve = improve
        self._search = search
        self._random = Random(self._search.seed)
        first_seconds = first.seconds if first.optimal else first.first_seconds or 0.0
        self._patience = max(_LEAST_PATIENCE_SECONDS, _PATIENCE_PER_FIRST_PLAN * first_seconds)
        self._dead_ends: list[Bans] = []
        self._timed_out: list[Bans] = []
        self._wear: Counter[str] = Counter()  # by action: its bans, and again those in vain
        self._searches = 0

    def find(self, count: int) -> None:
        wanted = 1 + _CANDIDATES_PER_PLAN * (count - 1)
        while self._budget.left > 0:
            kept = len(self.found)
            has_enough = kept >= count
            if kept >= wanted or (has_enough and self._searches >= _SEARCHES_PER_PLAN * count):
                return
            if (bans := self._next_bans()) is not None:
                fair_share = self._budget.left / (wanted - kept) if self._improve == "full" else 0
                self._search_with(bans, max(self._patience, fair_share))
            elif self._timed_out and not has_enough:
                self._timed_out.clear()
                self._patience *= 2
            else:
                return

    def _next_bans(self) -> Bans | None:
        """A minimal set with a step of each plan, and with no set inside it that has failed."""
        failed = self._dead_ends + self._timed_out
        stack: list[Bans] = [frozenset()]
        seen = set(stack)
        while stack and self._budget.left > 0:
            bans = stack.pop()
            if any(each <= bans for each in failed) or not self._is_minimal(bans):
                continue
            unhit = next((each for each in self.found if bans.isdisjoint(each.steps)), None)
            if unhit is None:
                return bans
            steps = list(unhit.steps)
            self._random.shuffle(steps)
            for step in sorted(steps, key=self._promise):
                if (wider := bans | {step}) not in seen:
                    seen.add(wider)
                    stack.append(wider)
        return None

    def _is_minimal(self, bans: Bans) -> bool:
        """Whether each of its steps is the only one that it has of some plan."""
        shared = ([step for step in bans if step in each.steps] for each in self.found)
        return len({steps[0] for steps in shared if len(steps) == 1}) == len(bans)

    def _promise(self, step: str) -> tuple[int, int]:
        """The actions take turns, and a step that many plans have goes first."""
        return -self._wear[_action_of(step)], sum(step in each.steps for each in self.found)

    def _search_with(self, bans: Bans, seconds: float) -> None:
        self._searches += 1
        budget, before = self._budget.portion(seconds), self._budget.spent
        search = self._search
        search = type(search)(search.memory_limit, search.threads, search.seed + self._searches)
        agent: Agent[Task, Any] = Agent(judge, s2=[search], policy=Policy(improve=self._improve))
        try:
            decision = agent.solve(with_bans(self._task, sorted(bans), budget.left), budget)
        except OutOfTime:
            self._timed_out.append(bans)
            return
        self._wear.update(map(_action_of, bans))
        if decision.status is not Status.SOLVED:
            self._wear.update(map(_action_of, bans))
            (self._timed_out if decision.status is Status.TIMEOUT else self._dead_ends).append(bans)
            return
        result = result_of(self._task, decision, self._budget.spent, before)
        is_optimal = self._first.optimal and result.cost == self._first.cost
        new = _candidate(self._task, replace(result, optimal=is_optimal))
        self.found = [*(old for old in self.found if not _is_padded(old, new)), new]


def _candidate(task: Task, result: Result) -> _Candidate:
    steps = Counter(timed_parts(line)[1] for line in result.plan or ())
    cost = signed(task, result.cost)
    return _Candidate(result, steps, inf if cost is None else cost)


def _action_of(step: str) -> str:
    return step[1:-1].partition(" ")[0]


def _pick(found: list[_Candidate], count: int) -> list[_Candidate]:
    """Again and again the cheapest that is far from those picked, or else the farthest."""
    rest = sorted(found, key=lambda candidate: candidate.cost)
    distances = [_AMPLE_DISTANCE] * len(rest)
    picked: list[_Candidate] = []
    while rest and len(picked) < count:
        place = distances.index(max(distances))
        picked.append(rest.pop(place))
        del distances[place]
        distances = [
            min(distance, _distance(other, picked[-1]))
            for distance, other in zip(distances, rest, strict=True)
        ]
    return sorted(picked, key=lambda candidate: candidate.cost)


def _is_padded(plan: _Candidate, other: _Candidate) -> bool:
    """Whether it is the other with more steps, which gain nothing."""
    return other.steps <= plan.steps and not is_cheaper(plan.cost, other.cost)


def _distance(one: _Candidate, other: _Candidate) -> float:
    return 1 - (one.steps & other.steps).total() / (one.steps | other.steps).total()
