"""The solvers that the agents are given. Each reads the judge's notes, and so gets its rounds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from sofai._llm.chat import Chat
from sofai._llm.conversation import Answer, AnswerFormat, Conversation, Round
from sofai._llm.feedback import ask_until_accepted
from sofai._llm.reply import Reply
from sofai.core import Context, GaveUp, Proposal
from sofai.core.feedback import Rounds
from sofai.core.solver import A
from sofai.errors import InputError, ToolError
from sofai.planning._formalize import prompts
from sofai.planning._formalize.draft import Draft, blocks_in, fenced, files_in
from sofai.planning._formalize.plan_tests import PlanTests


@dataclass(slots=True)
class ReadyDraft:
    """S1: offers a draft that is at hand, from the memory or from earlier in the run."""

    name: str
    draft: Draft

    def solve(self, description: str, context: Context[Draft]) -> Proposal[Draft]:
        return Proposal(self.draft)


@dataclass(frozen=True, slots=True, kw_only=True)
class Brief(Generic[A]):
    """What an LLM is to write."""

    instructions: str
    task: str
    read: Callable[[str, A | None], A | None]  # It is given a reply, and the answer before it.
    show: Callable[[A], str]
    no_answer: str
    repair: str


class Author(Generic[A]):
    """An LLM in one conversation. A turn of it ends with the first reply that holds an answer.

    It is never shown the answer that is `withheld`.
    """

    def __init__(
        self, name: str, chat: Chat, brief: Brief[A], rounds: int, withheld: A | None = None
    ) -> None:
        self.name = name
        self.rounds = rounds
        self.replies = 0
        # The agent goes on past an exception, so one that the user must hear of is kept here.
        self.error: InputError | ToolError | None = None
        self._chat = chat
        self._brief = brief
        self._withheld = withheld
        self._latest: A | None = None
        self._own_reply: Reply | None = None  # that of the latest answer, until it is judged
        answers = AnswerFormat(
            system_prompt=lambda has_tool: brief.instructions,
            extract=self._extract,
            quote=str,
            canonical=str,
            no_answer_feedback=brief.no_answer,
            cut_off_feedback=prompts.CUT_OFF,
        )
        self._conversation = Conversation(answers, brief.task)

    def solve(self, description: str, context: Context[A]) -> Proposal[A]:
        for answer, note in context.feedback[context.state.get("heard", 0) :]:
            if answer != self._withheld:
                self.hear(answer, f"{note}\n{self._brief.repair}")
        context.state["heard"] = len(context.feedback)
        rounds = Rounds(self.rounds - self.replies)
        try:
            accepted = ask_until_accepted(
                self._chat,
                self._conversation,
                lambda text: None,
                rounds,
                context.budget,
                lambda number, failed: None,
            )
        except (InputError, ToolError) as error:
            self.error = error
            raise
        finally:
            self.replies += rounds.done
        if accepted is None:
            raise GaveUp("no round is left, and the last reply held no whole answer")
        self.replies += 1
        self._own_reply = accepted.reply
        self._latest = self._brief.read(accepted.answer, self._latest)
        assert self._latest is not None
        return Proposal(self._latest)

    def hear(self, answer: A, feedback: str) -> None:
        """Add a rejected answer to the conversation, be it its own or another solver's."""
        reply, self._own_reply = self._own_reply, None
        self._conversation.rounds.append(Round(self._brief.show(answer), feedback, reply=reply))
        self._latest = answer

    def _extract(self, reply: Reply) -> Answer | None:
        return None if self._brief.read(reply.text, self._latest) is None else Answer(reply.text)


def modelling_brief(description: str, tests: PlanTests, domain: str | None) -> Brief[Draft]:
    """With a `domain`, only the problem is written."""

    def read(reply: str, earlier: Draft | None) -> Draft | None:
        files = files_in(reply)
        if domain is not None:
            return Draft(domain, files["problem"]) if "problem" in files else None
        if files and earlier is not None:  # A repair may leave one file as it is.
            return earlier._replace(**files)
        return Draft(**files) if len(files) == len(Draft._fields) else None

    def show(draft: Draft) -> str:
        return "\n".join(map(fenced, draft if domain is None else [draft.problem]))

    return Brief(
        instructions=prompts.MODELLING if domain is None else prompts.PROBLEM_WRITING,
        task=prompts.modelling_task(description, tests, domain),
        read=read,
        show=show,
        no_answer=prompts.NO_PDDL,
        repair=prompts.repair(tests),
    )


def drafting_brief(description: str, domain: str | None, is_binding: bool) -> Brief[str]:
    def read(reply: str, earlier: str | None) -> str | None:
        return "\n".join(fenced(text, label) for label, text in blocks_in(reply)) or None

    return Brief(
        instructions=prompts.TEST_DRAFTING,
        task=prompts.drafting_task(description, domain, is_binding),
        read=read,
        show=str,
        no_answer=prompts.NO_TESTS,
        repair=prompts.REPAIR_TESTS,
    )
