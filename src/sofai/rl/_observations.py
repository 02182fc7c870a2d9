"""What an agent sees of a state: arrays or text."""

import string
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sofai.errors import InputError
from sofai.pddl import State, Task
from sofai.pddl._internal import facts_and_numbers, source_of
from sofai.rl._numbering import number_atoms
from sofai.rl._text_space import SharedText

# A text space needs a bound. This one is past the context of most language models.
_MOST_CHARACTERS = 1 << 20


class Arrays:
    """The true facts, the facts that the goal wants true (1) or false (-1), and the values."""

    def __init__(self, tasks: Sequence[Task], are_all: bool) -> None:
        self._facts = number_atoms(tasks, are_all, numeric=False)
        self._fluents = number_atoms(tasks, are_all, numeric=True)
        self.facts, self.fluents = self._facts.names, self._fluents.names
        self._goal = np.zeros(len(self.facts), np.int8)
        parts: dict[str, spaces.Space[Any]] = {}
        if self.facts:
            parts["facts"] = spaces.MultiBinary(len(self.facts))
            parts["goal"] = spaces.Box(-1, 1, (len(self.facts),), np.int8)
        if self.fluents:
            largest = np.finfo(np.float64).max
            parts["values"] = spaces.Box(-largest, largest, (len(self.fluents),), np.float64)
        self.space: spaces.Space[Any] = spaces.Dict(parts)

    def start(self, task: Task) -> None:
        """Take the goal of a new episode. Conjuncts other than plain facts have no entry."""
        self._goal = np.zeros(len(self.facts), np.int8)
        for goal in task.goals:
            is_negated = goal.startswith("(not (")
            fact = goal.removeprefix("(not ").removesuffix(")") if is_negated else goal
            if fact in self._facts:
                self._goal[self._facts.numbers([fact])] = -1 if is_negated else 1

    def observe(self, state: State, actions: Mapping[int, str]) -> dict[str, NDArray[Any]]:
        observation: dict[str, NDArray[Any]] = {}
        facts, values = facts_and_numbers(state.facts, state.values)
        if self.facts:
            observation["facts"] = np.zeros(len(self.facts), np.int8)
            observation["facts"][self._facts.numbers(facts)] = 1
            observation["goal"] = self._goal.copy()
        if self.fluents:
            observation["values"] = np.zeros(len(self.fluents))
            observation["values"][self._fluents.numbers(values)] = list(values.values())
        return observation


class Text:
    """The state, the goal, and the applicable steps with their numbers."""

    facts: tuple[str, ...] = ()
    fluents: tuple[str, ...] = ()

    def __init__(self, tasks: Sequence[Task]) -> None:
        characters = set(string.printable)
        for task in tasks:
            source = source_of(task)
            characters.update(source.domain, source.problem)
        self.space: spaces.Space[Any] = SharedText(
            _MOST_CHARACTERS, charset="".join(sorted(characters))
        )
        self._goal = ""

    def start(self, task: Task) -> None:
        self._goal = " ".join(task.goals)

    def observe(self, state: State, actions: Mapping[int, str]) -> str:
        facts, numbers = facts_and_numbers(state.facts, state.values)
        values = [f"(= {fluent} {value:.15g})" for fluent, value in sorted(numbers.items())]
        lines = [f"State: {' '.join(sorted(facts) + values)}", f"Goal: {self._goal}"]
        lines += ["Actions:", *(f"{number}: {actions[number]}" for number in sorted(actions))]
        text = "\n".join(lines)
        if len(text) > _MOST_CHARACTERS:
            raise InputError(f"the state's text is over {_MOST_CHARACTERS} characters long")
        return text
