"""Frozen dataclasses that are cheap to define, for the modules that every `sofai plan` imports.

Importing `dataclasses`, and compiling the methods of a dozen classes with it, would be a third of
a cold start. `@record` compiles only `__init__`, and shares the other methods among all classes.
To its users a record is a frozen dataclass: `dataclasses.replace`, `asdict` and `fields` take it,
and a dataclass can inherit from it. Code that must not wait for that import uses `replace` and
`fields` from here.

A record cannot inherit fields, and takes every annotation for a field. Everywhere else in the
package, use `dataclasses`.
"""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, dataclass_transform, overload

T = TypeVar("T")

_MISSING: Any = object()


class _Factory:
    """What a signature shows as the default of a field that has a `default_factory`."""

    def __repr__(self) -> str:
        return "<factory>"


_FACTORY = _Factory()


class Field:
    """One field of a record. `options` are keywords of `dataclasses.field`."""

    def __init__(self, name: str, annotation: Any, options: dict[str, Any]) -> None:
        self.name = name
        self.annotation = annotation
        self.options = options
        self.repr: bool = options.get("repr", True)
        self.compare: bool = options.get("compare", True)


class _Options(dict[str, Any]):
    """What `field` leaves in the body of a class."""


def field(
    *,
    default: Any = _MISSING,
    default_factory: Callable[[], Any] = _MISSING,
    repr: bool = True,
    compare: bool = True,
) -> Any:
    """Like `dataclasses.field`."""
    options = _Options(repr=repr, compare=compare)
    if default is not _MISSING:
        options["default"] = default
    if default_factory is not _MISSING:
        options["default_factory"] = default_factory
    return options


@overload
def record(cls: type[T], /) -> type[T]: ...
@overload
def record(*, kw_only: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(cls: Any = None, /, *, kw_only: bool = False) -> Any:
    """Like `dataclasses.dataclass(frozen=True)`."""
    if cls is None:
        return lambda cls: _make_record(cls, kw_only)
    return _make_record(cls, kw_only)


def fields(instance: Any) -> tuple[Field, ...]:
    """Like `dataclasses.fields`."""
    found: tuple[Field, ...] = instance.__record_fields__
    return found


def replace(instance: T, /, **changes: Any) -> T:
    """Like `dataclasses.replace`."""
    values = {each.name: getattr(instance, each.name) for each in fields(instance)}
    return type(instance)(**(values | changes))


def _make_record(cls: Any, kw_only: bool) -> Any:
    declared = [_take_field(cls, name, kind) for name, kind in cls.__annotations__.items()]
    cls.__record_fields__ = tuple(declared)
    positional = () if kw_only else tuple(each.name for each in declared)
    cls.__match_args__ = positional  # type: ignore[misc]
    cls.__init__ = _compile_init(cls, kw_only)
    for name, method in _SHARED_METHODS.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    for name in ("__dataclass_fields__", "__dataclass_params__"):
        setattr(cls, name, _DataclassAttribute(cls, name, kw_only))
    return cls


def _take_field(cls: type, name: str, annotation: Any) -> Field:
    """Read a field from the body of a class. Only its plain default stays there."""
    value = vars(cls).get(name, _MISSING)
    if not isinstance(value, _Options):
        return Field(name, annotation, field(default=value))
    delattr(cls, name)
    if "default" in value:
        setattr(cls, name, value["default"])
    return Field(name, annotation, value)


def _compile_init(cls: Any, kw_only: bool) -> Any:
    """An `__init__` with a parameter for each field, made from source as `dataclasses` does."""
    parameters = ["self", "*"] if kw_only else ["self"]
    body = ["_values = self.__dict__"]
    namespace: dict[str, Any] = {"__name__": cls.__module__, "_FACTORY": _FACTORY}
    for each in fields(cls):
        name = each.name
        if "default" in each.options:
            namespace[f"_default_{name}"] = each.options["default"]
            parameters.append(f"{name}=_default_{name}")
        elif "default_factory" in each.options:
            namespace[f"_make_{name}"] = each.options["default_factory"]
            parameters.append(f"{name}=_FACTORY")
            body.append(f"if {name} is _FACTORY: {name} = _make_{name}()")
        else:
            parameters.append(name)
        body.append(f"_values[{name!r}] = {name}")
    if hasattr(cls, "__post_init__"):
        body.append("self.__post_init__()")
    exec("\n    ".join([f"def __init__({', '.join(parameters)}):", *body]), namespace)
    init = namespace["__init__"]
    init.__qualname__ = f"{cls.__qualname__}.__init__"
    init.__annotations__ = {**cls.__annotations__, "return": None}
    return init


class _DataclassAttribute:
    """An attribute by which `dataclasses` knows its classes. A real one supplies it on demand."""

    def __init__(self, cls: type, name: str, kw_only: bool) -> None:
        self._cls = cls
        self._name = name
        self._kw_only = kw_only

    def __get__(self, instance: object, owner: type) -> Any:
        import dataclasses

        declared = [
            (each.name, each.annotation, dataclasses.field(**each.options))
            for each in fields(self._cls)
        ]
        twin = dataclasses.make_dataclass(
            self._cls.__name__, declared, frozen=True, kw_only=self._kw_only
        )
        value = getattr(twin, self._name)
        setattr(self._cls, self._name, value)
        return value


def _compared_values(self: Any) -> tuple[Any, ...]:
    return tuple(getattr(self, each.name) for each in fields(self) if each.compare)


def _equals(self: Any, other: Any) -> Any:
    if type(other) is not type(self):
        return NotImplemented
    return _compared_values(self) == _compared_values(other)


def _hash(self: Any) -> int:
    return hash(_compared_values(self))


def _represent(self: Any) -> str:
    shown = [f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr]
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse_change(self: Any, name: str, value: Any = None) -> NoReturn:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot change the field {name!r}")


_SHARED_METHODS = {
    "__eq__": _equals,
    "__hash__": _hash,
    "__repr__": _represent,
    "__setattr__": _refuse_change,
    "__delattr__": _refuse_change,
    "__replace__": replace,
}
