"""How well a model does on problems that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from sofai.core import Budget, OutOfTime
from sofai.pddl import Task
from sofai.pddl._internal import Plan
from sofai.planning._world import signed
from sofai.planning.fast._model import ANY_ADVICE, CHEAP_ADVICE, NO_ADVICE, Model
from sofai.planning.training._decoder import decoder_for

# The model's search gives up after this many passes without a new goal. That is far fewer than
# planning allows, since training tries many problems and many models.
SEARCH_PASSES = 300
# A plan that greedy decoding missed counts as this share dearer, so that of two models with equal
# plans the quicker one wins.
_RETRY_PENALTY = 0.1
# Advice makes each step slower, and a large task must first be grounded for it. It is worth that
# where plans cost this share more without it, or this share of the problems is lost.
_WORTH_OF_CHEAP_ADVICE = 0.02
_WORTH_OF_ANY_ADVICE = 0.3
# One evaluation's share of the time for learning. There are about ten, and they must leave most of
# the time to labelling and training.
_TIME_SHARE = 0.02
_LEAST_SECONDS = 0.2  # with less, even a good model would solve nothing
_MOST_SECONDS = 60.0  # a model that needs more is no fast solver


@dataclass(frozen=True)
class Evaluation:
    """For each problem, the cost of the model's plan (or infinity), and the share of goals met."""

    costs: tuple[float, ...]
    goal_shares: tuple[float, ...]

    @property
    def solved(self) -> int:
        return sum(cost < inf for cost in self.costs)

    def of_first(self, count: int) -> "Evaluation":
        return Evaluation(self.costs[:count], self.goal_shares[:count])

    def no_worse_than(self, other: "Evaluation") -> bool:
        """Compare by problems solved, then by goals met, then by cost."""
        return self._rank() >= other._rank()  # noqa: SLF001 (it is of this class)

    def advice_earned_over(self, plain: "Evaluation") -> int:
        """When to use advice, where this result had it and `plain` had not."""
        pairs = [pair for pair in zip(self.costs, plain.costs, strict=True) if max(pair) < inf]
        cost = sum(advised for advised, _ in pairs)
        extra_cost = sum(other - advised for advised, other in pairs)
        if plain.solved < (1 - _WORTH_OF_ANY_ADVICE) * self.solved:
            return ANY_ADVICE
        if plain.solved <= self.solved and extra_cost > _WORTH_OF_ANY_ADVICE * abs(cost):
            return ANY_ADVICE
        if plain.solved == self.solved and pairs:
            return CHEAP_ADVICE if extra_cost > _WORTH_OF_CHEAP_ADVICE * abs(cost) else NO_ADVICE
        return NO_ADVICE if plain.no_worse_than(self) else CHEAP_ADVICE

    def _rank(self) -> tuple[int, float, float]:
        total_cost = sum(cost for cost in self.costs if cost < inf)
        return self.solved, sum(self.goal_shares), -total_cost


def cost_of(task: Task, plan: Plan) -> float:
    """The metric, with the lower the better, or else the length."""
    cost = signed(task, plan.cost)
    return len(plan) if cost is None else cost


def evaluation_seconds(time_limit: float) -> float:
    """The most that one evaluation may take, given the whole time for learning."""
    return min(max(_TIME_SHARE * time_limit, _LEAST_SECONDS), _MOST_SECONDS)


def evaluate(
    model: Model, tasks: Sequence[Task], seconds: float, is_advised: bool | None = None
) -> Evaluation:
    """Each task gets an even share of `seconds`. By default, advice is as the model prefers."""
    if is_advised is None:
        is_advised = model.card.advice != NO_ADVICE
    results = [_attempt(model, task, Budget(seconds / len(tasks)), is_advised) for task in tasks]
    return Evaluation(tuple(cost for cost, _ in results), tuple(share for _, share in results))


def count_solved(model: Model, tasks: Sequence[Task], seconds: float) -> int:
    """The time that one task leaves goes to the next, so small ones should come first."""
    budget = Budget(seconds)
    solved = 0
    for done, task in enumerate(tasks):
        waiting = len(tasks) - done
        turn = budget.portion(2 * budget.left / (waiting + 1))  # about twice an even share
        cost, _ = _attempt(model, task, turn, model.card.advice != NO_ADVICE)
        solved += cost < inf
    return solved


def _attempt(model: Model, task: Task, budget: Budget, is_advised: bool) -> tuple[float, float]:
    """The cost of the model's plan, or infinity, and the share of the goals that it met."""
    try:
        decoder = decoder_for(task, model, budget.left, is_advised)
    except (OutOfTime, MemoryError):
        return inf, 0.0
    rollout = decoder.greedy()
    if rollout.solved:
        return cost_of(task, rollout.plan), 1.0
    if model.card.dead_ends:
        rollout = decoder.cautious()
    if not rollout.solved:
        rollout = decoder.search(SEARCH_PASSES)
    if rollout.solved:
        cost = cost_of(task, rollout.plan)
        return cost + _RETRY_PENALTY * abs(cost), 1.0
    return inf, rollout.progress
