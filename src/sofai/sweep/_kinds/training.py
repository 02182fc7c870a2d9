"""Runs that each learn one planning domain. A row has the new model as base64, under "files"."""

from base64 import b64encode
from importlib import import_module

from sofai.core import Budget
from sofai.planning import Planner
from sofai.sweep._kinds import Session
from sofai.sweep._kinds.planning_content import Texts
from sofai.sweep._kinds.planning_files import TrainingSet
from sofai.sweep._memory import copy_of
from sofai.sweep._model import Config, Problem, Row

PACKAGES = ()  # learning uses nothing but sofai


class TrainingSession(Session):
    def __init__(self, config: Config) -> None:
        import_module("sofai.planning.training._learner")  # so that no domain pays for it
        self._config = config

    def run(self, problem: Problem, seed: int) -> Row:
        content: TrainingSet = problem.content
        budget = Budget(self._config.time_limit)
        tasks = [
            Texts(content.domain_file, content.domain, text).task(name, budget.left)
            for name, text in content.problems
        ]
        files = {}
        with copy_of(self._config.options.get("memory")) as folder:
            budget.check()
            (learning,) = Planner(memory=folder).learn(tasks, budget.left, seed=seed)
            if learning.model is not None:
                name = learning.model.relative_to(folder).as_posix()
                files[name] = b64encode(learning.model.read_bytes()).decode()
        return {
            "status": "solved",
            "seconds": budget.spent,
            "training_problems": learning.problems,
            "training_solved": learning.solved,
            "files": files,
        }


open_session = TrainingSession
