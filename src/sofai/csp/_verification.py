"""Verifies a model: first its syntax, and then its solutions on every instance."""

import time
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sofai._extras import require
from sofai._options import PathLike
from sofai._system.text import read_text
from sofai.csp import _sandbox
from sofai.csp._checker import SandboxedChecker
from sofai.csp._options import VerifyOptions
from sofai.csp._problem import Problem, load
from sofai.csp._process import ModelProcess
from sofai.csp._report import Report
from sofai.errors import InputError

if TYPE_CHECKING:
    from sofai.core import Budget


def verify(
    problem: Problem | PathLike,
    model: PathLike | None = None,
    *,
    source: str | None = None,
    instance: dict[str, Any] | None = VerifyOptions.instance,
    find: str | None = VerifyOptions.find,
    instance_limit: float = VerifyOptions.instance_limit,
    memory_limit: int = VerifyOptions.memory_limit,
    sandbox: str = VerifyOptions.sandbox,
) -> Report:
    """Check a model's calls, run it in a sandbox, and test its solutions. No LLM is needed.

    Args:
        problem: A built-in problem's name, a problem file, or a loaded `Problem`.
        model: The model's file. With neither this nor `source`, the problem's reference model is
            verified.
        source: The model's text.
        instance: One more instance to run. Its solutions are checked, but not counted.
        find: "one" or "all", in place of what the problem asks for.
        instance_limit: The seconds that the model gets on each instance.
        memory_limit: The MiB of memory that the model gets.
        sandbox: "auto", "bubblewrap" or "landlock". With "none", the model has all your rights.

    Returns:
        The verdict. A model that is wrong, hangs or crashes is rejected, and raises nothing.

    Raises:
        InputError: The problem, the model's file or an option is wrong, or there is no sandbox.
        ToolError: PyChoco did not start.
    """
    problem, _ = load(problem, find=find).asking(instance)
    if model is not None and source is not None:
        raise InputError("give the model as a file or as source, not both")
    if source is None:
        file = model or problem.reference
        if file is None:
            raise InputError(f"{problem.name} has no reference model: name a model file")
        source = read_text(file, "model")
    options = VerifyOptions(
        instance_limit=instance_limit, memory_limit=memory_limit, sandbox=sandbox
    )
    return Verifier(options).verify(problem, source)


class Verifier:
    """Verifies models within fixed limits. It cannot be made without PyChoco and the sandbox.

    A `strict` one also rejects a model that passes without Choco, or on one instance alone.
    """

    def __init__(self, options: VerifyOptions, *, strict: bool = False) -> None:
        require("csp", "pychoco", purpose="Running a constraint model")
        options.check_limits()
        self._options = options
        self._sandbox = _sandbox.choose(options.sandbox)
        self._strict = strict

    def verify(self, problem: Problem, source: str, budget: "Budget | None" = None) -> Report:
        """The verdict on a model. `OutOfTime` is raised if `budget` ends before there is one."""
        started = time.perf_counter()
        memory_bytes = int(self._options.memory_limit) << 20
        with ExitStack() as stack:
            process = stack.enter_context(ModelProcess(self._sandbox, memory_bytes))
            if problem.draft is not None:
                checker = stack.enter_context(self.checker(problem.draft, budget))
                check = checker.check if problem.check else None
                objective = checker.objective if problem.objective else None
                problem = replace(problem, check=check, objective=objective)
            # These are imported here so that they load while the child starts.
            from sofai.csp._syntax.program import prepare
            from sofai.csp._trial import Trial

            program = prepare(source, [test.instance for test in problem.tests])
            trial = Trial(problem, program, process, self._options, budget)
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
        )

    def checker(self, source: str, budget: "Budget | None") -> SandboxedChecker:
        """A drafted checker, with the sandbox and the limits that models get."""
        return SandboxedChecker(source, self._sandbox, self._options, budget)
