"""The tables of a sweep file as pydantic models, with errors in the words of the file."""

import math
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from sofai.errors import InputError
from sofai.sweep._errors import shown

_MOST_COMBINATIONS = 100_000
_MOST_SECONDS = 1e8
_MOST_MIB = 1 << 40
_WORDED = "value_error"  # pydantic's name for an error that one of our validators raised

_T = TypeVar("_T")


def must_be(wanted: str) -> WrapValidator:
    """Words the errors of the annotations before it, unless an earlier `must_be` has."""

    def validate(value: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        try:
            return handler(value)
        except ValidationError as error:
            if error.errors()[0]["type"] == _WORDED:
                raise
            raise ValueError(f"must be {wanted}, not {shown(value)}") from None

    return WrapValidator(validate)


def _refuse_huge(value: Any) -> Any:
    """TOML's integers have 64 bits, as do the columns of the results."""
    if isinstance(value, int) and abs(value) >= 1 << 63:
        raise ValueError("is too large a number")
    return value


def _refuse_blank(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError(f"cannot be {shown(text)}")
    return text


def _check_variables(table: Any) -> Any:
    """The message shows no value, since a user may have written a key in place of its variable."""
    is_table = isinstance(table, dict) and all(isinstance(name, str) for name in table.values())
    if not is_table or not all(name.isidentifier() for name in table.values()):
        raise ValueError('must name environment variables, as in { "https://host/v1" = "MY_KEY" }')
    return table


def _as_list(value: Any) -> Any:
    if value == []:
        raise ValueError("is an empty list")
    return value if isinstance(value, list) else [value]


def _as_names(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _as_lists(value: Any) -> Any:
    nested = isinstance(value, list) and any(isinstance(item, list) for item in value)
    return value if nested else [value]


_Integer = Annotated[int, BeforeValidator(_refuse_huge)]
_Real = Annotated[float, BeforeValidator(_refuse_huge)]

Whole = Annotated[_Integer, must_be("a whole number")]
Number = Annotated[_Real, must_be("a number")]
Text = Annotated[str, must_be("text in quotes"), AfterValidator(_refuse_blank)]
Folder = Annotated[
    str, must_be("text in quotes that names a folder"), AfterValidator(_refuse_blank)
]
Flag = Annotated[bool, must_be("true or false")]
Subtable = Annotated[dict[str, Any], must_be("a table")]
VariablesByUrl = Annotated[dict[str, str], BeforeValidator(_check_variables)]
Seconds = Annotated[
    _Real,
    must_be("a number of seconds"),
    Field(gt=0, le=_MOST_SECONDS),
    must_be("a number of seconds above 0"),
]
Mebibytes = Annotated[
    _Integer,
    must_be("a whole number of MiB"),
    Field(ge=1, le=_MOST_MIB),
    must_be("a number of MiB from 1"),
]
_Names = Annotated[
    list[str], BeforeValidator(_as_names), must_be('a list of names, such as ["search"] or []')
]

# The file has one value or a list of them, and the model always has a list.
OneOrMore = Annotated[list[_T], BeforeValidator(_as_list)]
NameLists = Annotated[list[_Names], BeforeValidator(_as_lists)]

_OF_PYTHON_TYPE: dict[type, Any] = {int: Whole, float: Number, str: Text, bool: Flag, Path: Folder}


def one_or_more(python_type: type) -> Any:
    """An optional field for `pydantic.create_model`, for an option that another package lists."""
    item = _OF_PYTHON_TYPE[python_type]
    return OneOrMore[item], []  # type: ignore[valid-type]


class Table(BaseModel):
    """One table of a sweep file. A list field is empty if the file does not have its key."""

    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)
    _key_order: list[str] = PrivateAttr(default_factory=list)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check a table. Its first fault becomes an `InputError`."""
        # A misspelt key comes first, since it also explains a missing one.
        refuse_unknown(values, cls.model_fields)
        try:
            return cls.model_validate(values, context=list(values))
        except ValidationError as error:
            fault = error.errors()[0]
            key = fault["loc"][0]
            if fault["type"] == "missing":
                raise InputError(f"the key {key!r} is missing") from None
            raise InputError(f"{key} {fault['ctx']['error']}") from None

    def model_post_init(self, context: list[str], /) -> None:
        """`parse` passes the keys in the order of the file, which labels follow."""
        self._key_order = context

    def crossed(self, keys: Iterable[str]) -> list[tuple[str, dict[str, Any]]]:
        """Every combination of these keys' values, each with a label such as "[slip=0.1]"."""
        wanted = set(keys)
        choices = {key: getattr(self, key) for key in self._key_order if key in wanted}
        count = math.prod(map(len, choices.values()))
        if count > _MOST_COMBINATIONS:
            raise InputError(f"the lists make {count:,} combinations, over {_MOST_COMBINATIONS:,}")
        varied = [key for key, values in choices.items() if len(values) > 1]
        combinations = []
        for combination in product(*choices.values()):
            values = dict(zip(choices, combination, strict=True))
            settings = ",".join(f"{key}={_label(values[key])}" for key in varied)
            combinations.append((f"[{settings}]" if varied else "", values))
        return combinations


class ConfigTable(Table):
    """The keys that a [[config]] of any kind may have."""

    name: Text
    kind: Text | None = None
    learn: OneOrMore[Flag] = []
    time_limit: OneOrMore[Seconds] = []
    memory_limit: OneOrMore[Mebibytes] = []


def refuse_unknown(keys: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for key in keys:
        if key not in known:
            near = get_close_matches(key.lower(), known, 1)
            advice = f"did you mean {near[0]!r}?" if near else f"use {', '.join(known)}"
            raise InputError(f"unknown key {key!r}; {advice}")


def _label(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(value) or "none"
    if isinstance(value, str):
        return value
    return shown(value).removesuffix(".0")
