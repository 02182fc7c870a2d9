"""The solvers that the agent is given: the stored model, and LLMs that write one."""

import ast
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sofai._llm.chat import Chat
from sofai._llm.conversation import AnswerFormat, Conversation, Round
from sofai._llm.feedback import ask_until_accepted
from sofai.core import Budget, Context, Decision, GaveUp, Proposal
from sofai.core.feedback import Rounds
from sofai.csp import _prompt as prompt
from sofai.csp._extraction import extract_model
from sofai.csp._judge import ModelJudge, is_acceptable
from sofai.csp._libraries.interface import Library
from sofai.csp._problem import Problem
from sofai.csp._store import ModelStore
from sofai.errors import InputError, ToolError


@dataclass(slots=True)
class StoredModelSolver:
    """S1: proposes the model that was last verified for this description, and stores a new one."""

    source: str | None
    store: ModelStore | None
    revising: bool
    name: str = "stored"

    def objection(self, problem: Problem) -> str | None:
        if self.revising:
            return "the model is to be revised"
        if self.source is None:
            return "no model is stored for this problem"
        return None

    def solve(self, problem: Problem, context: Context[str]) -> Proposal[str]:
        assert self.source is not None
        return Proposal(self.source)

    def learn(self, problem: Problem, decision: Decision[str]) -> None:
        if self.store and decision.answer and decision.answer != self.source:
            self.store.add(decision.answer)


def without_layout(source: str) -> str:
    """The same text for models that differ only in comments and layout."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source


def _models_as_answers(library: Library, problem: Problem) -> AnswerFormat:
    return AnswerFormat(
        system_prompt=partial(prompt.system_prompt, library, prompt.find_in_tests(problem)),
        extract=extract_model,
        quote=prompt.fenced,
        canonical=without_layout,
        no_answer_feedback=prompt.NO_CODE,
        cut_off_feedback=prompt.CUT_OFF,
    )


@dataclass(slots=True, kw_only=True)
class LlmSolver:
    """An LLM that writes a model and repairs it. As S1 it has one round, and as S2 several."""

    name: str
    chat: Chat
    judge: ModelJudge
    rounds: int
    start: str | None  # The model to repair, or to revise by the instruction.
    instruction: str | None
    withheld: str | None  # A stored model that must not reach its server, even as a hint.
    on_written: Callable[[str], None]  # It is given the model that is accepted.
    is_last: bool  # No solver comes after it, so a failure of its server is the run's.
    progress: Callable[[str], None]
    # What the conversation opens with in place of any hint: a model that is too slow, and why.
    opening: Round | None = None

    def objection(self, problem: Problem) -> str | None:
        return "the models cannot be tested" if self.judge.error else None

    def solve(self, problem: Problem, context: Context[str]) -> Proposal[str]:
        try:
            return self._write_model(problem, context)
        except (InputError, ToolError) as error:
            if self.is_last:
                self.judge.error = error
            else:
                self.progress(f"{self.name}: {error}")
            raise

    def _write_model(self, problem: Problem, context: Context[str]) -> Proposal[str]:
        feedback_on = partial(self._feedback, problem, context.budget)
        conversation = Conversation(
            _models_as_answers(self.judge.verifier.library, problem),
            prompt.task(problem, self.instruction),
        )
        passed = "verified" if problem.draft is None else "accepted by the drafted checker"
        draft = None if context.hint == self.withheld else context.hint
        if self.opening:
            conversation.rounds.append(self.opening)
        elif self.instruction:
            conversation.rounds.append(Round(self.start, prompt.revision(self.instruction)))
        elif not draft:
            draft = self.start
        if draft:
            feedback = feedback_on(draft)
            if feedback is None:
                return Proposal(draft, note="the given model passes as it is")
            conversation.rounds.append(Round(draft, feedback))

        accepted = ask_until_accepted(
            self.chat,
            conversation,
            feedback_on,
            Rounds(self.rounds),
            context.budget,
            self._report_round,
        )
        if accepted is not None:
            self.on_written(accepted.answer)
            self.progress(f"{self.name}, round {accepted.round_number}: {passed}")
            return Proposal(accepted.answer, note=f"{passed} in round {accepted.round_number}")

        last = conversation.rounds[-1]
        if self.rounds == 1 and last.answer and last.feedback != prompt.UNCHANGED:
            return Proposal(last.answer)  # The judge rejects it, and S2 gets it as its hint.
        plural = "s" if self.rounds > 1 else ""
        raise GaveUp(f"no model was {passed} in {self.rounds} round{plural}")

    def _feedback(self, problem: Problem, budget: Budget, source: str) -> str | None:
        """What the LLM is told of a model, or None if that is accepted."""
        if self.instruction and source.strip() == str(self.start).strip():
            return prompt.UNCHANGED
        report = self.judge.report(problem, source, budget)
        library = self.judge.verifier.library
        if self.judge.accepts(problem, report):
            return None
        if is_acceptable(problem, report):
            return prompt.too_slow(report, library, library)
        return prompt.feedback(library, problem, report)

    def _report_round(self, number: int, failed: Round) -> None:
        self.progress(f"{self.name}, round {number}: {failed.faults[0]}")
