"""What a report and a result both do with the solutions of an instance."""

import json
from typing import Any

from sofai._options import PathLike
from sofai.csp._files import write_bytes
from sofai.errors import InputError


class HasSolutions:
    __slots__ = ()

    solutions: list[Any] | None

    def table(self) -> str:
        """The solutions in aligned columns. It is empty if there are none."""
        from sofai.csp._solution_table import as_table

        return as_table(self.solutions) if self.solutions else ""

    def to_csv(self, path: PathLike) -> None:
        """Write that table as CSV. An `InputError` is raised if there are no solutions."""
        from sofai.csp._solution_table import as_csv

        if not self.solutions:
            raise InputError(f"there is no solution to write to {path}")
        write_bytes(path, as_csv(self.solutions))

    def _listed(self, as_table: bool) -> list[str]:
        if as_table and self.solutions:
            return [self.table()]
        return [json.dumps(solution, ensure_ascii=False) for solution in self.solutions or []]
