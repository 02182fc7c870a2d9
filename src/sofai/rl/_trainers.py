"""The reward, in the forms in which TRL and verl call for it."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sofai.errors import InputError
from sofai.pddl import Task, loads
from sofai.rl._reward import DEFAULT_TIME_LIMIT, reward
from sofai.rl._thinking import closes_unopened_thinking, ends_in_thinking

# A trainer scores many replies to each problem, and meets it again in the next epoch. A task that
# is kept is neither parsed nor searched again.
_TASKS_KEPT = 4096

Completion = str | Sequence[Mapping[str, Any]]


def trl_reward(
    completions: Sequence[Completion],
    domain: Sequence[str],
    problem: Sequence[str],
    optimal_cost: Sequence[float | None] | None = None,
    *,
    prompts: Sequence[Completion] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    starts_in_thinking: bool | None = None,
    **others: Any,
) -> list[float]:
    """A reward function for TRL's `GRPOTrainer` and `RLOOTrainer`.

    `domain` and `problem` are columns of the data set, with PDDL text. The column `optimal_cost`
    may be left out. Of a conversation, the assistant's last message counts.

    Unless it is given, `starts_in_thinking` is found from the prompts and the completions.
    """
    costs = [None] * len(completions) if optimal_cost is None else optimal_cost
    columns = (domain, problem, costs)
    if any(isinstance(column, str) or len(column) != len(completions) for column in columns):
        raise InputError("domain, problem and optimal_cost need one entry for each completion")
    if prompts is not None and len(prompts) != len(completions):
        raise InputError("prompts needs one entry for each completion")
    starts = _starts_in_thinking(prompts, completions, starts_in_thinking)
    replies = map(_text_of, completions)
    return [
        reward(_task(*texts), reply, _given(cost), time_limit=time_limit, starts_in_thinking=start)
        for reply, *texts, cost, start in zip(replies, domain, problem, costs, starts, strict=True)
    ]


def verl_reward(
    data_source: object,
    solution_str: str,
    ground_truth: str | Mapping[str, Any],
    extra_info: object = None,
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    starts_in_thinking: bool | None = None,
    **others: Any,
) -> float:
    """A custom reward function for verl.

    `ground_truth` is a dictionary, or its JSON, with the PDDL texts `domain` and `problem`, and
    optionally `optimal_cost`. verl passes no prompt, so unless `starts_in_thinking` is given, only
    a reply's wording tells whether it is thinking that was cut off.
    """
    truth: Any = ground_truth
    if isinstance(truth, str):
        with suppress(ValueError):
            truth = json.loads(truth)
    if not isinstance(truth, Mapping) or not {"domain", "problem"} <= truth.keys():
        raise InputError(f"ground_truth needs the keys domain and problem, but is {truth!r:.80}")
    task = _task(truth["domain"], truth["problem"])
    cost = _given(truth.get("optimal_cost"))
    return reward(
        task, solution_str, cost, time_limit=time_limit, starts_in_thinking=starts_in_thinking
    )


def _starts_in_thinking(
    prompts: Sequence[Completion] | None, completions: Sequence[Completion], given: bool | None
) -> list[bool | None]:
    """A prompt that is text shows its tag, and a conversation comes without its chat template.

    All conversations share that template, so one reply that closes a tag it never opened tells.
    None leaves it to the reply's wording.
    """
    template_opens = any(closes_unopened_thinking(_text_of(each)) for each in completions)
    starts: list[bool | None] = []
    for prompt, completion in zip(prompts or [()] * len(completions), completions, strict=True):
        if not isinstance(completion, str) and any(map(_has_thinking_apart, completion)):
            starts.append(False)
        elif given is not None:
            starts.append(given)
        elif isinstance(prompt, str):
            starts.append(ends_in_thinking(prompt))
        else:
            begun_reply = _text_of(prompt[-1:])
            starts.append(template_opens or ends_in_thinking(begun_reply) or None)
    return starts


def _has_thinking_apart(message: Mapping[str, Any]) -> bool:
    """Whether the trainer has parsed the reply, which leaves only the answer as its content."""
    return bool(message.get("reasoning_content") or message.get("thinking"))


@lru_cache(maxsize=_TASKS_KEPT)
def _task(domain: str, problem: str) -> Task:
    return loads(domain, problem)


def _given(cost: float | None) -> float | None:
    """Tables from pandas have NaN for a missing number."""
    return None if cost != cost else cost


def _text_of(completion: Completion) -> str:
    if isinstance(completion, str):
        return completion
    said = [message for message in completion if message.get("role", "assistant") == "assistant"]
    content = said[-1].get("content") if said else None
    if isinstance(content, list):  # parts, as models that take images have them
        return "".join(part.get("text") or "" for part in content)
    return content or ""  # a message that only calls a tool has no content
