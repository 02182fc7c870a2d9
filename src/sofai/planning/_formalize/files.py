"""The files of a run. None is ever overwritten, since the user may have edited it."""

import os
from itertools import count
from pathlib import Path

from sofai._llm.text import printable
from sofai._options import PathLike
from sofai._system.files import check_writable, write_file
from sofai.errors import InputError
from sofai.planning._formalize.result import DRAFTED_TESTS, Formalization

_DOMAIN, _PROBLEM, _PLAN, _REPORT, _TESTS = (
    *("domain.pddl", "problem.pddl", "plan.txt", "report.txt", "drafted-tests"),
)


def free_folder(description: Path) -> Path:
    """A new folder's name, beside the description."""
    names = (f"{description.stem}_pddl" + f"_{number}" * (number > 1) for number in count(1))
    return next(path for path in map(description.with_name, names) if not os.path.lexists(path))


class OutputFolder:
    def __init__(self, folder: PathLike, given_domain: PathLike | None) -> None:
        """A folder that cannot be used is refused here, before any tokens are spent."""
        self.path = Path(folder)
        own_domain = self.path / _DOMAIN
        self._has_domain = (
            given_domain is not None and own_domain.resolve() == Path(given_domain).resolve()
        )
        for name in (_DOMAIN, _PROBLEM, _PLAN, _REPORT, _TESTS)[self._has_domain :]:
            if os.path.lexists(self.path / name):
                raise InputError(
                    f"{self.path / name} exists already: name another folder with --out"
                )
        nearest = next(each for each in (self.path, *self.path.absolute().parents) if each.exists())
        check_writable(nearest)

    def save(self, result: Formalization) -> None:
        files = {_DOMAIN: None if self._has_domain else result.domain, _PROBLEM: result.problem}
        if result.plan is not None and result.sentences is not None:
            lines = zip(result.plan, result.sentences, strict=True)
            files[_PLAN] = "".join(f"{line} ; {printable(sentence)}\n" for line, sentence in lines)
        if result.checked_against == DRAFTED_TESTS:
            for kind, plans in (("valid", result.valid), ("invalid", result.invalid)):
                files |= {f"{_TESTS}/{kind}-{at}.plan": plan for at, plan in enumerate(plans, 1)}
        files[_REPORT] = f"{result}\n"
        for name, text in files.items():
            if text is not None:
                write_file(self.path / name, text)
