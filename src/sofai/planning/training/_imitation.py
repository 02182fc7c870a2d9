"""Labels from large problems: the steps of the best plan that the model or the search can find."""

from random import Random

from sofai.core import Budget
from sofai.pddl import Task
from sofai.pddl._derive import derive, state_after
from sofai.pddl._internal import Plan
from sofai.planning.fast._model import Model
from sofai.planning.training._decoder import decoder_for
from sofai.planning.training._evaluation import SEARCH_PASSES, cost_of
from sofai.planning.training._exact import ExactLabeller
from sofai.planning.training._problems import Problem, Problems
from sofai.planning.training._shrinking import improved, quick_plan, shrink
from sofai.planning.training._training_set import TrainingSet
from sofai.planning.training._variants import with_one_goal, with_random_start

_STATES_PER_PLAN = 40  # so that one long plan does not outweigh many short ones
# A round has only seconds for labelling, so no single problem may take much of it.
_IMPROVING_SECONDS = 0.02
_DECODING_SECONDS = 0.4  # for all of the model's tries on one problem
_COMPLETION_SECONDS = 0.03  # shorter, since finding one fatal step takes several such searches
_RETRY_FACTOR = 1.5  # a given problem that the search failed on gets this much more time next
_TEMPERATURES = (0.4, 0.8)  # of the samples that try to beat a plan: a cautious one and a bold one
# A uniform number to a power below 1 leans towards 1, and so picks the larger problems more often.
# The exact labels cover the small ones.
_SIZE_EXPONENT = 0.7
# There are few given problems, so most plans are for variants of them.
_VARIANT_CHANCE = 0.7
_SHRINK_CHANCE = 0.5  # for a problem with no plan yet, which may be easier from another start
_SHRINK_TRIALS = 6  # few, since any size below the problem's own will do
_ONE_GOAL_CHANCE = 0.2  # the decoder also works on one goal at a time, though seldom
_NEW_START_CHANCE = 0.5


class PlanLabeller:
    """Threads can share one. Each call of `label` adds a few examples to `examples`, or none.

    `exact` tells how small a problem must be for exact labels, and so how far it is worth shrinking
    one here.
    """

    def __init__(self, problems: Problems, exact: ExactLabeller, examples: TrainingSet) -> None:
        self._problems = problems
        self._exact = exact
        self._examples = examples

    def label(self, model: Model | None, budget: Budget, rng: Random) -> None:
        """Solve a problem as well as the model and the search can, and label that plan."""
        problems = self._problems.by_size
        problem = problems[int(len(problems) * rng.random() ** _SIZE_EXPONENT)]
        if rng.random() < _VARIANT_CHANCE:
            problem = self._random_variant(problem, budget, rng)
        plans = [problem.plan]
        if model is not None:
            plans += self._plans_of_model(model, problem, budget, rng)
        if problem.plan is None:
            plans.append(quick_plan(problem.task, budget.portion(problem.seconds)))
            problem.seconds *= _RETRY_FACTOR
        found = [plan for plan in plans if plan is not None]
        if found:
            best = min(found, key=lambda plan: cost_of(problem.task, plan))
            problem.plan = improved(problem.task, best, budget.portion(_IMPROVING_SECONDS))
            self.label_plan(problem.plan, 0, budget, rng)

    def _random_variant(self, problem: Problem, budget: Budget, rng: Random) -> Problem:
        task = problem.task
        if problem.plan is not None or rng.random() < _SHRINK_CHANCE:
            largest = problem.size
            size = rng.uniform(min(self._exact.affordable_size, largest), largest)
            task = shrink(task, round(size), budget, rng, _SHRINK_TRIALS)
        if rng.random() < _ONE_GOAL_CHANCE:
            task = with_one_goal(task, rng)
        if rng.random() < _NEW_START_CHANCE:
            task = with_random_start(task, budget, rng)
        return Problem(task)

    def _plans_of_model(
        self, model: Model, problem: Problem, budget: Budget, rng: Random
    ) -> list[Plan | None]:
        """Where greedy decoding fails, the search shows how to go on."""
        is_advised = rng.random() < self._examples.advice_share
        decoder = decoder_for(problem.task, model, min(budget.left, _DECODING_SECONDS), is_advised)
        greedy = decoder.greedy()
        if greedy.solved:
            rollouts = [greedy]
            for temperature in _TEMPERATURES:
                decoder.set_temperature(temperature, rng.getrandbits(31))
                rollouts.append(decoder.greedy())
            return [rollout.plan for rollout in rollouts if rollout.solved]
        repaired = _complete(problem.task, greedy.plan, budget)
        if repaired is None:
            repaired = self._label_fatal_step(problem, decoder.walk(), budget, rng)
        else:
            self.label_plan(repaired, len(greedy.plan), budget, rng)
        searched = decoder.search(SEARCH_PASSES)
        return [repaired, searched.plan if searched.solved else None]

    def _label_fatal_step(
        self, problem: Problem, walk: Plan, budget: Budget, rng: Random
    ) -> Plan | None:
        """Find by bisection the step of `walk` after which the search finds no plan.

        The result is a plan that follows the walk up to that step, if there is one.
        """
        plan = problem.plan or _complete(problem.task, walk.prefix(0), budget)
        if plan is None or not walk:
            return None
        alive = 0  # the walk can be completed after this many steps, as `plan` shows
        dead = len(walk)  # and after this many it cannot
        while dead - alive > 1:
            middle = (alive + dead) // 2
            found = _complete(problem.task, walk.prefix(middle), budget)
            if found is None:
                dead = middle
            else:
                alive = middle
                plan = found
        fatal = walk.prefix(dead)
        if len(plan) >= dead and plan.prefix(dead) != fatal:
            self._examples.dead_ends.label_dead_end(fatal, plan)
            self.label_plan(plan, alive, budget, rng)
        return plan

    def label_plan(self, plan: Plan, first_step: int, budget: Budget, rng: Random) -> None:
        seed = rng.getrandbits(63)
        self._examples.plans.label_plan(plan, first_step, _STATES_PER_PLAN, seed, budget.left)


def _complete(task: Task, prefix: Plan, budget: Budget) -> Plan | None:
    """A plan that starts with `prefix`, if a short search finds one."""
    remaining = derive(task, state=state_after(task, prefix, budget.left))
    rest = quick_plan(remaining, budget.portion(_COMPLETION_SECONDS))
    budget.check()
    return None if rest is None else prefix.followed_by(rest, budget.left)
