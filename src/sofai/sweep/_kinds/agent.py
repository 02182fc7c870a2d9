"""Runs of a user's own problems and solvers: under the agent, alone, or in a cascade."""

import ast
import json
import pickle
import random
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Annotated, Any, Literal

from sofai import _records, llm
from sofai.core import (
    Agent,
    Attempt,
    Budget,
    Decision,
    Experience,
    Outcome,
    Policy,
    Solver,
    Status,
    Trace,
)
from sofai.errors import InputError
from sofai.pddl._text import encodable
from sofai.sweep._kinds import Session
from sofai.sweep._kinds.agent_file import AgentFile, for_its_classes
from sofai.sweep._model import (
    Config,
    Facts,
    Failure,
    Problem,
    Row,
    Suite,
    digest,
    held_to_limit,
    outage_row,
)
from sofai.sweep._outages import had_outage
from sofai.sweep._paths import Paths
from sofai.sweep._schema import (
    ConfigTable,
    NameLists,
    Number,
    OneOrMore,
    Table,
    Text,
    Whole,
    must_be,
)

_POLICY_KEYS = ("threshold", "min_quality", "min_trust", "answer_worth", "second_worth", "rounds")
# Each solver in turn has all the time that it wants for one answer, whatever that costs.
_CASCADE = {
    "order": "given",
    "fast_share": 1.0,
    "rounds": 1,
    "answer_worth": None,
    "second_worth": None,
}
_FAULTS = (Outcome.CRASHED, Outcome.NOT_JUDGED)

_Rule = Annotated[Literal["agent", "cascade"], must_be('"agent" or "cascade"')]


class _SuiteTable(Table):
    name: Text | None = None
    python: Text


class AgentTable(ConfigTable):
    agent: OneOrMore[Text]
    rule: OneOrMore[_Rule] = []
    s1: NameLists = []
    s2: NameLists = []
    money_limit: OneOrMore[Number] = []
    threshold: OneOrMore[Number] = []
    min_quality: OneOrMore[Number] = []
    min_trust: OneOrMore[Number] = []
    answer_worth: OneOrMore[Number] = []
    second_worth: OneOrMore[Number] = []
    rounds: OneOrMore[Whole] = []


SUITE_KEYS = _SuiteTable.model_fields
CONFIG_TABLE = AgentTable
PACKAGES = ("openai",)


class OwnProblems(Suite):
    """They are made once and sent to the workers, so all configurations meet the same ones."""

    def __init__(self, table: _SuiteTable, paths: Paths) -> None:
        import cloudpickle

        self._spelling = table.python
        self._file = AgentFile(paths.path(table.python))
        self._name = encodable(table.name or self._file.path.stem)
        self._problems = []
        for name, problem in self._file.problems().items():
            try:
                pickled = cloudpickle.dumps(problem)
            except (TypeError, pickle.PicklingError) as error:
                raise InputError(f"problem {name} cannot be sent to a worker: {error}") from None
            content = (self._file.path, pickled)
            self._problems.append(
                Problem(self._name, encodable(name), content, weight=len(pickled))
            )

    def __len__(self) -> int:
        return len(self._problems)

    def __getitem__(self, index: int) -> Problem:
        return self._problems[index]

    def identity(self) -> Facts:
        return {
            "name": self._name,
            f"the file {encodable(self._spelling)}": self._file.digest,
            "the list of problems": digest(repr([each.name for each in self._problems])),
        }

    def usual_configs(self) -> list[dict[str, Any]]:
        """The agent, each of its solvers alone, and the cascade."""
        agent = self._file.agent
        tables: list[dict[str, Any]] = [{"name": "agent"}]
        for system, solvers in (("s1", agent.s1), ("s2", agent.s2)):
            for name in _names(solvers):
                alone = {"rule": "cascade", "s1": [], "s2": []} | {system: [name]}
                tables.append({"name": f"{name} alone", **alone})
        tables.append({"name": "cascade", "rule": "cascade"})
        return [table | {"kind": "agent", "agent": self._spelling} for table in tables]


def suites(values: dict[str, Any], paths: Paths) -> list[Suite]:
    return [OwnProblems(_SuiteTable.parse(values), paths)]


def checked(config: Config, paths: Paths) -> Config:
    file = AgentFile(paths.path(config.options["agent"]))
    usual = {"rule": "agent", "s1": _names(file.agent.s1), "s2": _names(file.agent.s2)}
    config = replace(
        config,
        options=usual | config.options,
        digests={"the agent's file": file.digest},
        resolved={"agent": file.path},
    )
    AgentSession(config, file)
    return config


def open_session(config: Config) -> Session:
    return AgentSession(config, AgentFile(Path(config.resolved["agent"])))


