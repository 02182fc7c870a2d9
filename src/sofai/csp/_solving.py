"""Puts the stored model and the LLMs under the agent, and runs it on one problem."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sofai._llm.chat import Chat, Usage
from sofai._options import PathLike, takes_options
from sofai._system.files import write_file
from sofai.core import (
    Agent,
    Budget,
    Decision,
    Experience,
    Outcome,
    Policy,
    Situation,
    Status,
    Trace,
)
from sofai.csp._drafting.drafter import Drafter
from sofai.csp._drafting.file import free_path
from sofai.csp._judge import ModelJudge
from sofai.csp._options import SolveOptions
from sofai.csp._problem import Problem
from sofai.csp._prompt import TOOL
from sofai.csp._report import Report
from sofai.csp._result import Result
from sofai.csp._setup import DRAFTING_LLM, FAST_LLM, STRONG_LLM, Setup, set_up
from sofai.csp._solvers import LlmSolver, StoredModelSolver
from sofai.csp._store import description_digest
from sofai.csp._verification import Verifier
from sofai.errors import InputError, ToolError


@takes_options(SolveOptions)
def solve(problem: Problem | PathLike, **options: Any) -> Result:
    """Get a verified model from the memory or an LLM, and return it with its solutions.

    The agent tries the model stored in `memory`, then `fast_model` for one round, and then `model`
    for up to `rounds` rounds. The model that passes is run on `instance`, or else on the problem's
    first instance. A failure of the server or the sandbox is reported in `Result.error`.

    Args:
        problem: A built-in problem's name, a problem file, or a loaded `Problem`. It may also be a
            description alone, in a `.txt` or `.md` file. An LLM then drafts its tests, which are
            saved as a problem file, and the model is not verified but only checked against those.
        **options: The options of `sofai csp solve` with their defaults, as in `base_url=url` for
            `--base-url`. There are two more. `api_key` takes the place of `OPENAI_API_KEY`, and
            `progress` is a function that gets a line of text after each round. With `replay`, the
            instance, the LLMs and the budgets are those of the transcript.

    Raises:
        InputError: The problem, an option, the memory or the transcript is wrong, or there is no
            sandbox.
    """
    chosen = SolveOptions(**options)
    setup = set_up(problem, chosen)
    verifier = Verifier(chosen, strict=True)
    draft_path = None
    if setup.description_file and (chosen.replay is None or chosen.draft is not None):
        draft_path = free_path(setup.description_file, chosen.draft)

    solving = _Solving(setup, verifier)
    if setup.description_file:
        return solving.from_description(draft_path)
    return solving.finish(solving.model(setup))


class _Modelling(NamedTuple):
    """One run of the agent that looks for a model."""

    problem: Problem
    test_index: int
    agent: Agent[Problem, str]
    judge: ModelJudge
    decision: Decision[str]


class _Solving:
    """One call of `solve`. All its agents share the time, the tokens and the transcript."""

    def __init__(self, setup: Setup, verifier: Verifier) -> None:
        self._setup = setup
        self._verifier = verifier
        self._transcript = setup.start_transcript()
        self._usage = Usage()
        self._budget = Budget(setup.options.time_limit)
        self._events: tuple[Any, ...] = ()  # The traces of the agents so far.
        self._draft_path: Path | None = None

    def model(self, setup: Setup) -> _Modelling:
        problem, test_index = setup.problem.asking(setup.options.instance)
        if setup.stored_model is not None:
            self._transcript.write("recall", model=setup.stored_model)
        judge = ModelJudge(self._verifier, self._transcript)
        agent = self._agent(setup, judge)
        decision = agent.solve(problem, self._budget.left)
        self._events += decision.trace.events
        if isinstance(judge.error, InputError):
            raise judge.error
        return _Modelling(problem, test_index, agent, judge, decision)

    def from_description(self, path: Path | None) -> Result:
        """Have tests drafted, and then a model written.

        If no model agrees with the draft, the draft may be what is wrong. Its author is shown the
        disagreement once, and a changed draft is held against the model again.
        """
        setup = self._setup
        chat = self._chat(DRAFTING_LLM, setup.options.model, with_tool=False)
        drafter = Drafter(setup.problem, chat, self._verifier, setup.options)
        drafted = self._draft(drafter, path)
        if drafted.answer is None:
            return self._without_draft(drafted, drafter.error)
        with_draft = setup.with_draft(drafter.drafted)
        modelling = self.model(with_draft)

        disputed = _disputed_model(modelling, with_draft.withheld_from(FAST_LLM))
        if disputed is not None and not setup.options.revise:
            source, report = disputed
            drafter.disagree(report)
            redrafted = self._draft(drafter, path).answer
            modelling.judge.error = drafter.error
            if redrafted not in (None, drafted.answer):
                revised = setup.with_draft(drafter.drafted)
                modelling = self.model(replace(revised, start_model=source))
        return self.finish(modelling)

    def _draft(self, drafter: Drafter, path: Path | None) -> Decision[str]:
        """The drafter proposes only what it has examined, so the judge has nothing to add."""
        agent: Agent[Problem, str] = Agent(lambda problem, draft, budget: 1.0, s2=[drafter])
        decision = agent.solve(self._setup.problem, self._budget.left)
        self._events += decision.trace.events
        if isinstance(drafter.error, InputError):
            raise drafter.error
        if path is not None and decision.answer is not None:
            write_file(path, decision.answer)
            self._draft_path = path
        return decision

    def _chat(self, role: str, model: str | None, *, with_tool: bool = True) -> Chat:
        channel = self._setup.channels[role]
        tool = TOOL if with_tool else None
        return Chat(role, channel, model, self._setup.options, self._usage, self._transcript, tool)

    def _agent(self, setup: Setup, judge: ModelJudge) -> Agent[Problem, str]:
        options = setup.options

        def llm(role: str, model: str | None, rounds: int, is_last: bool) -> LlmSolver:
            return LlmSolver(
                name=role,
                chat=self._chat(role, model),
                judge=judge,
                rounds=rounds,
                start=setup.start_model,
                instruction=options.revise,
                withheld=setup.withheld_from(role),
                on_written=partial(setup.note_written, role),
                is_last=is_last,
                progress=options.progress,
            )

        revising = setup.start_model is not None
        agent: Agent[Problem, str] = Agent(
            judge,
            s1=[StoredModelSolver(setup.stored_model, setup.store, revising)],
            policy=Policy(order="given"),  # a stored model is always worth more than a request
            self_model=Experience(_situation, options.memory),
        )
        has_strong_llm = STRONG_LLM in setup.channels
        if FAST_LLM in setup.channels:
            agent.add(llm(FAST_LLM, options.fast_model, 1, is_last=not has_strong_llm), system=1)
        if has_strong_llm:
            agent.add(llm(STRONG_LLM, options.model, options.rounds, is_last=True), system=2)
        return agent

    def finish(self, modelling: _Modelling) -> Result:
        """Record the result, and store its model."""
        problem, test_index, agent, judge, decision = modelling
        test = problem.tests[test_index]
        result = self._unsolved(problem, decision, judge.error)
        result = replace(result, instance=test.instance, tested=not test.asked)
        if decision.answer is None:
            result = replace(result, feedback=_why_no_model(modelling))
        else:
            result = replace(
                _with_report(result, judge.reports[decision.answer], test_index),
                model=decision.answer,
                solver=decision.solver,
                system=decision.system,
            )
        self._transcript.write("result", **result.to_json())
        agent.learn(problem, decision)
        return result

    def _without_draft(
        self, decision: Decision[str], error: InputError | ToolError | None
    ) -> Result:
        result = self._unsolved(self._setup.problem, decision, error)
        result = replace(result, feedback=_last_attempt(decision) or "out of time")
        self._transcript.write("result", **result.to_json())
        return result

    def _unsolved(
        self, problem: Problem, decision: Decision[str], error: InputError | ToolError | None
    ) -> Result:
        """The result, without all that a model adds to it."""
        options = self._setup.options
        is_drafted = problem.draft is not None or self._setup.description_file is not None
        return Result(
            problem=problem.name,
            status=decision.status,
            model=None,
            instance=options.instance or {},
            solutions=None,
            tested=False,
            solver=None,
            system=None,
            seconds=self._budget.spent,
            tokens=self._usage.tokens,
            **asdict(self._usage),
            feedback="",
            error=str(error) if error else None,
            transcript=None if options.transcript is None else str(Path(options.transcript)),
            trace=Trace(self._events),
            find=problem.find,
            checked_against="drafted checker" if is_drafted else "tests",
            draft=None if self._draft_path is None else str(self._draft_path),
        )


def _situation(problem: Problem) -> Situation:
    """To the model of self, problems are similar only if they have the same description."""
    return Situation(f"csp:{description_digest(problem)}")


def _with_report(result: Result, report: Report, test_index: int) -> Result:
    """The result, with what its accepted model gave."""
    result = replace(result, warnings=[str(warning) for warning in report.warnings])
    if report.valid:
        run = report.runs[test_index]
        solutions = run.solutions
        if solutions and result.find == "one":
            solutions = solutions[:1]
        return replace(result, solutions=solutions, optimal=run.optimal, objective=run.objective)

    # The model exceeded a limit on the instance that the user asked for.
    status = Status.TIMEOUT if report.faults[0].kind == "timeout" else Status.FAILED
    feedback = f"The model passes all tests.\n{replace(report, warnings=[]).feedback}"
    if result.find == "all":
        feedback += "\nIf one solution is enough, pass --find one."
    elif status is Status.TIMEOUT:
        feedback += "\n--instance-limit gives the model more time."
    return replace(result, status=status, feedback=feedback)


def _disputed_model(
    modelling: _Modelling, withheld: str | None = None
) -> tuple[str, Report] | None:
    """If no model passed, the last one that ran and whose solutions the tests rejected.

    The model that is `withheld` from the LLMs does not count.
    """
    if modelling.decision.status is not Status.FAILED or modelling.judge.error:
        return None
    for source, report in reversed(modelling.judge.reports.items()):
        if source == withheld:
            continue
        if report.stage == "semantics" and report.faults[0].test is not None:
            return source, report
    return None


def _last_attempt(decision: Decision[str]) -> str:
    attempts = [each for each in decision.trace.attempts if each.outcome is not Outcome.DECLINED]
    return str(attempts[-1]) if attempts else ""


def _why_no_model(modelling: _Modelling) -> str:
    """How the last solver ended, and what was wrong with the last model."""
    lines = [_last_attempt(modelling.decision)]
    reports = list(modelling.judge.reports.values())
    if reports:
        lines.append(reports[-1].feedback)
    if modelling.problem.draft is not None and _disputed_model(modelling):
        lines.append("The model and the drafted checker disagree, and either may be wrong.")
    return "\n".join(filter(None, lines)) or "out of time"
