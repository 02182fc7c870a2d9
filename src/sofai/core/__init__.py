"""The metacognitive agent, and what it needs to know of solvers. It knows no instance."""

from sofai.core._capabilities import (
    Anytime,
    HasHeadway,
    HasLowerBound,
    HasProgress,
    HasStage,
    HasStartupTime,
    HasTimeWeight,
    Learns,
    Practises,
    Resumable,
    Selective,
)
from sofai.core.agent import Agent
from sofai.core.budget import Budget
from sofai.core.experience import Experience, Situation
from sofai.core.policy import Policy
from sofai.core.self_model import Forecast, SelfModel
from sofai.core.solver import (
    Context,
    Declined,
    GaveUp,
    Judgement,
    Proposal,
    Session,
    Solver,
    Unsolvable,
)
from sofai.core.trace import Attempt, Choice, Decision, Outcome, Status, Trace
from sofai.errors import OutOfTime

__all__ = [
    "Agent",
    "Anytime",
    "Attempt",
    "Budget",
    "Choice",
    "Context",
    "Decision",
    "Declined",
    "Experience",
    "Forecast",
    "GaveUp",
    "HasHeadway",
    "HasLowerBound",
    "HasProgress",
    "HasStage",
    "HasStartupTime",
    "HasTimeWeight",
    "Judgement",
    "Learns",
    "OutOfTime",
    "Outcome",
    "Policy",
    "Practises",
    "Proposal",
    "Resumable",
    "Selective",
    "SelfModel",
    "Session",
    "Situation",
    "Solver",
    "Status",
    "Trace",
    "Unsolvable",
]
