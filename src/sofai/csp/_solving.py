"""Puts the stored model and the LLMs under the agent, and runs it on one problem."""

from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sofai._llm.chat import Chat, Usage
from sofai._llm.conversation import Round, Tool
from sofai._options import PathLike, takes_options
from sofai._system.files import write_file
from sofai.core import (
    Agent,
    Budget,
    Choice,
    Decision,
    Experience,
    Outcome,
    Policy,
    Situation,
    Status,
    Trace,
)
from sofai.csp import _prompt as prompt
from sofai.csp._child import AS_WRITTEN, RANDOM_START
from sofai.csp._drafting.drafter import Drafter
from sofai.csp._drafting.file import free_path
from sofai.csp._escalation import Step, steps_after
from sofai.csp._judge import ModelJudge
from sofai.csp._libraries import CP_SAT
from sofai.csp._options import SolveOptions
from sofai.csp._problem import Problem
from sofai.csp._report import SHORT_WIDTH, Report, brief
from sofai.csp._result import Result
from sofai.csp._setup import DRAFTING_LLM, FAST_LLM, STRONG_LLM, Setup, set_up
from sofai.csp._solvers import LlmSolver, StoredModelSolver
from sofai.csp._store import description_digest
from sofai.csp._verification import Verifier
from sofai.errors import InputError, ToolError

_TRANSLATION_ADVICE = "CP-SAT may do better: --library cp-sat has an LLM translate the model"


