"""What each built-in solver offers the agent, for mypy to check. Nothing runs this module.

The agent finds a capability by its member's name, so it would not notice one that is misspelt.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sofai import core
    from sofai.pddl import Task
    from sofai.planning._practice import PracticeSession
    from sofai.planning._practising_plansformer import PractisingPlansformer
    from sofai.planning._solvers import TemporalBackup
    from sofai.planning.fast._cases import Cases
    from sofai.planning.fast._plansformer import Plansformer
    from sofai.planning.fast._plansformer import Session as DecodingSession
    from sofai.planning.slow._downward import FastDownward
    from sofai.planning.slow._outside import OutsidePlanner
    from sofai.planning.slow._search import Search, SearchSession
    from sofai.planning.t5._solver import PlansformerT5

    selective: list[type[core.Selective[Task]]] = [OutsidePlanner, PlansformerT5, TemporalBackup]
    learning: list[type[core.Learns[Task]]] = [Cases]
    resumable: list[type[core.Resumable[Task, Any]]] = [FastDownward, Plansformer, Search]
    practising: list[type[core.Practises[Task, Any]]] = [PractisingPlansformer]
    with_practice_time: list[type[core.HasPracticeTime[Task]]] = [PractisingPlansformer]
    anytime: list[type[core.Anytime]] = [Search]
    with_startup_time: list[type[core.HasStartupTime]] = [OutsidePlanner, TemporalBackup]
    with_time_weight: list[type[core.HasTimeWeight]] = [FastDownward, TemporalBackup]
    with_progress: list[type[core.HasProgress]] = [DecodingSession]
    with_headway: list[type[core.HasHeadway]] = [SearchSession]
    with_lower_bound: list[type[core.HasLowerBound]] = [SearchSession]
    with_stage: list[type[core.HasStage]] = [PracticeSession]
