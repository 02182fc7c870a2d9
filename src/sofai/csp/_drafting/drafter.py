"""The solver that has an LLM draft a problem file, in a conversation of its own."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from sofai._llm.chat import Chat
from sofai._llm.conversation import AnswerFormat, Conversation, Round
from sofai._llm.feedback import ask_until_accepted
from sofai._llm.text import printable
from sofai.core import Budget, Context, GaveUp, Proposal
from sofai.core.feedback import Rounds
from sofai.csp._drafting import prompt
from sofai.csp._drafting.file import code_for_file, problem_text
from sofai.csp._drafting.survey import BadDraft, survey
from sofai.csp._expectations import as_instance
from sofai.csp._extraction import extract_code
from sofai.csp._options import SolveOptions
from sofai.csp._problem import Problem
from sofai.csp._problem_file import read_problem_text
from sofai.csp._prompt import CUT_OFF, fenced
from sofai.csp._report import Report
from sofai.csp._setup import DRAFTING_LLM
from sofai.csp._solvers import without_layout
from sofai.csp._verification import Verifier
from sofai.errors import InputError, ToolError

_CHECKERS_AS_ANSWERS = AnswerFormat(
    system_prompt=prompt.system_prompt,
    extract=partial(extract_code, entry_point=re.compile(r"^def check\b", re.MULTILINE)),
    quote=fenced,
    canonical=without_layout,
    no_answer_feedback=prompt.NO_CODE,
    cut_off_feedback=CUT_OFF,
)


class Drafter:
    """Turns a `Problem` that has only a description into one with drafted tests."""

    name = DRAFTING_LLM

    def __init__(
        self, described: Problem, chat: Chat, verifier: Verifier, options: SolveOptions
    ) -> None:
        # The agent goes on past an exception, so one that the user must hear of is kept here.
        self.error: InputError | ToolError | None = None
        self.drafted = described
        self._described = described
        self._chat = chat
        self._verifier = verifier
        self._rounds = options.rounds
        self._find = options.find
        self._progress: Callable[[str], None] = options.progress
        self._instance = None
        if options.instance is not None:
            self._instance = as_instance(options.instance, "the instance")
        task = prompt.task(described.description, self._instance, self._find)
        self._conversation = Conversation(_CHECKERS_AS_ANSWERS, task)
        self._problems: dict[str, Problem] = {}  # What each usable draft gives.
        self._weak_draft: str | None = None
        self._accepted: str | None = None

    def disagree(self, report: Report) -> None:
        """Have the next `solve` reconsider the draft, given the faults that it finds in a model."""
        self._conversation.rounds.append(Round(self._accepted, prompt.disagreement(report)))

    def solve(self, problem: Problem, context: Context[str]) -> Proposal[str]:
        """Propose the text of a problem file, and keep its problem as `drafted`."""
        try:
            self._accepted = self._draft(context.budget)
        except (InputError, ToolError) as error:
            self.error = error
            raise
        self.drafted = self._problems[self._accepted]
        return Proposal(str(self.drafted.draft))

    def _draft(self, budget: Budget) -> str:
        feedback_on = partial(self._feedback, budget)
        try:
            accepted = ask_until_accepted(
                self._chat,
                self._conversation,
                feedback_on,
                Rounds(self._rounds),
                budget,
                self._report,
            )
            if accepted is None:
                raise GaveUp("no usable checker was drafted before the rounds ran out")
        except GaveUp:
            if self._weak_draft is None or self._accepted is not None:
                raise
            return self._weak_draft
        self._progress(f"{self.name}, round {accepted.round_number}: drafted")
        return accepted.answer

    def _feedback(self, budget: Budget, source: str) -> str | None:
        """A weak draft is sent back once. Some problems allow no better one."""
        if source in self._problems:
            return None
        try:
            self._problems[source], weakness = self._examine(source, budget)
        except BadDraft as fault:
            return f"- {printable(' '.join(str(fault).split()))}"
        if weakness and self._weak_draft is None:
            self._weak_draft = source
            return f"- {weakness}"
        return None

    def _examine(self, source: str, budget: Budget) -> tuple[Problem, str | None]:
        """The problem that a draft gives, and why it is weak if it is."""
        code = code_for_file(source)
        with self._verifier.checker(source, budget) as checker:
            found = survey(checker, self._instance, self._find)
        described = self._described
        is_users_instance = self._instance is not None
        text = problem_text(described.description, code, found, is_users_instance=is_users_instance)
        try:
            contents = read_problem_text(text, Path("the draft"), found.find)
            problem = replace(described, **contents)
            problem.asking(self._instance)
        except InputError as error:
            raise BadDraft(f"the small instances do not fit the main one: {error}") from error
        return problem, found.weakness

    def _report(self, number: int, failed: Round) -> None:
        self._progress(f"{self.name}, round {number}: {failed.faults[0]}")