@takes_options(SolveOptions)
def solve(problem: Problem | PathLike, **options: Any) -> Result:
    """Get a verified model from the memory or an LLM, and return it with its solutions.

    The agent tries the model stored in `memory`, then `fast_model` for one round, and then `model`
    for up to `rounds` rounds. The model that passes is run on `instance`, or else on the problem's
    first instance. If it is too slow there under every setting of its solver, `model` is asked for
    a faster one, and then for a translation to CP-SAT. A failure of the server or the sandbox is
    reported in `Result.error`.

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
    verifier = Verifier(chosen, setup.library, strict=True)
    draft_path = None
    if setup.description_file and (chosen.replay is None or chosen.draft is not None):
        draft_path = free_path(setup.description_file, chosen.draft)

    solving = _Solving(setup, verifier)
    if setup.description_file:
        return solving.from_description(draft_path)
    return solving.finish(solving.model(setup))


class _Modelling(NamedTuple):
    """One run of the agent that looks for a model."""

    setup: Setup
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
        problem, test_index = setup.problem.asking(setup.instance)
        if setup.stored_model is not None:
            self._transcript.write("recall", model=setup.stored_model)
        judge = ModelJudge(Verifier(setup.options, setup.library, strict=True), self._transcript)
        if setup.stored_model is not None and setup.stored_setting is not None:
            self._transcript.write("setting", name=setup.stored_setting)
            judge.favourites[setup.stored_model] = setup.stored_setting
        agent = self._agent(setup, judge)
        decision = self._decide(agent, judge, problem, self._budget.left)
        return _Modelling(setup, problem, test_index, agent, judge, decision)

    def _decide(
        self, agent: Agent[Problem, str], judge: ModelJudge, problem: Problem, seconds: float
    ) -> Decision[str]:
        decision = agent.solve(problem, seconds)
        self._events += decision.trace.events
        if isinstance(judge.error, InputError):
            raise judge.error
        for run in judge.reports[decision.answer].runs if decision.answer else ():
            if len(run.tries) > 1:
                tries = "; ".join(map(str, run.tries))
                self._events += (Choice(2, f"ran the model under several settings: {tries}"),)
        return decision

    def _faster(self, slow: _Modelling) -> _Modelling:
        """If the verified model is too slow on the asked instance, try for one that is not."""
        if slow.decision.answer is None:
            return slow
        report = slow.judge.reports[slow.decision.answer]
        steps = steps_after(report, slow.setup)
        for number, step in enumerate(steps):
            if not self._budget.left:
                break
            slow.setup.options.progress(f"{step.role}: the model is right, but {report.faults[0]}")
            faster = self._ask_for_faster(slow, step, self._budget.left / (len(steps) - number))
            if faster.decision.answer is not None:
                slow.agent.learn(slow.problem, slow.decision)  # It stays among the earlier models.
                return faster
            slow.judge.error = faster.judge.error
            if slow.judge.error:
                break
        return slow

    def _ask_for_faster(self, slow: _Modelling, step: Step, seconds: float) -> _Modelling:
        setup, source = slow.setup, str(slow.decision.answer)
        verifier = Verifier(setup.options, step.library, strict=True)
        judge = ModelJudge(verifier, self._transcript, needs_answer=True)
        report = slow.judge.reports[source]
        if step.library is setup.library:
            judge.reports[source] = report  # If it comes back, it need not run again.
        request = prompt.too_slow(report, setup.library, step.library)
        if source == setup.withheld_from(step.role):
            opening = Round(None, request, prompt.NOT_SHOWN)
        else:
            opening = Round(source, request)
        llm = self._llm(setup, judge, step.role, step.rounds, is_last=True)
        agent: Agent[Problem, str] = Agent(judge, s2=[replace(llm, start=None, opening=opening)])
        decision = self._decide(agent, judge, slow.problem, seconds)
        return slow._replace(judge=judge, decision=decision)

    def from_description(self, path: Path | None) -> Result:
        """Have tests drafted, and then a model written.

        If no model agrees with the draft, the draft may be what is wrong. Its author is shown the
        disagreement once, and a changed draft is held against the model again.
        """
        setup = self._setup
        chat = self._chat(DRAFTING_LLM, setup.options.model, tool=None)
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

    def _chat(self, role: str, model: str | None, tool: Tool | None) -> Chat:
        channel = self._setup.channels[role]
        return Chat(role, channel, model, self._setup.options, self._usage, self._transcript, tool)

    def _llm(
        self, setup: Setup, judge: ModelJudge, role: str, rounds: int, is_last: bool
    ) -> LlmSolver:
        options = setup.options
        model = options.fast_model if role == FAST_LLM else options.model
        withheld = setup.withheld_from(role)
        start = setup.start_model
        if start is None and setup.has_foreign_model and withheld is None:
            start = setup.stored_model  # The judge asks for its translation.
        return LlmSolver(
            name=role,
            chat=self._chat(role, model, prompt.tool(judge.verifier.library)),
            judge=judge,
            rounds=rounds,
            start=start,
            instruction=options.revise,
            withheld=withheld,
            on_written=partial(setup.note_written, role),
            is_last=is_last,
            progress=options.progress,
        )

    def _agent(self, setup: Setup, judge: ModelJudge) -> Agent[Problem, str]:
        options = setup.options
        revising = setup.start_model is not None
        agent: Agent[Problem, str] = Agent(
            judge,
            s1=[StoredModelSolver(setup.stored_model, setup.store, revising)],
            policy=Policy(order="given"),  # a stored model is always worth more than a request
            self_model=Experience(_situation, options.memory),
        )
        has_strong_llm = STRONG_LLM in setup.channels
        if FAST_LLM in setup.channels:
            agent.add(self._llm(setup, judge, FAST_LLM, 1, is_last=not has_strong_llm), system=1)
        if has_strong_llm:
            agent.add(self._llm(setup, judge, STRONG_LLM, options.rounds, is_last=True), system=2)
        return agent

    def finish(self, modelling: _Modelling) -> Result:
        """Get a faster model if need be, record the result, and store its model."""
        modelling = self._faster(modelling)
        setup, problem, test_index, agent, judge, decision = modelling
        test = problem.tests[test_index]
        result = self._unsolved(problem, decision, judge.error)
        result = replace(result, instance=test.instance, tested=not test.asked)
        if decision.answer is None:
            result = replace(result, feedback=_why_no_model(modelling))
        else:
            result = self._with_model(result, modelling, decision.answer)
        self._transcript.write("result", **result.to_json())
        agent.learn(problem, decision)
        if setup.store and result.model and result.setting:
            known = setup.store.setting_of(result.model)
            # A random start that only gave an optimisation its first solution has won nothing.
            is_start = result.setting == RANDOM_START and result.optimal is False
            if (known or result.setting != AS_WRITTEN) and not is_start:
                setup.store.note_setting(result.model, result.setting)
        return result

    def _with_model(self, result: Result, modelling: _Modelling, source: str) -> Result:
        """The result, with its accepted model and what that gave."""
        setup, problem, test_index, _, judge, decision = modelling
        report = judge.reports[source]
        result = replace(
            result,
            model=source,
            solver=decision.solver,
            system=decision.system,
            library=report.library,
            warnings=[str(warning) for warning in report.warnings],
        )
        may_translate = report.library != CP_SAT.name and setup.options.library is None
        if not report.valid:
            return _with_exceeded_limit(result, report, may_translate)

        run = report.runs[test_index]
        if run.optimal is False and run.setting and may_translate:
            result.warnings.append(_TRANSLATION_ADVICE)
        conflict = judge.verifier.find_conflict(problem, source, run, self._budget)
        return replace(
            result,
            status=result.status if run.solutions else Status.UNSOLVABLE,
            solutions=problem.as_many_as_asked(run.solutions),
            optimal=run.optimal,
            objective=run.objective,
            setting=run.setting,
            conflict=conflict,
            seconds=self._budget.spent,
        )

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
            instance=self._setup.instance or {},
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


def _with_exceeded_limit(result: Result, report: Report, may_translate: bool) -> Result:
    """The result of a model that exceeded a limit on the instance that the user asked for."""
    status = Status.TIMEOUT if report.faults[0].kind == "timeout" else Status.FAILED
    instance = brief(result.instance, SHORT_WIDTH)
    feedback = f"The model passes all tests.\nOn the instance {instance}:\n- {report.faults[0]}"
    settings = {each.setting for each in report.runs[-1].tries}
    if len(settings) > 1:
        feedback += f"\nNone of {len(settings)} settings of the solver did better."
    if result.find == "all":
        feedback += "\nIf one solution is enough, pass --find one."
    elif status is Status.TIMEOUT:
        feedback += "\n--instance-limit gives the model more time."
        if may_translate:
            feedback += f" {_TRANSLATION_ADVICE}."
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
