"""A user's Python file, which sets `problems` and `agent`."""

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from sofai._system.scripts import run_as_module
from sofai._system.text import read_text
from sofai.core import Agent
from sofai.errors import InputError
from sofai.sweep._model import digest


class AgentFile:
    """Each of these has run the file anew, and so has solvers that have learnt nothing."""

    def __init__(self, path: Path) -> None:
        source = read_text(path, "Python file")
        self.path = path
        self.digest = digest(source)
        self._module_name = f"sofai_sweep_{digest(str(path))}"
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # so that it can import the files beside it
        self._module = run_as_module(source, path, self._module_name)

    def make_current(self) -> None:
        """Have pickled problems refer to the classes of this run of the file."""
        sys.modules[self._module_name] = self._module

    @property
    def agent(self) -> Agent[Any, Any]:
        agent = getattr(self._module, "agent", None)
        if not isinstance(agent, Agent):
            raise InputError(f"{self.path} must set `agent` to a sofai.core.Agent")
        return agent

    @property
    def score(self) -> Callable[[Any, Any], float] | None:
        """What gives an answer its quality where the agent has no judge."""
        if self.agent.judge is not None:
            return None
        score: Callable[[Any, Any], float] | None = getattr(self._module, "score", None)
        if not callable(score):
            raise InputError(
                f"the agent of {self.path} has no judge, so the file must define "
                "score(problem, answer)"
            )
        return score

    def problems(self) -> dict[str, Any]:
        """By name. Those of a list are numbered from 1."""
        problems = getattr(self._module, "problems", None)
        if not isinstance(problems, Iterable) or isinstance(problems, str | bytes):
            raise InputError(f"{self.path} must set `problems` to a list, or a dictionary by name")
        pairs = problems.items() if isinstance(problems, Mapping) else enumerate(problems, 1)
        if not (named := {str(name): problem for name, problem in pairs}):
            raise InputError(f"the `problems` of {self.path} are empty")
        return named


@cache
def for_its_classes(path: Path) -> AgentFile:
    """A file of problems, in a worker whose agent comes from another."""
    return AgentFile(path)
