"""The planner of `sofai plan`, which loads only the model that its problems need."""

from typing import TYPE_CHECKING

from sofai.core import Budget
from sofai.pddl import Task
from sofai.planning._planner import Listeners, Planner
from sofai.planning._result import Result
from sofai.planning.fast._plansformer import Plansformer

if TYPE_CHECKING:
    from sofai.pddl._text import PlanLike


class OnDemandPlanner(Planner):
    """It loads a domain's model between reading a task and solving it, with the clock stopped.

    The time limit and the result's `seconds` therefore cover the same work as in a `Planner`, whose
    constructor loads every model. It serves one thread.
    """

    _loads_models_on_demand = True

    def _solve(
        self, task: Task, budget: Budget, listeners: Listeners, previous: "PlanLike | None" = None
    ) -> Result:
        spent, left = budget.spent, budget.left
        for solver in self.agent.s1:
            if isinstance(solver, Plansformer):
                solver.load_model_for(task)
        # A budget starts at its clock's first reading, so this one has already spent as much.
        resumed = Budget(spent + left, lambda: budget.clock() - spent, stop=budget.stop)
        resumed.clock = budget.clock
        return super()._solve(task, resumed, listeners, previous)
