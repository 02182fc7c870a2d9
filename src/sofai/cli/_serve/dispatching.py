"""The operations `dispatch` and `report`. Only the thread that reads requests runs them."""

from typing import Any

from sofai.cli._serve.request import MOST_NAMES, Request, hint
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.planning._dispatcher import Dispatcher, dispatcher_of


class Dispatchers:
    """The plans that are being carried out, by name."""

    def __init__(self) -> None:
        self._by_name: dict[str, Dispatcher] = {}

    def __getitem__(self, name: str) -> Dispatcher:
        if name not in self._by_name:
            advice = hint(name, self._by_name)
            raise InputError(f"no plan was dispatched under the name {name!r:.80}{advice}")
        return self._by_name[name]

    def dispatch(self, request: Request, task: Task, seconds: float) -> dict[str, Any]:
        name = request["name"]
        if name not in self._by_name and len(self._by_name) == MOST_NAMES:
            raise InputError(f"over the limit of {MOST_NAMES} dispatchers; use a name again")
        self._by_name[name] = dispatcher_of(task, request["plan"], seconds)
        return _standing(self._by_name[name])

    def report(self, request: Request) -> dict[str, Any]:
        dispatcher, time = self[request["name"]], request.get("time")
        if "started" in request:
            dispatcher.started(request["started"], time)
        elif "ended" in request:
            dispatcher.ended(request["ended"], time)
        elif "expect" in request:
            dispatcher.expect(request["expect"], request["end"], time)
        else:
            dispatcher.ready(time)
        return _standing(dispatcher)


def _standing(dispatcher: Dispatcher) -> dict[str, Any]:
    return {
        "ready": [step.to_json() for step in dispatcher.ready()],
        "running": [
            step.to_json() | {"may_end": dispatcher.may_end(step)} for step in dispatcher.running
        ],
        "late": [step.to_json() for step in dispatcher.late],
        "next_time": dispatcher.next_time,
        "threat": dispatcher.threat,
        "done": dispatcher.is_done,
    }
