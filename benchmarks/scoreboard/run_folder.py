"""The results of a finished run, as the tables and charts ask for them."""

from fnmatch import fnmatchcase
from pathlib import Path

from scoreboard import figures
from scoreboard.figures import Figure
from scoreboard.machine import RunError
from scoreboard.sweeps import Sweep


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._figures = figures.load(path)
        self._sweeps: dict[str, Sweep] = {}

    def sweep(self, name: str) -> Sweep:
        if name not in self._sweeps:
            self._sweeps[name] = Sweep.read(self.path / "sweeps", name)
        return self._sweeps[name]

    def figures(self, *benchmarks: str) -> list[Figure]:
        """A benchmark is `FILE::FUNCTION`, and `/PATTERN` after it picks some of its parameters."""
        return [figure for benchmark in benchmarks for figure in self._figures_of(benchmark)]

    def _figures_of(self, benchmark: str) -> list[Figure]:
        wanted, _, pattern = benchmark.partition("/")
        found = []
        for node, taken in self._figures.items():
            function, _, parameters = node.removesuffix("]").partition("[")
            if function == f"benchmarks/{wanted}" and fnmatchcase(parameters, pattern or "*"):
                found += taken
        if not found:
            raise RunError(f"{self.path} has no figure of {benchmark}.")
        return found
