"""Planning's parts of reflection: the recent problems, the optimal solver, the stored regrets."""

from sofai._system.memory import MemoryFolder
from sofai.core import Agent, Budget, rules
from sofai.core._reflection import Comparison, Regret, Regrets, read_findings, write_findings
from sofai.pddl import Task
from sofai.pddl._internal import domain_key, is_temporal, metric_of
from sofai.planning._episodes import Episode, Episodes
from sofai.planning._result import result_of
from sofai.planning._world import Answer, PlanSolver
from sofai.planning.slow._search import OptimalSearch

_RECENT = 20  # problems of each domain: enough to give a share to within a tenth or so


class StoredRegrets(Regrets[Task, Answer]):
    """A regret for each domain, each in a file of the memory folder."""

    def __init__(self, memory: MemoryFolder, memory_limit: int | None) -> None:
        super().__init__()
        self._memory = memory
        self._reference = OptimalSearch(memory_limit)
        for key, path in memory.reflection_files().items():
            super().__setitem__(key, Regret(*read_findings(path, *Regret._fields)))

    def __setitem__(self, kind: str, regret: Regret) -> None:
        write_findings(self._memory.reflection(kind), **regret._asdict())
        super().__setitem__(kind, regret)

    def kind_of(self, problem: Task) -> str:
        return domain_key(problem)

    def reference(self, problem: Task) -> PlanSolver | None:
        return self._reference if _has_plain_costs(problem) else None


def reflect(agent: Agent[Task, Answer], episodes: Episodes, budget: Budget) -> dict[str, float]:
    """Have the agent reflect on recent episodes, and give the factor of each domain it covered."""
    domain_names: dict[str, str] = {}

    def replay(episode: Episode, turn: Budget) -> Comparison | None:
        """Compare S1's plan with an optimal one, and store that if it beats the episode's."""
        task = episode.task
        reference = agent.regrets.reference(task)
        if reference is None or episode.cost is None:
            return None
        fast_cost = episode.cost if episode.system == 1 else agent.fast_opinion(task, turn).cost
        if fast_cost is None:
            return None
        slow = agent.slow_opinion(task, turn, [reference])
        if slow.quality < 1 or slow.cost is None:
            return None
        if rules.is_cheaper(slow.cost, episode.cost):
            episodes.add(task, result_of(task, slow, turn.spent))
        key = domain_key(task)
        domain_names[key] = task.domain_name
        return Comparison(1.0, 1.0, saving=rules.saving(fast_cost, slow.cost), kind=key)

    agent.reflect(_recent(agent, episodes), budget, replay=replay)
    return {name: agent.regrets[key].factor for key, name in domain_names.items()}


def _recent(agent: Agent[Task, Answer], episodes: Episodes) -> list[Episode]:
    """The episodes to replay. The short ones come first, so that the long ones get the rest."""
    recent = []
    for key in episodes.domains():
        # Where S2 has replaced plans of S1's, leaving those out would hide the regret.
        replaced = agent.regrets[key].gain > 0
        for episode in episodes.latest(key, _RECENT):
            if episode.cost and (episode.system == 1 or replaced):
                recent.append(episode)
    return sorted(recent, key=lambda episode: episode.cost or 0.0)


def _has_plain_costs(task: Task) -> bool:
    """Whether the optimal solvers minimise what the task's metric asks for."""
    if "numeric-fluents" in task.features or is_temporal(task):
        return False
    return "action-costs" in task.features or metric_of(task) is None
