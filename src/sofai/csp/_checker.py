"""The parent's end of a drafted checker. An LLM wrote it, so it runs only in the sandbox."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from sofai.csp._expectations import Instance
from sofai.csp._failures import checker_failure
from sofai.csp._options import VerifyOptions
from sofai.csp._process import End, ModelProcess
from sofai.csp._report import Fault

if TYPE_CHECKING:
    from sofai.core import Budget

# A reason goes into one line of feedback.
_REASON_CHARACTERS = 300


class CheckerFailure(Exception):
    """A call raised an exception, or exceeded a limit."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(str(fault))
        self.fault = fault


class SandboxedChecker:
    """Runs the source in a process apart from any model's, which starts at the first call.

    Each call has the limits that a model has on an instance.
    """

    def __init__(
        self, source: str, sandbox: str, limits: VerifyOptions, budget: "Budget | None"
    ) -> None:
        self._source = source
        self._sandbox = sandbox
        self._limits = limits
        self._budget = budget
        self._process: ModelProcess | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def check(self, instance: Instance, solution: Any) -> bool | str:
        verdict = self.call("check", instance, solution)
        return verdict[:_REASON_CHARACTERS] if isinstance(verdict, str) else verdict is True

    def objective(self, instance: Instance, solution: Any) -> float:
        value: float = self.call("objective", instance, solution)
        return value

    def call(self, name: str, *arguments: Any) -> Any:
        """Call a method of the child's `Checker`, or raise `CheckerFailure` or `OutOfTime`."""
        if self._process is None:
            process = ModelProcess(self._sandbox, None, int(self._limits.memory_limit) << 20)
            self._process = self._cleanup.enter_context(process)
            self.call("load", self._source)

        seconds = self._limits.instance_limit
        if self._budget is not None:
            self._budget.check()
            seconds = min(seconds, self._budget.left)
        reply = self._process.run({"call": name, "arguments": arguments}, seconds)
        if reply.end is not End.REPLIED or (name == "load" and "value" not in reply.data):
            self._close()
        if reply.end is End.TIMEOUT and self._budget is not None:
            self._budget.check()
        if fault := checker_failure(reply, seconds):
            raise CheckerFailure(fault)
        return reply.data["value"]

    def _close(self) -> None:
        self._process = None
        self._cleanup.close()
