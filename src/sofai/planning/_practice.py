"""Practice: learning from the one task in hand, on a thread of its own, while the search goes on.

Each round makes small problems from the task, learns from them, and tries the model on the task.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from itertools import count

from sofai import _native
from sofai.core import Budget, Context, Declined, GaveUp, OutOfTime, Proposal, rules
from sofai.pddl import Task
from sofai.pddl._internal import check_plan, compiled, is_temporal, planning_form, size_of
from sofai.planning._learning import fingerprint_of, learning_form
from sofai.planning._mending import mended
from sofai.planning._model_store import ModelStore
from sofai.planning._world import Answer
from sofai.planning.fast._model import ANY_ADVICE, NO_ADVICE, Card, Model
from sofai.planning.fast._plansformer import decoder_within
from sofai.planning.training._learner import Checkpoint, Learner
from sofai.planning.training._problems import Problems

# The first model comes soon, since an easy domain needs no more. Each round is longer by a factor.
_FIRST_ROUND_SECONDS = 1.0
_ROUND_GROWTH = 1.4
_LONGEST_ROUND_SECONDS = 60.0
_MOST_SHARE_OF_A_ROUND = 0.6  # of the time left, so that its model can still be tried
_MOST_BARREN_ROUNDS = 3  # that label nothing
_ROUNDS_WITHOUT_LOOKAHEAD = 3
# A round's training comes in parts, after each of which the model may be good enough.
_SHORTEST_PART_SECONDS, _MOST_PARTS = 0.3, 4
# The shares of a round's time that come on top for the trial problems, and for the task itself.
_TRIAL_SHARE = 0.08
_ATTEMPT_SHARE = 0.06
_SHORTEST_TURN_SECONDS = 0.1
_MOST_SHARE_OF_TRIES = 0.3  # of the time so far
_PATIENCE_SHARE = 0.4  # of its time so far, that a try near its end may go without a new goal
# A try must be on course to end within this many times the practice so far. More training is the
# better use of any longer time.
_ATTEMPT_FACTOR, _SHORTEST_HORIZON_SECONDS = 1.5, 1.5
_NEARLY_SOLVED, _MENDING_SECONDS = 0.9, 0.6  # a share of the goals, and the time for the rest
_MANY_GOALS = 20  # so that a walk which meets none for long is going in circles
_TRIAL_PROBLEMS = 4  # the largest that were made
# It ends this long before the limit, so that its memory is free again by then.
_MARGIN_SECONDS, _MOST_MARGIN_SHARE = 0.7, 0.04
_PATIENCE_IF_STOPPED = 0.02  # for its thread to end
# The examples get this share of the memory limit. The rest is for the searches that label them.
_EXAMPLES_SHARE = 0.25
_MOST_EXAMPLES_MIB = 400
# For the small problems, the network with its gradients, and the code of training.
_OVERHEAD_MIB = 20
_LEAST_MEMORY_LIMIT = 64


@contextmanager
def _set_aside(mib: float) -> Iterator[None]:
    """Inside this block, the solvers of the solve in progress have that much less memory."""
    solve, size = _native.current_solve.get(None), int(mib * 2**20)
    if solve is not None:
        solve.set_aside(size)
    try:
        yield
    finally:
        if solve is not None:
            solve.set_aside(-size)


class PracticeSession:
    """`resume` only looks at what the thread has found, and waits for news while it has time."""

    def __init__(
        self, task: Task, budget: Budget, store: ModelStore, memory_limit: int | None, threads: int
    ) -> None:
        if memory_limit is not None and memory_limit < _LEAST_MEMORY_LIMIT:
            raise Declined(f"it needs a memory limit of at least {_LEAST_MEMORY_LIMIT} MiB")
        self.stage = "making small problems"
        self._task = planning_form(task)
        self._is_timed = is_temporal(task)
        self._whole_budget = budget
        self._store = store
        self._memory_limit = memory_limit
        self._threads = max(threads - 1, 1)  # one is left to the search
        self._mib = min(_EXAMPLES_SHARE * (memory_limit or float("inf")), _MOST_EXAMPLES_MIB)
        self._stop = threading.Event()
        self._news = threading.Event()
        self._guide: _native.Model | None = None
        # A model that meets none of several goals would mostly slow the search that follows it.
        self._best_progress = 0.0 if size_of(task).goals > 1 else -1.0
        self._seconds_of_tries = 0.0
        self._to_keep: tuple[bytes, list[Task]] | None = None  # a model, and a trial for it
        self._proposal: Proposal[Answer] | None = None
        self._given: Proposal[Answer] | None = None
        self._failure: Exception | None = None
        seconds = budget.left - min(_MARGIN_SECONDS, _MOST_MARGIN_SHARE * budget.left)
        self._budget = Budget(seconds, budget.clock, stop=self._stop)
        # The context has the solve's budget for memory, and its model of the task.
        self._thread = threading.Thread(
            target=copy_context().run, args=[self._run], name="sofai practice"
        )
        self._thread.start()

    def resume(self, context: Context[Answer]) -> Proposal[Answer]:
        self._news.wait(context.budget.left)
        self._news.clear()
        if self._guide is not None and self._guide not in context.guidance:
            context.guidance.append(self._guide)
        failure, proposal = self._failure, self._proposal
        if proposal is not None and proposal is not self._given:
            self._given = proposal
            return proposal
        raise failure or OutOfTime(self.stage)

    def close(self) -> None:
        self._stop.set()
        patience = min(self._whole_budget.left, threading.TIMEOUT_MAX)
        self._thread.join(max(patience, _PATIENCE_IF_STOPPED if self._whole_budget.stopped else 0))

    def _run(self) -> None:
        _native.stop_event.set(self._stop)
        try:
            with _set_aside(self._mib + _OVERHEAD_MIB):
                self._practise()
        except OutOfTime:
            pass
        except MemoryError:
            self._failure = GaveUp("it ran out of memory")
        except Exception as error:
            self._failure = error
        self._news.set()
        _native.stop_event.set(None)  # the solve may be over, and the model should still stay
        if self._to_keep is not None:
            self._store.offer(*self._to_keep)

    def _practise(self) -> None:
        budget = self._budget
        task = learning_form(self._task, budget.left)
        shape = _native.Shape(compiled(self._task), budget.left)
        problems = Problems([], [task])
        learner = Learner(problems, [task], seed=0, threads=self._threads, mib=self._mib)
        # The search follows one model at a time, and one that is in use has had more training.
        may_guide = fingerprint_of(task) not in self._store.models
        seconds = _FIRST_ROUND_SECONDS
        for number in count(1):
            budget.check()
            this_round = budget.portion(min(seconds, budget.left * _MOST_SHARE_OF_A_ROUND))
            learner.label(this_round)
            if not learner.examples:
                if number == _MOST_BARREN_ROUNDS:
                    raise GaveUp("it could make no smaller problem that search solves")
                continue
            trial = problems.largest_solved(_TRIAL_PROBLEMS)
            learnt = f"round {number} learnt {len(learner.examples):,} states"
            learnt += f" of {len(problems.made)} small problems"
            for checkpoint in self._promising_models(learner, trial, this_round, seconds):
                if not self._can_afford_a_try(seconds):
                    continue
                began = budget.spent
                rollout, content = self._attempt_each_way(
                    learner,
                    shape,
                    checkpoint.model.card,
                    max(_ATTEMPT_SHARE * seconds, _SHORTEST_TURN_SECONDS),
                )
                self._seconds_of_tries += budget.spent - began
                if may_guide and rollout.progress > self._best_progress:
                    self._guide, self._best_progress = checkpoint.model.on_kernel, rollout.progress
                if self._report(rollout, learnt):
                    self._to_keep = content, trial
                    return
                if rollout.progress >= _NEARLY_SOLVED and self._mend(rollout, learnt):
                    return
            if number == _ROUNDS_WITHOUT_LOOKAHEAD:
                learner.try_lookahead()
            seconds = min(seconds * _ROUND_GROWTH, _LONGEST_ROUND_SECONDS)

    def _can_afford_a_try(self, round_seconds: float) -> bool:
        """On a large task, the tries of weak models could take all of the time for training."""
        budget = self._budget
        is_last_chance = budget.left < _ROUND_GROWTH * round_seconds
        return is_last_chance or self._seconds_of_tries <= _MOST_SHARE_OF_TRIES * budget.spent

    def _promising_models(
        self, learner: Learner, trial: list[Task], this_round: Budget, seconds: float
    ) -> Iterator[Checkpoint]:
        """Train in parts. Give the first model that solves all of `trial`, and the last."""
        budget = self._budget
        parts = 1 + min(int(this_round.left / _SHORTEST_PART_SECONDS), _MOST_PARTS - 1)
        part_seconds = this_round.left / parts

        def train(parts: int) -> Checkpoint:
            time = budget.portion(parts * part_seconds)
            learner.train(time, lambda: budget.spent / (budget.spent + budget.left))
            budget.check()
            return learner.checkpoint(trial, min(_TRIAL_SHARE * seconds, budget.left))

        for done in range(1, parts + 1):
            checkpoint = train(1)
            if checkpoint.evaluation.solved == len(trial) or done == parts:
                break
        yield checkpoint
        if done < parts:
            yield train(parts - done)

    def _attempt_each_way(
        self, learner: Learner, shape: _native.Shape, card: Card, seconds: float
    ) -> tuple[_native.Rollout, bytes]:
        """The best rollout, and a model that begins that way.

        Small problems cannot show what advice this task needs, or can afford.
        """
        ways = [(NO_ADVICE, False), (ANY_ADVICE, False)]
        if learner.examples.lookahead_share:
            ways.append((ANY_ADVICE, True))
        usual = (NO_ADVICE, False) if card.advice == NO_ADVICE else (ANY_ADVICE, card.looks_ahead)
        results, tried = [], set()
        for advice, looks_ahead in sorted(ways, key=lambda way: way != usual):
            model = Model(learner.export(advice, looks_ahead))
            decoder = decoder_within(self._memory_limit, self._task, shape, model)
            decoder.ground_nothing_large()
            if size_of(self._task).goals >= _MANY_GOALS:
                decoder.begin_restless()
            is_advised = advice != NO_ADVICE and self._can_be_advised(decoder)
            if (is_advised, is_advised and looks_ahead) in tried:
                continue
            tried.add((is_advised, is_advised and looks_ahead))
            rollout = self._attempt(decoder, seconds)
            advice = ANY_ADVICE if decoder.was_advised() else NO_ADVICE
            results.append((rollout, learner.export(advice, looks_ahead)))
            if rollout.solved or self._budget.left == 0:
                break
        return max(results, key=lambda result: result[0].progress)

    def _can_be_advised(self, decoder: _native.Decoder) -> bool:
        decoder.set_time_limit(self._budget.left)
        return decoder.prepare(True)

    def _attempt(self, decoder: _native.Decoder, seconds: float) -> _native.Rollout:
        """Try a model on the task, in turns of `seconds`, for as long as it is on course.

        The further it has come, the longer it may go without a new goal.
        """
        budget = self._budget
        rollout = self._first_turn(decoder, seconds)
        began = advanced = budget.spent
        end = began + max(_ATTEMPT_FACTOR * began, _SHORTEST_HORIZON_SECONDS)
        first = best = rollout.progress
        while rollout.out_of_time and budget.left > 0:
            decoder.set_time_limit(min(seconds, budget.left))
            rollout = decoder.decode()
            if rollout.progress > best:
                best, advanced = rollout.progress, budget.spent
            pace = (best - first) / max(budget.spent - began, seconds)
            patience = seconds + _PATIENCE_SHARE * best**2 * (advanced - began)
            is_on_course = rules.on_course(best, pace, min(end - budget.spent, budget.left))
            if budget.spent - advanced > patience or not is_on_course:
                break
        return rollout

    def _first_turn(self, decoder: _native.Decoder, seconds: float) -> _native.Rollout:
        while True:
            self._budget.check()
            decoder.set_time_limit(min(seconds, self._budget.left))
            try:
                return decoder.decode()
            except OutOfTime:
                seconds *= 2  # it is still setting up

    def _mend(self, rollout: _native.Rollout, learnt: str) -> bool:
        """Say whether a short search could complete the plan. If so, the agent gets that."""
        plan = None
        with suppress(OutOfTime):
            plan = mended(self._task, rollout.plan, self._budget.portion(_MENDING_SECONDS))
        if plan is None:
            return False
        plan = _native.shorten(plan, min(_MENDING_SECONDS, self._budget.left / 2))
        self.stage = f"{learnt}, and a short search mended its model's plan"
        self._proposal = Proposal(plan, rollout.confidence, self.stage)
        self._news.set()
        return True

    def _report(self, rollout: _native.Rollout, learnt: str) -> bool:
        """Hand the model's plan to the agent, and say whether it solves the task."""
        is_solved = (
            rollout.solved and check_plan(self._task, rollout.plan, self._whole_budget.left).valid
        )
        outcome = "solved the task" if is_solved else f"met {rollout.progress:.0%} of the goals"
        if is_solved and self._is_timed:  # the plan is yet to be scheduled, and may be too late
            outcome += " without its times"
        self.stage = f"{learnt}, and its model {outcome}"
        if rollout.plan or is_solved:
            self._proposal = Proposal(
                rollout.plan, rollout.confidence, self.stage, unfinished=not is_solved
            )
        self._news.set()
        return is_solved
