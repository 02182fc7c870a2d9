"""An LLM that writes a plan, reads the validator's verdict, and tries again while that helps."""

from sofai._llm.conversation import Answer, AnswerFormat, Conversation, Round
from sofai._llm.feedback import ask_until_accepted
from sofai._llm.reply import Reply
from sofai._llm.text import printable
from sofai.core import Budget, Context, Declined, GaveUp, OutOfTime, Proposal
from sofai.core.feedback import Rounds
from sofai.errors import InputError, ToolError
from sofai.pddl import Task
from sofai.pddl._internal import check_plan, planning_form
from sofai.planning.llm import _prompt as prompt
from sofai.planning.llm._client import Client, Run

# An LLM knows nothing of how near its plan is to the cheapest, so the agent may look for a better.
_CONFIDENCE = 0.5

# The task and its examples may fill about half of the context, at three characters a token. The
# rest is for replies and feedback.
_PROMPT_CHARACTERS_PER_TOKEN = 1.5


class LlmPlanner:
    """The solver `llm:MODEL`, as S1 or S2.

    If no plan of the LLM's is valid, it proposes the one that got furthest, for the next solver to
    complete.
    """

    def __init__(self, name: str, system: int, client: Client) -> None:
        self.name = name
        self.seed = client.options.seed
        self.llm_client = client
        self._model = name.removeprefix("llm:")
        self._system = system
        if not self._model.strip():
            raise InputError("name the model after the colon, as in llm:qwen3:8b")
        client.connect(system)

    def solve(self, task: Task, context: Context[list[str]]) -> Proposal[list[str]]:
        run = self.llm_client.run_of(task)
        critic = _Critic(task, context.budget)
        rounds_before = run.usage.rounds
        tokens_before = run.usage.tokens
        out_of_time = False
        try:
            ending = self._converse(task, context, run, critic)
        except (GaveUp, OutOfTime, ToolError) as error:
            if isinstance(error, ToolError):  # another solver's plan must not hide this
                run.warnings.append(f"{self.name}: {error}")
            if not critic.best:
                raise
            out_of_time = isinstance(error, OutOfTime)
            ending = str(error)
        finally:
            rounds = run.usage.rounds - rounds_before
            run.rounds[self.name] += rounds

        plural = "" if rounds == 1 else "s"
        spent = f"{rounds} round{plural} and {run.usage.tokens - tokens_before} tokens"
        note = f"{spent}, {ending}" if ending else spent
        if not critic.best:
            raise GaveUp(f"it wrote no plan in {spent}")
        return Proposal(critic.best, _CONFIDENCE, note, unfinished=out_of_time)

    def _converse(
        self, task: Task, context: Context[list[str]], run: Run, critic: "_Critic"
    ) -> str | None:
        """Ask for plans, which `critic` keeps. Unless one reaches the goal, say why it ended."""
        client = self.llm_client
        answers = _plans_as_answers(planning_form(task, context.budget.left))
        conversation = Conversation(answers, self._task_text(task))
        if context.hint:
            hint = "\n".join(context.hint)
            fault = _Critic(task, context.budget).feedback(hint)
            if fault is None:
                raise Declined("it does not look for cheaper plans")
            conversation.rounds.append(Round(hint, fault))

        def on_rejection(number: int, failed: Round) -> None:
            client.transcript.write(
                "verdict", run=run.name, solver=self.name, plan=failed.answer, faults=failed.faults
            )

        chat = client.chat(run, self._model, self._system, self.seed)
        rounds = Rounds(client.options.rounds - run.rounds[self.name], "plans")
        requests_before = run.usage.requests
        try:
            accepted = ask_until_accepted(
                chat,
                conversation,
                critic.feedback,
                rounds,
                context.budget,
                on_rejection,
                lambda: critic.latest,
            )
        except (GaveUp, OutOfTime):
            if client.is_replay and run.usage.requests == requests_before:
                raise ToolError("the transcript holds no reply of it for this problem") from None
            raise
        finally:
            if conversation.begun and client.examples is not None:
                client.examples.note_sent(task, client.server(self._system))
        return None if accepted else "no round is left"

    def _task_text(self, task: Task) -> str:
        text = prompt.task_text(task)
        client = self.llm_client
        if client.examples is None:
            return text
        room = int(client.options.context_tokens * _PROMPT_CHARACTERS_PER_TOKEN) - len(text)
        return prompt.task_text(
            task, client.examples.choose(task, client.server(self._system), room)
        )


class _Critic:
    """Judges an LLM's plans, and keeps the one whose applicable steps get furthest."""

    def __init__(self, task: Task, budget: Budget) -> None:
        self._task = planning_form(task, budget.left)
        self._budget = budget
        # How far a plan gets: the share of goals met, and the steps applied.
        self.latest = self._furthest = (-1.0, 0)
        self.best: list[str] = []

    def feedback(self, plan: str) -> str | None:
        """What the LLM is told of a plan, or None if the steps that apply reach the goal."""
        checked = check_plan(self._task, plan, self._budget.left)
        self.latest = (checked.correctness, len(checked.plan))
        if self.latest > self._furthest:
            self._furthest = self.latest
            self.best = plan.split("\n")
        if checked.correctness >= 1:
            return None
        verdict = self._task.validate(plan, time_limit=self._budget.left)
        return printable(prompt.feedback(self._task, verdict, checked.plan, self._budget.left))


def _plans_as_answers(task: Task) -> AnswerFormat:
    def extract(reply: Reply) -> Answer | None:
        steps = task.extract_plan(reply.text)
        return Answer("\n".join(steps)) if steps else None

    return AnswerFormat(
        system_prompt=lambda has_tool: prompt.INSTRUCTIONS,
        extract=extract,
        quote=prompt.as_answer,
        canonical=str,  # extraction has put the steps in their standard form
        no_answer_feedback=prompt.NO_PLAN,
        cut_off_feedback=prompt.CUT_OFF,
    )
