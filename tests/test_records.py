"""A record behaves as the frozen dataclass with the same fields does."""

import copy
import dataclasses
import inspect
import pickle
from typing import Generic, TypeVar

import pytest

from sofai._records import field, record, replace

T = TypeVar("T")


@record
class Record(Generic[T]):
    name: T
    size: int = 1
    notes: tuple = field(default_factory=tuple)
    cache: object = field(default=None, repr=False, compare=False)


@dataclasses.dataclass(frozen=True, slots=True)
class Dataclass(Generic[T]):
    name: T
    size: int = 1
    notes: tuple = dataclasses.field(default_factory=tuple)
    cache: object = dataclasses.field(default=None, repr=False, compare=False)


def unpack(value):
    match value:
        case Record(name, size) | Dataclass(name, size):
            return name, size


def inherit(cls):
    child = dataclasses.make_dataclass("Child", [("age", int, 3)], bases=(cls,), frozen=True)
    return repr(child("a", age=4))


@pytest.mark.parametrize(
    "use",
    [
        lambda cls: str(inspect.signature(cls)),
        lambda cls: repr(cls("a", cache=2)).removeprefix(cls.__name__),
        lambda cls: hash(cls("a", 2, cache=[])),
        lambda cls: [cls("a") == other for other in (cls("a", cache=2), cls("b"), ("a", 1, ()))],
        lambda cls: [(each.name, each.type, each.default) for each in dataclasses.fields(cls)],
        lambda cls: dataclasses.asdict(cls(cls("a"), notes=(1,))),
        lambda cls: dataclasses.astuple(dataclasses.replace(cls("a", cache=5), size=2)),
        lambda cls: dataclasses.astuple(pickle.loads(pickle.dumps(cls("a", cache=5)))),
        lambda cls: dataclasses.astuple(copy.deepcopy(cls(["a"]))),
        lambda cls: unpack(cls("a")),
        inherit,
    ],
)
def test_the_same_use_gives_the_same_result(use):
    assert use(Record) == use(Dataclass)


def test_fields_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError, match="size"):
        Record("a").size = 2
    with pytest.raises(dataclasses.FrozenInstanceError, match="name"):
        del Record("a").name


def test_keywords_only_and_checks_after_init():
    @record(kw_only=True)
    class Limits:
        seconds: float = 1.0
        seen: list = field(default_factory=list)

        def __post_init__(self):
            if self.seconds < 0:
                raise ValueError("negative")

    assert Limits().seen is not Limits().seen
    assert replace(Limits(seen=[1]), seconds=2) == Limits(seconds=2, seen=[1])
    with pytest.raises(TypeError, match="positional"):
        Limits(2)
    with pytest.raises(ValueError, match="negative"):
        replace(Limits(), seconds=-1)
