"""The file of `sofai plan --plot`."""

from pathlib import Path

from sofai._system.files import check_writable, write_file
from sofai.errors import InputError
from sofai.pddl._text import encodable
from sofai.planning import Result
from sofai.planning._plot import Costs, check_plot, plot


class PlanPlot:
    """It collects the plans of one problem, which may come from several solves."""

    def __init__(self, name: str, problem: str) -> None:
        self._path = Path(name)
        check_plot(self._path)
        if self._path.is_dir() or not self._path.parent.is_dir():
            raise InputError(f"--plot needs a file in a folder that exists, not {name}")
        check_writable(self._path.parent)
        self._problem = encodable(Path(problem).name)
        self._costs: Costs = []

    def clear(self) -> None:
        """Empty an earlier picture, so that it is not taken for this run's, however that ends."""
        if self._path.is_file():
            write_file(self._path.resolve(), b"", sync=False)

    def update(self, result: Result) -> None:
        if result.cost is not None and result.system is not None:
            self._costs.append((result.seconds, result.cost, result.system))

    def finish(self, result: Result) -> None:
        plot(result, self._path, self._problem, self._costs)
