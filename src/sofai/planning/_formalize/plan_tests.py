"""The tests of a draft: plans that must be valid, and plans that must not."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sofai.errors import InputError
from sofai.pddl._text import plan_text, read_plan
from sofai.planning._formalize.draft import blocks_in, fenced
from sofai.planning._formalize.options import TestPlan

_NUMBER = r"\d*\.?\d+(?:e[+-]?\d+)?\.?"
_STEP = re.compile(
    rf"(?:({_NUMBER})\s*:\s*)?\(\s*([^\s(),][^()]*)\)\s*(\[\s*{_NUMBER}\s*\])?", re.IGNORECASE
)
_COMMENT = re.compile(r";[^\r\n]*")


class NotAPlan(InputError):
    pass


class PlanTest(NamedTuple):
    name: str  # for messages: its file, or such as "valid-1"
    text: str  # a plan file, whose comments say what it is for
    is_valid: bool  # what it must be

    @property
    def steps(self) -> list[list[str]]:
        """The action and the arguments of each."""
        return steps_in(self.text)

    def without_last_step(self) -> str:
        return "\n".join(found[0] for found in [*_STEP.finditer(_uncommented(self.text))][:-1])


@dataclass(frozen=True, slots=True)
class PlanTests:
    """`actions` and `objects` are an LLM's lists of names. The user's tests have none.

    `impossible` is the LLM's reason why no plan can exist, if it gave that in place of one.
    """

    plans: tuple[PlanTest, ...]
    actions: str = ""
    objects: str = ""
    impossible: str = ""

    @property
    def are_drafted(self) -> bool:
        return bool(self.actions)

    @property
    def valid(self) -> list[PlanTest]:
        return [test for test in self.plans if test.is_valid]

    @property
    def invalid(self) -> list[PlanTest]:
        return [test for test in self.plans if not test.is_valid]

    @property
    def have_durations(self) -> bool:
        return any(
            step[3] for test in self.plans for step in _STEP.finditer(_uncommented(test.text))
        )

    @property
    def action_names(self) -> set[str]:
        steps = [*steps_in(self.actions), *(step for test in self.plans for step in test.steps)]
        return {step[0] for step in steps}

    def misfit(self, arities: Mapping[str, int]) -> str | None:
        """A step that must be valid, and that a domain with these actions does not have."""
        for test in self.valid:
            for action, *arguments in test.steps:
                if arities.get(action) != len(arguments):
                    return f"{test.name} has the step {_written([action, *arguments])}"
        return None

    def vocabulary(self) -> str:
        """The names that a draft must use. It gives away no plan."""
        if self.are_drafted:
            return f"{fenced(self.actions, 'actions')}\n{fenced(self.objects, 'objects')}"
        steps = [step for test in (*self.valid, *self.invalid) for step in test.steps]
        examples: dict[str, str] = {}
        for step in steps:
            examples.setdefault(step[0], _written(step))
        objects = sorted({name for step in steps for name in step[1:]})
        return (
            f"One step of each action that they use: {' '.join(examples.values()) or 'none'}\n"
            f"The objects that they use: {' '.join(objects) or 'none'}\n"
            "The description may need more actions and objects than these."
        )


def steps_in(text: str) -> list[list[str]]:
    return [
        step[2].lower().replace(",", " ").split() for step in _STEP.finditer(_uncommented(text))
    ]


def users_tests(valid: Sequence[TestPlan], invalid: Sequence[TestPlan]) -> PlanTests | None:
    """A path is read as a file. Text, or a list of steps, is the plan itself."""
    plans = []
    for kind, given in (("valid", valid), ("invalid", invalid)):
        if isinstance(given, str):
            raise InputError(f"{kind} takes a list of plans, and not one")
        for number, plan in enumerate(given, 1):
            if isinstance(plan, os.PathLike):
                plans.append(PlanTest(os.fspath(plan), _read_test(plan), kind == "valid"))
            else:
                plans.append(PlanTest(f"{kind}-{number}", plan_text(plan), kind == "valid"))
    _check_plans(plans)
    return PlanTests(tuple(plans)) if plans else None


def _read_test(path: os.PathLike[str]) -> str:
    """An empty file that must be valid would call for dropping the whole goal."""
    text = read_plan(path)
    if not text.strip():
        raise NotAPlan(f"{path} is empty; for a plan without steps, put a ; comment in it")
    return text


def drafted_tests(reply: str, arities: Mapping[str, int] | None) -> PlanTests:
    """The tests in an LLM's reply. `arities` are those of a given domain's actions.

    Raises:
        NotAPlan: With what the LLM has to mend.
    """
    blocks = blocks_in(reply)

    def labelled(label: str) -> list[str]:
        return [text.strip() for own, text in blocks if own == label]

    plans = [
        PlanTest(f"{kind}-{number}", text + "\n", kind == "valid")
        for kind in ("valid", "invalid")
        for number, text in enumerate(labelled(kind), 1)
    ]
    tests = PlanTests(
        tuple(plans),
        actions="\n".join(labelled("actions")),
        objects="\n".join(labelled("objects")),
        impossible="" if labelled("valid") else " ".join(labelled("impossible")),
    )
    declared = {action: len(parameters) for action, *parameters in steps_in(tests.actions)}
    if not declared:
        raise NotAPlan("the block `actions` is missing, or has no line such as (move ?from ?to)")
    if not tests.invalid:
        raise NotAPlan("there is no block `invalid`, so nothing tests the rules")
    if not tests.valid and not tests.impossible:
        raise NotAPlan("there is no block `valid`, and no block `impossible` that says why")
    for action, arity in declared.items():
        if arities is not None and arities.get(action) != arity:
            raise NotAPlan(f"'{action}' with {arity} parameters is not among the given actions")
    _check_plans(plans)
    _check_names(
        plans, declared, set(_uncommented(tests.objects).lower().replace(",", " ").split())
    )
    return tests


def _check_plans(plans: Iterable[PlanTest]) -> None:
    seen: dict[tuple[str, ...], PlanTest] = {}
    for test in plans:
        text = _uncommented(test.text)
        for number, line in enumerate(text.splitlines(), 1):
            if _STEP.sub("", line).strip():
                raise NotAPlan(
                    f"{test.name}, line {number}: expected a step such as (move a b) or "
                    f"0.5: (move a b) [3], found {line.strip()!r:.80}"
                )
        twin = seen.setdefault(tuple(re.findall(r"[^\s()]+|[()]", text.lower())), test)
        if twin.is_valid != test.is_valid:
            raise NotAPlan(f"{twin.name} and {test.name} are the same plan")


def _check_names(plans: Iterable[PlanTest], arities: Mapping[str, int], objects: set[str]) -> None:
    for test in plans:
        for action, *arguments in test.steps:
            step = _written([action, *arguments])
            if arities.get(action) != len(arguments):
                raise NotAPlan(f"in {test.name}, {step} fits no line of the block `actions`")
            if unknown := [name for name in arguments if name not in objects]:
                raise NotAPlan(f"in {test.name}, '{unknown[0]}' is not in the block `objects`")


def _uncommented(text: str) -> str:
    return _COMMENT.sub("", text)


def _written(step: Sequence[str]) -> str:
    return f"({' '.join(step)})"
