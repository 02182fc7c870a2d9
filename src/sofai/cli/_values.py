"""What argparse lacks to read options: ranges, and flags for the library's own options."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from math import inf

# The word that stands for a value of each type in the help.
METAVARS: dict[object, str] = {int: "N", float: "X", str: "TEXT"}


def flag_of(option_name: str) -> str:
    return "--" + option_name.replace("_", "-")


def in_range(
    number_type: Callable[[str], float], lowest: float, highest: float = inf
) -> Callable[[str], float]:
    """An argument's type: an `int` or a `float` from `lowest` to `highest`."""

    def number(word: str) -> float:
        value = number_type(word)
        if not lowest <= value <= highest:
            end = "upwards" if highest == inf else f"to {highest}"
            raise ArgumentTypeError(f"{value} is not in the range from {lowest} {end}")
        return value

    number.__name__ = number_type.__name__  # argparse names the type when it refuses a word
    return number
