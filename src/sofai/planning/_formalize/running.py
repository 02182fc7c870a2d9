"""One run: tests are found or drafted, and an agent then looks for PDDL that passes them."""

import os
from dataclasses import replace
from typing import Any

from sofai._llm.chat import Chat, Usage
from sofai._llm.text import printable
from sofai._options import takes_options
from sofai.core import (
    Agent,
    Attempt,
    Budget,
    Choice,
    Decision,
    Judgement,
    Outcome,
    Policy,
    Solver,
    Status,
    Trace,
)
from sofai.core.solver import A, Judge
from sofai.errors import InputError, ToolError
from sofai.planning._formalize import prompts
from sofai.planning._formalize.draft import Draft
from sofai.planning._formalize.files import OutputFolder
from sofai.planning._formalize.judge import DraftJudge, Report
from sofai.planning._formalize.options import FormalizeOptions
from sofai.planning._formalize.plan_tests import NotAPlan, PlanTests, drafted_tests
from sofai.planning._formalize.result import DRAFTED_TESTS, USERS_TESTS, Formalization
from sofai.planning._formalize.setup import (
    DRAFTING_LLM,
    FAST_LLM,
    STORED_DOMAIN,
    STRONG_LLM,
    Setup,
    set_up,
)
from sofai.planning._formalize.solvers import (
    Author,
    Brief,
    ReadyDraft,
    drafting_brief,
    modelling_brief,
)
from sofai.planning._formalize.store import Entry
from sofai.planning._formalize.telling import sentences_of
from sofai.planning._formalize.trees import arities_of

_STORED = "stored"
_EARLIER = "earlier"  # the best draft so far, when the tests have been mended


@takes_options(FormalizeOptions)
def formalize(description: str | os.PathLike[str], **options: Any) -> Formalization:
    """Have a description written as PDDL that passes tests, plan, and tell the plan in its words.

    The agent tries what `memory` holds, then `fast_model` for one round, and then `model` for up to
    `rounds` rounds. A failure of the server is reported in `Formalization.error`.

    Args:
        description: The text itself, or the `Path` of its file.
        **options: The options of `sofai formalize`, as in `base_url=url` for `--base-url`. `valid`
            and `invalid` are lists of plans, and a plan is a text, a list of steps or a `Path`.
            Files are saved only with `out`. `api_key` takes the place of `OPENAI_API_KEY`, and
            `progress` is a function that gets a line of text after each round.

    Raises:
        InputError: The description, an option, a test, the memory or the transcript is wrong.
    """
    setup = set_up(description, options)
    out, domain = setup.options.out, setup.options.domain
    return _Run(setup, None if out is None else OutputFolder(out, domain)).result()


