"""The file of `sofai plan --plan-file`, which holds the best plan so far."""

import os
import re
from contextlib import suppress
from pathlib import Path

from sofai._system.files import replacing
from sofai._system.output import is_standard_output
from sofai.errors import InputError
from sofai.planning import Result

_NO_PLAN = "; no plan\n"
# A step with its time and duration, a comment, both or neither.
_PLAN_LINE = re.compile(rb"\s*(?:(?:[\d.]+\s*:\s*)?\([^()]*\)\s*(?:\[[\d. ]*\]\s*)?)?(?:;.*\s*)?")


class PlanFile:
    """A regular file is replaced whole, so that a reader never finds half a plan.

    A pipe, a device or a file that cannot be replaced gets the plan once, at the end.
    """

    def __init__(self, name: str, inputs: list[str]) -> None:
        self._path = path = Path(name)
        self._target = path.resolve()  # a link stays, and what it points to is replaced
        if self._target in [Path(file).resolve() for file in inputs]:
            raise InputError(f"--plan-file would overwrite the input {path}")
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"--plan-file needs a file in a folder that exists, not {path}")
        self._replaceable = self._can_be_replaced()

    def clear(self) -> None:
        """Withdraw an earlier plan, so that it is not taken for this run's, however that ends.

        A file that holds anything else may have been named by mistake, and stays for now.
        """
        if self._path.is_file() and not is_standard_output(self._path) and self._holds_a_plan():
            self._write(_NO_PLAN)

    def update(self, result: Result) -> None:
        """Store a plan while the search goes on. A failure waits for `finish` to report it."""
        if self._replaceable:
            with suppress(InputError):
                self._write(f"{result}\n")

    def finish(self, result: Result) -> None:
        """Store the plan. Without one, no file is made, and one that exists gets the reason."""
        if result.plan is not None or self._path.is_file():
            self._write(f"{result}\n")

    def _write(self, text: str) -> None:
        try:
            if self._replaceable:
                # Waiting for the disk would take milliseconds out of the time limit.
                with replacing(self._target, sync=False) as draft:
                    draft.write_text(text, encoding="utf-8")
            else:
                self._path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from None

    def _holds_a_plan(self) -> bool:
        with suppress(OSError), self._path.open("rb") as lines:
            return all(map(_PLAN_LINE.fullmatch, lines))
        return False

    def _can_be_replaced(self) -> bool:
        if not os.access(self._target.parent, os.W_OK):
            return False
        if not self._path.exists():
            return True
        if not self._path.is_file() or not os.access(self._path, os.W_OK):
            return False
        return not is_standard_output(self._path)
