"""Verifies a model: first its syntax, and then its solutions on every instance."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sofai._options import PathLike
from sofai._system.text import read_text
from sofai.csp import _sandbox
from sofai.csp._checker import SandboxedChecker
from sofai.csp._instance import read_instance
from sofai.csp._libraries import choose_library, imported_libraries
from sofai.csp._libraries.interface import Library
from sofai.csp._options import VerifyOptions
from sofai.csp._problem import Problem, load
from sofai.csp._process import ModelProcesses
from sofai.csp._report import Conflict, Fault, Report, Run
from sofai.errors import InputError

if TYPE_CHECKING:
    from sofai.core import Budget
    from sofai.csp._runner import Runner


def verify(
    problem: Problem | PathLike,
    model: PathLike | None = None,
    *,
    source: str | None = None,
    instance: dict[str, Any] | str | Path | Sequence[Any] | None = VerifyOptions.instance,
    library: str | None = VerifyOptions.library,
    find: str | None = VerifyOptions.find,
    instance_limit: float = VerifyOptions.instance_limit,
    portfolio: bool = VerifyOptions.portfolio,
    threads: int | None = VerifyOptions.threads,
    memory_limit: int = VerifyOptions.memory_limit,
    sandbox: str = VerifyOptions.sandbox,
) -> Report:
    """Check a model's calls, run it in a sandbox, and test its solutions. No LLM is needed.

    Args:
        problem: A built-in problem's name, a problem file, or a loaded `Problem`.
        model: The model's file. With neither this nor `source`, the problem's reference model is
            verified.
        source: The model's text.
        instance: One more instance to run. Its solutions are checked, but not counted. It is a
            dict, or anything that `--instance` takes, or a list of such parts.
        library: "pychoco" or "cp-sat". The default is the one that the model imports.
        find: "one" or "all", in place of what the problem asks for.
        instance_limit: The seconds that the model gets on each instance.
        portfolio: Whether a slow `instance` is also run under other settings of the solver.
        threads: The cores for that. The default is all that the process may use.
        memory_limit: The MiB of memory that each process of the model gets.
        sandbox: "auto", "bubblewrap" or "landlock". With "none", the model has all your rights.

    Returns:
        The verdict. A model that is wrong, hangs or crashes is rejected, and raises nothing.

    Raises:
        InputError: The problem, the model's file or an option is wrong, or there is no sandbox.
        ToolError: The library did not start.
    """
    loaded = load(problem, find=find)
    problem, asked_index = loaded.asking(read_instance(instance, loaded))
    if model is not None and source is not None:
        raise InputError("give the model as a file or as source, not both")
    if source is None:
        file = model or problem.reference_in(choose_library(library).name)
        if file is None:
            raise InputError(f"{problem.name} has no reference model: name a model file")
        source = read_text(file, "model")
    options = VerifyOptions(
        instance_limit=instance_limit,
        portfolio=portfolio,
        threads=threads,
        memory_limit=memory_limit,
        sandbox=sandbox,
    )
    verifier = Verifier(options, choose_library(library, source))
    report = verifier.verify(problem, source)
    run = report.run_on(problem.tests[asked_index].instance)
    if not report.valid or run is None:
        return report
    is_asked = instance is not None or problem.tests[asked_index].asked
    conflict = verifier.find_conflict(problem, source, run) if is_asked else None
    return replace(report, solutions=problem.as_many_as_asked(run.solutions), conflict=conflict)


class Verifier:
    """Verifies models in one library, within fixed limits. It needs that and the sandbox.

    A `strict` one also rejects a model that passes without a search or on one instance alone, or
    that gives no solution of the asked instance without a proof.
    """

    def __init__(self, options: VerifyOptions, library: Library, *, strict: bool = False) -> None:
        library.require("Running a constraint model")
        options.check_limits()
        self.library = library
        self._options = options
        self._sandbox = _sandbox.choose(options.sandbox)
        self._strict = strict

    def verify(
        self,
        problem: Problem,
        source: str,
        budget: "Budget | None" = None,
        favourite: str | None = None,
    ) -> Report:
        """The verdict on a model. `OutOfTime` is raised if `budget` ends before there is one.

        `favourite` is the setting that goes first in the portfolio.
        """
        started = time.perf_counter()
        with ExitStack() as stack:
            runner = stack.enter_context(self._runner(problem, source, favourite))
            if problem.draft is not None:
                checker = stack.enter_context(self.checker(problem.draft, budget))
                check = checker.check if problem.check else None
                objective = checker.objective if problem.objective else None
                problem = replace(problem, check=check, objective=objective)
            from sofai.csp._trial import Trial  # It loads while the child starts.

            trial = Trial(problem, runner, budget)
            for test in problem.tests:
                if trial.is_over:
                    break
                trial.run(test)
        trial.conclude(self._strict)
        return Report(
            problem=problem.name,
            stage=trial.stage,
            faults=trial.faults,
            warnings=list(dict.fromkeys(trial.warnings)),
            runs=trial.runs,
            sandbox=self._sandbox,
            seconds=time.perf_counter() - started,
            drafted=problem.draft is not None,
            library=self.library.name,
        )

    def find_conflict(
        self, problem: Problem, source: str, run: Run, budget: "Budget | None" = None
    ) -> Conflict | None:
        """The constraints that conflict, if the model's search has refuted the run's instance."""
        if not run.is_refuted:
            return None
        seconds = self._options.instance_limit
        if budget is not None:
            seconds = min(seconds, budget.left)
        with self._runner(problem, source) as runner:
            runner.processes.await_start()
            return runner.find_conflict(source, run, seconds)

    @contextmanager
    def _runner(
        self, problem: Problem, source: str, favourite: str | None = None
    ) -> Iterator["Runner"]:
        library = self.library
        memory_bytes = int(self._options.memory_limit) << 20
        with ModelProcesses(self._sandbox, library, memory_bytes) as processes:
            # These are imported here so that they load while the child starts.
            from sofai.csp._runner import Runner
            from sofai.csp._syntax.program import Program, prepare

            imported = imported_libraries(source)
            if imported and library not in imported:
                text = (
                    f"the model uses {imported[0].title}, and must be written for {library.title}"
                )
                program = Program([Fault("library", text)])
            else:
                program = prepare(source, [test.instance for test in problem.tests], library.check)
            yield Runner(library, program, processes, self._options, favourite)

    def checker(self, source: str, budget: "Budget | None") -> SandboxedChecker:
        """A drafted checker, with the sandbox and the limits that models get."""
        return SandboxedChecker(source, self._sandbox, self._options, budget)