class _Run:
    """All its agents share the time, the tokens and the transcript."""

    def __init__(self, setup: Setup, folder: OutputFolder | None) -> None:
        self._setup = setup
        self._options = setup.options
        self._folder = folder
        self._transcript = setup.start_transcript()
        self._usage = Usage()
        self._budget = Budget(setup.options.time_limit)
        self._events: list[Attempt[Any] | Choice] = []
        self._status = Status.FAILED  # of the latest agent
        self._error: ToolError | None = None
        self._authors: dict[Draft, tuple[str, int]] = {}
        self._remarks: list[str] = []
        self._drafter: Author[str] | None = None
        self._drafted = ""  # its latest reply that could be used

    def result(self) -> Formalization:
        stored = self._setup.stored
        tests = self._setup.tests or (stored.tests if stored else self._draft_tests())
        if tests is None:
            return self._finish(None, None)
        judge = DraftJudge(tests, self._options.plan_limit, self._options.seed, self._note_report)
        judge.given_domains = set(filter(None, (self._setup.domain, self._setup.stored_domain)))
        judge.stored = stored.draft if stored else None
        self._decide(judge, self._fast_solvers(tests), self._slow_solvers(tests))
        best = judge.best
        if best and (mended := self._mended_tests(tests, best)):
            judge.tests, judge.reports = mended, []
            judge.is_impossibility_confirmed = True
            self._decide(judge, [ReadyDraft(_EARLIER, best.draft)], self._slow_solvers(mended))
        return self._finish(judge.tests, judge.best)

    def _draft_tests(self) -> PlanTests | None:
        setup = self._setup
        domain = setup.domain or setup.stored_domain
        brief = drafting_brief(setup.description, domain, is_binding=setup.domain is not None)
        self._drafter = self._author(DRAFTING_LLM, brief, self._options.rounds)
        return self._ask_drafter(self._drafter, least_invalid=1)

    def _mended_tests(self, tests: PlanTests, best: Report) -> PlanTests | None:
        """Drafted tests may be what is wrong, so their author is shown the disagreement once."""
        if self._drafter is None or self._error:
            return None
        if tests.impossible and best.plan is not None and not best.faults:
            disagreement = prompts.plan_against_impossibility(best.plan)
        elif best.failed_tests and self._status is Status.FAILED:
            disagreement = prompts.disagreement(best.failed_tests)
        else:
            return None
        self._drafter.hear(self._drafted, printable(disagreement))
        mended = self._ask_drafter(self._drafter, len(tests.invalid), bool(tests.valid))
        if mended == tests and best.failed_tests:
            return None  # The drafts have had their rounds against these tests.
        if mended not in (None, tests):
            self._remarks.append("The drafted tests were mended once, after a draft had disagreed.")
        return mended

    def _ask_drafter(
        self, drafter: Author[str], least_invalid: int, needs_valid: bool = False
    ) -> PlanTests | None:
        arities = None if self._setup.domain is None else arities_of(self._setup.domain)

        def judge(description: str, reply: str, budget: Budget) -> Judgement[str]:
            try:
                tests = drafted_tests(reply, arities)
                if len(tests.invalid) < least_invalid or (needs_valid and not tests.valid):
                    raise NotAPlan("a test was dropped: put a right one in its place")
            except NotAPlan as fault:
                self._show(f"tests: {fault}")
                return Judgement(reply, 0.0, printable(prompts.findings([str(fault)], [])))
            self._show(f"tests: {len(tests.valid)} valid and {len(tests.invalid)} invalid plans")
            return Judgement(reply, 1.0)

        answer = self._decide(judge, [], [drafter]).answer
        if answer is None:
            return None
        self._drafted = answer
        return drafted_tests(answer, arities)

    def _fast_solvers(self, tests: PlanTests) -> list[Solver[str, Draft]]:
        setup = self._setup
        solvers: list[Solver[str, Draft]] = []
        if setup.stored is not None:
            solvers.append(ReadyDraft(_STORED, setup.stored.draft))
        if (
            setup.stored_domain is not None
            and tests.misfit(arities_of(setup.stored_domain)) is None
        ):
            solvers += self._modeller(STORED_DOMAIN, tests, setup.stored_domain, rounds=1)
        return solvers + self._modeller(FAST_LLM, tests, setup.domain, rounds=1)

    def _slow_solvers(self, tests: PlanTests) -> list[Solver[str, Draft]]:
        return self._modeller(STRONG_LLM, tests, self._setup.domain, self._options.rounds)

    def _modeller(
        self, role: str, tests: PlanTests, domain: str | None, rounds: int
    ) -> list[Solver[str, Draft]]:
        """The LLM in this role, if there is one and it may be told of these tests."""
        setup = self._setup
        withheld = None if setup.may_send_recalled else setup.stored
        if role not in setup.channels or (withheld and tests is withheld.tests):
            return []
        brief = modelling_brief(setup.description, tests, domain)
        return [self._author(role, brief, rounds, withheld.draft if withheld else None)]

    def _author(
        self, role: str, brief: Brief[A], rounds: int, withheld: A | None = None
    ) -> Author[A]:
        options, channels = self._options, self._setup.channels
        is_fast = role in (FAST_LLM, STORED_DOMAIN) or STRONG_LLM not in channels
        model = options.fast_model if is_fast and FAST_LLM in channels else options.model
        chat = Chat(role, channels[role], model, options, self._usage, self._transcript)
        return Author(role, chat, brief, rounds, withheld)

    def _decide(
        self, judge: Judge[str, A], s1: list[Solver[str, A]], s2: list[Solver[str, A]]
    ) -> Decision[A]:
        """Run an agent. Only a failure of its last solver's server is a failure of the run."""
        agent = Agent(judge, s1=s1, s2=s2, policy=Policy(order="given"))
        decision = agent.solve(self._setup.description, self._budget.left)
        self._status = decision.status
        for event in decision.trace:
            if isinstance(event, Attempt):
                if isinstance(event.answer, Draft):
                    self._authors.setdefault(event.answer, (event.solver, event.system))
                event = replace(event, answer=None, note=_first_fault(event.note))
            self._events.append(event)
        *others, last = [*s1, *s2]
        for solver in others:
            if isinstance(solver, Author) and solver.error:
                self._show(f"{solver.name}: {solver.error}")
        error = last.error if isinstance(last, Author) else None
        if isinstance(error, InputError):
            raise error
        self._error = error
        return decision

    def _note_report(self, report: Report) -> None:
        faults = [fault.text for fault in report.faults]
        doubts = [doubt.text for doubt in report.doubts]
        self._transcript.write("verdict", faults=faults, doubts=doubts, quality=report.quality)
        outcome = "accepted" if report.quality == 1 else _first_fault([*faults, *doubts][0])
        self._show(f"draft: {outcome}")

    def _show(self, line: str) -> None:
        if self._options.progress is not None:
            self._options.progress(printable(line))

    def _finish(self, tests: PlanTests | None, best: Report | None) -> Formalization:
        result = Formalization(
            status=Status.TIMEOUT if self._status is Status.TIMEOUT else Status.FAILED,
            checked_against=DRAFTED_TESTS if tests is None or tests.are_drafted else USERS_TESTS,
            valid=[test.text for test in tests.valid] if tests else [],
            invalid=[test.text for test in tests.invalid] if tests else [],
            feedback=self._why_it_ended(),
            seconds=self._budget.spent,
            rounds=self._usage.rounds,
            tokens=self._usage.tokens,
            trace=Trace(tuple(self._events)),
        )
        if tests is not None and best is not None:
            result = _with_draft(result, best, tests, self._remarks)
        if result.status is Status.SOLVED and best is not None:
            solver, system = self._authors[best.draft]
            result = replace(result, solver=solver, system=system)
        elif self._error:
            result = replace(result, error=str(self._error))
        if self._folder is not None and tests is not None:
            result = self._folder.save(result)
        self._transcript.write("result", **result.to_json())
        # A later run would not know what the plan must do without, or that it is disputed.
        if result.solver and tests and best and not (best.avoids_additions or tests.impossible):
            self._setup.remember(Entry(self._setup.description, best.draft, tests), result.solver)
        return result

    def _why_it_ended(self) -> str:
        """How the last solver ended, or why it got no further round."""
        for event in reversed(self._events):
            if isinstance(event, Choice) and "no more feedback" in event.reason:
                return f"The agent {event.reason}."
            if isinstance(event, Attempt) and event.outcome is not Outcome.PROPOSED:
                return str(event)
        return "The time ran out." if self._status is Status.TIMEOUT else ""


