"""The files of a run. None is ever overwritten, since the user may have edited it."""

import os
from dataclasses import replace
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


def default_folder(description: Path) -> Path:
    """A new folder's name: beside the description, or in the working folder if that is a pipe."""
    is_file = description.is_file() and not description.is_relative_to("/dev")
    return _free(description.with_name(f"{description.stem}_pddl") if is_file else Path("pddl"))


def _free(path: Path) -> Path:
    names = (path.name + f"_{number}" * (number > 1) for number in count(1))
    return next(each for each in map(path.with_name, names) if not os.path.lexists(each))


class OutputFolder:
    def __init__(self, folder: PathLike, given_domain: PathLike | None) -> None:
        """A folder that cannot be used is refused here, before any tokens are spent."""
        self.path = Path(folder)
        own_domain = self.path / _DOMAIN
        self._has_domain = (
            given_domain is not None and own_domain.resolve() == Path(given_domain).resolve()
        )
        if taken := self._taken():
            raise InputError(f"{taken} exists already: name another folder with --out")
        nearest = next(each for each in (self.path, *self.path.absolute().parents) if each.exists())
        check_writable(nearest)

    def _taken(self) -> Path | None:
        names = (_DOMAIN, _PROBLEM, _PLAN, _REPORT, _TESTS)[self._has_domain :]
        return next(filter(os.path.lexists, (self.path / name for name in names)), None)

    def save(self, result: Formalization) -> Formalization:
        """The result with its `folder`. That is a new one inside, if a name was taken meanwhile."""
        folder = _free(self.path / "later") if self._taken() else self.path
        result = replace(result, folder=str(folder))
        has_domain = self._has_domain and folder == self.path
        files = {_DOMAIN: None if has_domain else result.domain, _PROBLEM: result.problem}
        if result.plan is not None and result.sentences is not None:
            lines = zip(result.plan, result.sentences, strict=True)
            files[_PLAN] = "".join(f"{line} ; {printable(sentence)}\n" for line, sentence in lines)
        if result.checked_against == DRAFTED_TESTS:
            for kind, plans in (("valid", result.valid), ("invalid", result.invalid)):
                files |= {f"{_TESTS}/{kind}-{at}.plan": plan for at, plan in enumerate(plans, 1)}
        files[_REPORT] = f"{result}\n"
        for name, text in files.items():
            if text is not None:
                write_file(folder / name, text)
        return result
