"""The solver `plansformer-t5`."""

import os
from pathlib import Path
from typing import Any

from sofai.core import Budget, Context, Declined, GaveUp, OutOfTime, Proposal
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._internal import is_temporal
from sofai.planning.t5 import _text
from sofai.planning.t5._decoding import BeamSearch, Hypothesis
from sofai.planning.t5._grammar import Grammar
from sofai.planning.t5._network import Network
from sofai.planning.t5._prefixes import PrefixTree

_LARGEST = {"beams": 64, "threads": 1024}  # a larger value is taken for a slip
_DECODING_SHARE = 0.95  # of the time; the rest is for stopping a pass and choosing among the beams


class PlansformerT5:
    """A T5 that writes a whole plan as text. `folder` is from `sofai t5 export`.

    `constrained` holds it to applicable steps. `threads` are ONNX Runtime's, for each pass.
    Its confidence is the mean probability of the tokens that it wrote.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        beams: int = 1,
        constrained: bool = False,
        threads: int = 1,
        provider: str = "cpu",
        name: str = "plansformer-t5",
    ) -> None:
        for option, value in (("beams", beams), ("threads", threads)):
            if not isinstance(value, int) or not 1 <= value <= _LARGEST[option]:
                raise InputError(f"{option} must be from 1 to {_LARGEST[option]}, not {value!r}")
        self.name = name
        self._network = Network(Path(folder), provider, threads)
        manifest = self._network.manifest
        self._search = BeamSearch(
            manifest.start, manifest.end, manifest.max_tokens, beams, constrained
        )

    def objection(self, task: Task) -> str | None:
        return "it does not take temporal tasks" if is_temporal(task) else None

    def solve(self, task: Task, context: Context[list[str]]) -> Proposal[list[str]]:
        """Write a plan, which need not be valid. One that is cut short keeps its whole steps."""
        budget = context.budget.portion(context.budget.left * _DECODING_SHARE)
        if task.is_goal(task.initial_state, time_limit=budget.left):
            return Proposal([], note="the goal holds at the start")
        ended, stopped, passes = self._decode(task, budget)
        plans = {each: self._steps(each, whole=each in ended) for each in ended + stopped}
        ranked = [hypothesis for hypothesis, steps in plans.items() if steps]
        ranked.sort(key=lambda hypothesis: (hypothesis in stopped, -hypothesis.mean_score))
        if not ranked and budget.left == 0:
            raise OutOfTime("out of time")
        if not ranked:
            raise GaveUp("it wrote no step")
        best = ranked[_most_correct(task, [plans[each] for each in ranked], context.budget)]
        note = self._note(best, passes, was_stopped=best in stopped)
        return Proposal(plans[best], best.confidence, note)

    def _decode(self, task: Task, budget: Budget) -> tuple[list[Hypothesis], list[Hypothesis], int]:
        """The hypotheses that ended, those that were stopped, and the decoder's passes."""
        prompt = self._prompt(task, budget)
        search = self._search
        tokenizer = self._network.tokenizer
        grammar = Grammar(task, tokenizer, search.end_token, search.constrained, budget)
        with self._network.encode(prompt, budget) as cache:
            tree = PrefixTree(cache)
            ended, stopped = search.run(tree, grammar.start(), budget)
        return ended, stopped, tree.passes

    def _prompt(self, task: Task, budget: Budget) -> list[int]:
        most = self._network.manifest.max_tokens
        text = _text.prompt(task, most, budget.left)
        if text is None:
            raise Declined(f"the problem is far longer than the {most} tokens that the model takes")
        tokens: list[int] = self._network.tokenizer.encode(text).ids
        if len(tokens) > most:
            raise Declined(f"the problem is {len(tokens)} tokens long, and the model takes {most}")
        return tokens

    def _steps(self, hypothesis: Hypothesis, *, whole: bool) -> list[str]:
        text = self._network.tokenizer.decode(hypothesis.tokens)
        if not whole:
            text = text.rpartition(",")[0]  # the last step may be unfinished
        return _text.plan_steps(text)

    def _note(self, best: Hypothesis, passes: int, *, was_stopped: bool) -> str:
        search = self._search
        parts = [f"a beam of {search.beams}" if search.beams > 1 else "greedy decoding"]
        if search.constrained:
            parts.append("held to applicable steps")
        parts.append(f"{len(best.tokens)} tokens in {passes} passes")
        if was_stopped and len(best.tokens) == search.max_tokens:
            parts.append("cut short by the model's limit of tokens")
        elif was_stopped:
            parts.append("cut short by time")
        return ", ".join(parts)


def _most_correct(task: Task, plans: list[list[str]], budget: Budget) -> int:
    """The index of the first plan that the validator rates highest, or 0 if time runs out."""
    if len(plans) == 1:
        return 0
    try:
        verdicts = task.validate_many(plans, time_limit=budget.left)
    except OutOfTime:
        return 0
    ratings = [(verdict.correctness, verdict.valid) for verdict in verdicts]
    return ratings.index(max(ratings))


def from_name(name: str, provider: str) -> PlansformerT5:
    folder, options = parse_name(name)
    return PlansformerT5(folder, provider=provider, name=name, **options)


def parse_name(name: str) -> tuple[Path, dict[str, Any]]:
    """The folder and the options in plansformer-t5:DIR,beams=N,threads=N,constrained."""
    folder = name.partition(":")[2]
    options: dict[str, Any] = {}
    while "," in folder and not Path(folder).exists():  # a folder's name may have commas
        folder, _, option = folder.rpartition(",")
        key, _, value = option.strip().partition("=")
        if key in _LARGEST and value.isdecimal():
            options[key] = int(value)
        elif option.strip() == "constrained":
            options[key] = True
        else:
            raise InputError(
                f"there is no folder {folder},{option} and no option {option!r}: plansformer-t5 "
                "takes beams=N, threads=N and constrained"
            )
    if not folder:
        raise InputError("plansformer-t5:DIR needs the folder that sofai t5 export wrote")
    return Path(os.path.expanduser(folder)), options  # noqa: PTH111
