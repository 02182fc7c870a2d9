"""The metacognitive agent, and what it needs to know of solvers. It knows no instance."""

from sofai.core._capabilities import (
    Anytime,
    Calibrates,
    HasHeadway,
    HasLowerBound,
    HasPracticeTime,
    HasPrice,
    HasProgress,
    HasRounds,
    HasStage,
    HasStartupTime,
    HasTimeWeight,
    KnowsTimes,
    Learns,
    Practises,
    Resumable,
    Selective,
    Thrifty,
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
    Rejection,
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
    "Calibrates",
    "Choice",
    "Context",
    "Decision",
    "Declined",
    "Experience",
    "Forecast",
    "GaveUp",
    "HasHeadway",
    "HasLowerBound",
    "HasPracticeTime",
    "HasPrice",
    "HasProgress",
    "HasRounds",
    "HasStage",
    "HasStartupTime",
    "HasTimeWeight",
    "Judgement",
    "KnowsTimes",
    "Learns",
    "OutOfTime",
    "Outcome",
    "Policy",
    "Practises",
    "Proposal",
    "Rejection",
    "Resumable",
    "Selective",
    "SelfModel",
    "Session",
    "Situation",
    "Solver",
    "Status",
    "Thrifty",
    "Trace",
    "Unsolvable",
]
