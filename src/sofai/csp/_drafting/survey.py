"""Examines a drafted checker in the sandbox, and makes tests from it by brute force."""

from dataclasses import dataclass
from typing import Any

from sofai.csp._checker import CheckerFailure, SandboxedChecker
from sofai.csp._expectations import FINDS, Instance
from sofai.csp._failures import LIMIT_FAULTS
from sofai.csp._report import SHORT_WIDTH, brief

# The names by which a draft tells its settings. The problem file has them in another form.
SETTINGS = ("find", "formats", "main_instance", "small_instances")
_FUNCTIONS = ("check", "candidates", "objective")

# About a second of plain Python. A count, unlike a time, gives the same tests on every machine.
_MOST_CANDIDATES = 200_000
# More instances than the prompt asks for would mostly cost time.
_MOST_INSTANCES = 8
# Up to this many solutions are written into the file, so that feedback can name a missing one.
_MOST_LISTED = 30


class BadDraft(Exception):
    """What the LLM must mend."""


@dataclass(frozen=True, slots=True)
class Enumeration:
    """What brute force found on one instance. With an objective, only optimal solutions count."""

    instance: Instance
    count: int
    rejected: int
    optimum: float | None
    solutions: list[Any] | None  # None if there are too many to list.


@dataclass(frozen=True, slots=True, kw_only=True)
class Survey:
    """What a draft says, with the instances that were small enough for brute force."""

    find: str
    formats: str
    has_objective: bool
    main_instance: Instance
    enumerations: list[Enumeration]

    @property
    def weakness(self) -> str | None:
        """Why the tests would say little about a model, if they would."""
        if not self.enumerations:
            return (
                f"no instance is small enough for brute force, which tries {_MOST_CANDIDATES} "
                "candidates at most: give smaller instances"
            )
        if not any(each.count for each in self.enumerations):
            return "check accepts no candidate of any small instance: is one of the two wrong?"
        if not self.has_objective and not any(each.rejected for each in self.enumerations):
            return "check rejects no candidate: let candidates yield wrong ones too"
        return None


def survey(checker: SandboxedChecker, instance: Instance | None, find: str | None) -> Survey:
    """Raise `BadDraft` if the draft is of no use. The user's `instance` and `find` come first."""
    try:
        values = checker.call("values", [*SETTINGS, *_FUNCTIONS, "maximize"])
    except CheckerFailure as failure:
        raise BadDraft(f"running the file failed: {failure}") from failure
    if not isinstance(values, dict):
        raise BadDraft("the file must not write to the channel of its process")
    if instance is not None:
        values["main_instance"] = instance
    if find is not None:
        values["find"] = find
    _check_values(values)

    main_instance = values["main_instance"]
    instances = [main_instance]
    for small in values["small_instances"][:_MOST_INSTANCES]:
        if small not in instances:
            instances.append(small)
    enumerations = [_brute_force(checker, each) for each in instances]
    return Survey(
        find=values["find"],
        formats=values["formats"].strip(),
        has_objective="objective" in values,
        main_instance=main_instance,
        enumerations=[each for each in enumerations if each is not None],
    )


def _check_values(values: dict[str, Any]) -> None:
    for name in ("check", "candidates"):
        if values.get(name) is not True:
            raise BadDraft(f"the file must define the function {name}")
    if "objective" in values and not isinstance(values.get("maximize"), bool):
        raise BadDraft("with an objective, maximize must be True or False")
    if values.get("find") not in FINDS:
        raise BadDraft('find must be "one" or "all"')
    if not isinstance(values.get("formats"), str):
        raise BadDraft("formats must be text")
    main_instance = values.get("main_instance")
    if not isinstance(main_instance, dict):
        raise BadDraft("main_instance must be a dict")
    if not isinstance(values.get("small_instances"), list):
        raise BadDraft("small_instances must be a list")
    for small in values["small_instances"]:
        if not isinstance(small, dict) or small.keys() != main_instance.keys():
            keys = brief(list(main_instance))
            raise BadDraft(f"each small instance must be a dict with just the keys {keys}")


def _brute_force(checker: SandboxedChecker, instance: Instance) -> Enumeration | None:
    """None if the instance is too large."""
    try:
        found = checker.call("brute_force", instance, _MOST_CANDIDATES, _MOST_LISTED)
    except CheckerFailure as failure:
        if failure.fault.kind in LIMIT_FAULTS:
            return None
        where = brief(instance, SHORT_WIDTH)
        raise BadDraft(f"brute force on {where} failed: {failure}") from failure
    match found:
        case None:
            return None
        case {
            "count": int(count),
            "rejected": int(rejected),
            "optimum": None | int() | float() as optimum,
            "solutions": None | list() as solutions,
        }:
            return Enumeration(instance, count, rejected, optimum, solutions)
    raise BadDraft("the file must not write to the channel of its process")
