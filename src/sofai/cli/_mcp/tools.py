"""The tools. Each is an operation of `sofai serve`, and its docstring is what a model reads."""

import asyncio
import inspect
import threading
from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from sofai import __version__
from sofai.cli._mcp import wording
from sofai.cli._serve import request as requests
from sofai.cli._serve.operations import Operations, Reply
from sofai.core._awaiting import on_a_thread
from sofai.errors import OutOfTime, ParseError, SofaiError

_INSTRUCTIONS = (
    "A PDDL planner and plan validator. Write a domain and a problem, check them, and then plan. "
    "Tools take the text itself, never a file's path."
)
_MOST_AT_ONCE = 4  # calls. Further ones wait.
_MOST_KEPT = 8  # long plans, of which further pages can be asked for

Domain = Annotated[str, Field(description="PDDL text: (define (domain ...) ...)")]
Problem = Annotated[str, Field(description="PDDL text: (define (problem ...) ...)")]
Steps = Annotated[
    str, Field(description="One step a line: (move a b), or with time 0.5: (move a b) [3]")
]


def server_of(operations: Operations) -> MCPServer:
    server = MCPServer(
        "sofai", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    tools = _Tools(operations)
    hints = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.check, tools.plan, tools.validate, tools.step):
        description = " ".join(str(inspect.getdoc(tool)).split())
        server.add_tool(tool, description=description, annotations=hints, structured_output=False)
    return server


class _Tools:
    def __init__(self, operations: Operations) -> None:
        self._operations = operations
        self._room = asyncio.Semaphore(_MOST_AT_ONCE)
        self._long_plans: dict[tuple[str, str], Reply] = {}  # the newest last

    async def check(self, domain: Domain, problem: Problem = "") -> str:
        """List all errors in a PDDL domain and its problem, and likely slips of logic such as a
        forgotten delete or a goal out of reach. The problem is optional."""
        reply = await self._answer("check", domain=domain, problem=problem or None)
        return wording.of_check(reply, domain, problem)

    async def plan(
        self,
        domain: Domain,
        problem: Problem,
        time_limit: Annotated[float | None, Field(description="Seconds")] = None,
        best: Annotated[bool, Field(description="Use all the time for a cheaper plan")] = False,
        from_step: Annotated[int, Field(ge=1, description="To read on in a long plan")] = 1,
    ) -> str:
        """Find a validated plan, or say why there is none. Handles PDDL 3.1 with numbers, durative
        actions and preferences."""
        if from_step > 1:
            if (domain, problem) not in self._long_plans:
                raise ToolError("no long plan is kept for these texts; plan without from_step")
            return wording.of_plan(self._long_plans[domain, problem], from_step)
        improve = "full" if best else None
        reply = await self._answer(
            "plan", domain=domain, problem=problem, time_limit=time_limit, improve=improve
        )
        self._long_plans.pop((domain, problem), None)
        if wording.takes_pages(reply):
            self._long_plans[domain, problem] = reply
        if len(self._long_plans) > _MOST_KEPT:
            del self._long_plans[next(iter(self._long_plans))]
        return wording.of_plan(reply, 1)

    async def validate(self, domain: Domain, problem: Problem, plan: Steps) -> str:
        """Say whether a plan is valid and what it costs, or which step fails and why."""
        reply = await self._answer("validate", domain=domain, problem=problem, plan=plan)
        return wording.of_verdict(reply)

    async def step(
        self,
        domain: Domain,
        problem: Problem,
        steps: Steps = "",
        containing: Annotated[str, Field(description="List only items with this text")] = "",
    ) -> str:
        """Take steps from the initial state, and show the state reached, the unmet goals and the
        steps that apply next. Nothing is remembered, so give all steps so far."""
        reply = await self._answer("step", domain=domain, problem=problem, plan=steps)
        return wording.of_state(reply, containing)

    async def _answer(self, op: str, **fields: Any) -> Reply:
        """Cancelling the call stops the work, in the compiled core too."""
        request = {"op": op} | {name: value for name, value in fields.items() if value is not None}
        for name in ("domain", "problem"):
            if "(" not in request.get(name, "("):
                raise ToolError(f"{name} must be PDDL text. This server reads no files.")
        stop = threading.Event()
        try:
            requests.check(request)
            async with self._room:
                return await on_a_thread(
                    lambda: self._operations.answer(request, stop, lambda reply: None), stop
                )
        except ParseError as error:
            raise ToolError(wording.clipped(f"{error}\nThe tool check lists all errors.")) from None
        except OutOfTime:
            raise ToolError("the time limit passed") from None
        except SofaiError as error:
            raise ToolError(wording.clipped(str(error))) from None
        except MemoryError:
            raise ToolError("out of memory") from None