class AgentSession(Session):
    def __init__(self, config: Config, file: AgentFile) -> None:
        self._config = config
        self._file = file
        self._score = file.score
        self._money = config.options.get("money_limit", inf)
        Budget(config.time_limit, money=self._money)  # refuses a wrong limit
        self._agent = _configured(file.agent, config.options)

    def run(self, problem: Problem, seed: int) -> Row:
        if not self._config.learn:
            self._agent = _configured(self._file.agent, self._config.options)
        agent, own = self._agent, self._unpickled(problem)
        random.seed(f"{seed} {problem.name}")
        for solver in agent.s1 + agent.s2:
            if isinstance(solver, llm.Solver):
                solver.options = replace(solver.options, seed=seed)
        decision = agent.solve(own, Budget(self._config.time_limit, money=self._money))
        if self._config.learn:
            agent.learn(own, decision)
        return self._row(own, decision)

    def recall(self, problem: Problem, row: Row) -> None:
        """The solvers are shown only an answer that can be read back from its text."""
        if row.get("trace") is None:
            return
        own, decision = self._unpickled(problem), _decision_of(row)
        if self._score is not None and decision.solver is not None:
            decision = _records.replace(decision, status=Status.UNJUDGED)
        self._agent.self_model.remember(own, decision)
        try:
            answer = ast.literal_eval(row.get("answer") or "None")
        except (ValueError, SyntaxError, MemoryError, RecursionError):
            return
        self._agent.learn(own, _records.replace(decision, answer=answer))

    def _unpickled(self, problem: Problem) -> Any:
        path, pickled = problem.content
        (self._file if path == self._file.path else for_its_classes(path)).make_current()
        return pickle.loads(pickled)

    def _row(self, problem: Any, decision: Decision[Any]) -> Row:
        status, quality = decision.status, decision.quality
        if self._score is not None and status is Status.UNJUDGED:
            quality = float(self._score(problem, decision.answer))
            status = Status.SOLVED if quality >= 1 else Status.PARTIAL
        attempts = [each for each in decision.trace.attempts if each.outcome != Outcome.DECLINED]
        faults = [str(each) for each in attempts if each.outcome in _FAULTS]
        events = decision.trace.to_json()
        for event in events:
            if event.get("answer") is not None:
                event["answer"] = repr(event["answer"])
        row: Row = {
            "status": status.value,
            "answer": None if decision.solver is None else repr(decision.answer),
            "correctness": quality,
            "cost": decision.cost,
            "optimal": decision.optimal,
            "solver": decision.solver,
            "system": decision.system,
            "seconds": decision.seconds,
            "first_seconds": None if self._score else decision.first_seconds,
            "money": decision.money,
            "calls": len(attempts),
            "trace": json.dumps(events, default=float),
            "error": encodable("\n".join(faults)) or None,
        }
        if status is not Status.SOLVED:
            row["failure"] = Failure.of(row["status"], row["error"])
        row = held_to_limit(row, self._config.time_limit)
        return outage_row(row, faults) if had_outage(row) else row


def _configured(original: Agent[Any, Any], options: dict[str, Any]) -> Agent[Any, Any]:
    """The file's agent with a configuration's solvers and policy, and with no experience."""
    solvers = {solver.name: solver for solver in original.s1 + original.s2}
    chosen = [*options["s1"], *options["s2"]]
    if not chosen:
        raise InputError("there is no solver: s1 and s2 are both empty")
    for name in chosen:
        if name not in solvers:
            raise InputError(f"the agent has no solver {name!r}; it has {', '.join(solvers)}")
        solver = solvers[name]
        if isinstance(solver, llm.Solver) and solver.options.transcript is not None:
            raise InputError(f"the workers would overwrite the transcript of {name}; leave it out")
    changes = {key: options[key] for key in _POLICY_KEYS if key in options}
    if options["rule"] == "cascade":
        changes = _CASCADE | changes
    policy: Policy = _records.replace(original.policy, **changes)
    model = original.self_model
    return Agent(
        original.judge,
        s1=[solvers[name] for name in options["s1"]],
        s2=[solvers[name] for name in options["s2"]],
        policy=policy,
        self_model=Experience(model.describe) if isinstance(model, Experience) else deepcopy(model),
        others=original.others,
        agree=original.agree,
    )


def _names(solvers: Sequence[Solver[Any, Any]]) -> list[str]:
    return [solver.name for solver in solvers]


def _decision_of(row: Row) -> Decision[Any]:
    """A row's decision, without its answer."""
    attempts = [
        Attempt(**event | {"outcome": Outcome(event["outcome"])})
        for event in json.loads(row["trace"])
        if event.pop("event") == "attempt"
    ]
    return Decision(
        Status(row["status"]),
        None,
        row["correctness"],
        row.get("solver"),
        row.get("system"),
        row["seconds"],
        Trace(tuple(attempts)),
        row.get("cost"),
    )