def _with_draft(
    result: Formalization, best: Report, tests: PlanTests, remarks: list[str]
) -> Formalization:
    """A draft that has only doubts against it is accepted, even if no round was left for them."""
    result = replace(result, domain=best.draft.domain, problem=best.draft.problem)
    planning, faults = best.planning, [fault.text for fault in best.faults]
    if planning is None or planning.plan is None or faults:
        if best.is_only_unsolvable:
            doubt = "Either the description is impossible, or the PDDL misstates it."
            if not tests.are_drafted:
                doubt += " If you know a plan, give it as --valid."
            return replace(result, status=Status.UNSOLVABLE, feedback=f"{faults[0]}\n{doubt}")
        findings = prompts.findings(faults, [doubt.text for doubt in best.doubts])
        lines = [result.feedback, "Against the best draft:", findings]
        if tests.are_drafted and best.failed_tests:
            lines.append("The draft and the drafted tests disagree, and either may be wrong.")
        return replace(result, feedback="\n".join(filter(None, lines)))

    gaps = []
    if len(tests.invalid) == len(best.idle_tests):
        gaps.append("No test shows that the PDDL forbids anything: give --invalid.")
    if not tests.valid and not tests.are_drafted:
        gaps.append("No test shows that the PDDL allows a right plan: give --valid.")
    may_lack_its_goal = not planning.plan and not tests.valid
    return replace(
        result,
        status=Status.SOLVED,
        verified=not (tests.are_drafted or best.idle_tests or may_lack_its_goal),
        plan=planning.plan,
        sentences=sentences_of(planning.plan, best.draft),
        cost=planning.cost,
        optimal=planning.optimal,
        warnings=[*best.warnings, *remarks, *gaps],
        feedback="",
    )


def _first_fault(feedback: str) -> str:
    return feedback.removeprefix("- ").partition("\n")[0]
