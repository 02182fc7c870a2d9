"""Options that are declared once, as the fields of a dataclass.

A function's keywords, its command's flags, the keys of a sweep file and the settings in a
transcript are all derived from those fields. Each field is annotated with an `About`.
"""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, ParamSpec, Protocol, TypeVar, Union, cast, get_args, get_origin

from sofai.errors import InputError

PathLike = str | os.PathLike[str]

# Far above any real budget, and still small enough for the system's timers.
_LARGEST_NUMBER = 1e9


@dataclass(frozen=True, slots=True)
class About:
    """An option's help text, and the places besides a Python call in which it appears."""

    help: str
    flag: bool = True  # The command has a flag for it.
    swept: bool = False  # A configuration in a sweep file can set it.
    recorded: bool = False  # A transcript keeps it, and a replay takes it from there.
    may_be_zero: bool = False


@dataclass(frozen=True, slots=True)
class Option:
    """One field of a dataclass of options."""

    name: str
    annotation: Any
    default: Any
    about: About

    @property
    def types(self) -> tuple[type, ...]:
        """The classes that the annotation allows."""
        is_union = get_origin(self.annotation) in (Union, UnionType)
        members = get_args(self.annotation) if is_union else (self.annotation,)
        return tuple(get_origin(member) or member for member in members)

    @property
    def kind(self) -> type:
        """What a flag or a key is read as: int, float, str, bool, Path or dict."""
        if os.PathLike in self.types:
            return Path
        return next(member for member in self.types if member is not NoneType)

    def check(self, value: Any) -> None:
        """Raise an `InputError` for a value of the wrong type, or a number out of range."""
        allowed = (int, *self.types) if self.kind is float else self.types
        if not isinstance(value, allowed):
            raise InputError(f"{self.name} cannot be {value!r}")
        if self.kind in (int, float):
            self._check_range(cast(float, value))

    def _check_range(self, number: float) -> None:
        if number == 0 and self.about.may_be_zero:
            return
        if not 0 < number <= _LARGEST_NUMBER:
            least = "from 0" if self.about.may_be_zero else "over 0"
            raise InputError(f"{self.name} must be {least} and at most 1e9, not {number}")


def options_of(declaration: type) -> tuple[Option, ...]:
    """The options of a dataclass, in the order of its fields."""
    options = []
    for field in fields(declaration):
        annotation, about = get_args(field.type)
        options.append(Option(field.name, annotation, field.default, about))
    return tuple(options)


Keywords = ParamSpec("Keywords")
Problem = TypeVar("Problem", contravariant=True)
Result = TypeVar("Result", covariant=True)


class TakesOptions(Protocol[Problem, Keywords, Result]):
    """How a type checker sees a function that `takes_options` has decorated."""

    def __call__(
        self, problem: Problem, *args: Keywords.args, **options: Keywords.kwargs
    ) -> Result: ...


def takes_options(
    declaration: Callable[Keywords, object],
) -> Callable[[Callable[[Problem], Result]], TakesOptions[Problem, Keywords, Result]]:
    """Show the fields of a dataclass as the keywords of a `function(problem, **options)`.

    `help`, `inspect.signature` and type checkers then know each keyword and its default.
    """

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        parameters = [next(iter(signature.parameters.values()))]
        for option in options_of(cast(type, declaration)):
            keyword = inspect.Parameter(
                option.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=option.default,
                annotation=option.annotation,
            )
            parameters.append(keyword)
        function.__signature__ = signature.replace(parameters=parameters)
        return function

    return decorate
