"""Runs one model: as it is written, under its library's portfolio, or to find a conflict."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sofai.csp._child import AS_WRITTEN, RANDOM_START
from sofai.csp._expectations import Instance
from sofai.csp._libraries.interface import Library
from sofai.csp._options import VerifyOptions
from sofai.csp._outcome import Outcome
from sofai.csp._process import ModelProcesses, Reply
from sofai.csp._report import Conflict, Run
from sofai.csp._syntax.program import Program

# CP-SAT has a portfolio of its own, whose members are threads. With fewer than 8 it leaves out
# some that matter, so that many share even a few cores. Each takes memory, which caps their number.
_FEWEST_WORKERS = 8
_MOST_WORKERS = 16


@dataclass(frozen=True, slots=True)
class Runner:
    library: Library
    program: Program
    processes: ModelProcesses
    options: VerifyOptions
    favourite: str | None = None  # The setting that won before, which goes first.

    def request(self, instance: Instance, wants_one: bool, shortens: bool) -> dict[str, Any]:
        """The request for a run with one worker, which gives the same solutions each time."""
        return {
            "code": self.program.code,
            "script": self.program.is_script,
            "instance": instance,
            "wants_one": wants_one,
            "shortens": shortens,
            "setting": AS_WRITTEN,
            "workers": 1,
        }

    def run(self, request: dict[str, Any], seconds: float, grace: float) -> Reply:
        return self.processes.run(request | {"search_seconds": seconds}, seconds + grace)

    def race(
        self,
        request: dict[str, Any],
        judge: Callable[[Reply], Outcome],
        passes_tests: Callable[[str, Outcome], bool],
        seconds: float,
        grace: float,
    ) -> Outcome:
        # These are imported here so that a verification with no asked instance starts sooner.
        from sofai.core.budget import usable_cores
        from sofai.csp._portfolio import Portfolio

        cores = self.options.threads or usable_cores()
        settings = [AS_WRITTEN]
        if self.options.portfolio:
            settings = sorted(self.library.settings, key=lambda each: each != self.favourite)
            if not request["shortens"] and RANDOM_START in settings:  # All solutions are needed.
                settings.remove(RANDOM_START)
            workers = self.options.threads or max(cores, _FEWEST_WORKERS)
            request = request | {"workers": min(workers, _MOST_WORKERS), "races": True}
        portfolio = Portfolio(self.processes, request, judge, passes_tests)
        return portfolio.run(settings, cores, seconds, grace)

    def find_conflict(self, source: str, run: Run, seconds: float) -> Conflict | None:
        """Why this run gave no solution, if the time suffices to tell."""
        from sofai.csp._conflicts import ConflictSearch

        request = self.request(run.instance, wants_one=True, shortens=True)
        search = ConflictSearch(self.processes, request, source, seconds)
        return search.run(run.setting or AS_WRITTEN, self.library.proving_setting)
