"""The reward, and the forms in which trainers call it."""

import json
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_tasks import feature_task

from sofai import rl
from sofai.errors import InputError
from sofai.pddl import loads
from sofai.planning.domains import domain_text, generate
from sofai.rl import _reward

DOMAIN = """(define (domain lamps) (:predicates (lit ?l)) (:functions (total-cost) (price ?l))
  (:action light :parameters (?l) :precondition (not (lit ?l))
    :effect (and (lit ?l) (increase (total-cost) (price ?l))))
  (:action dim :parameters (?l) :precondition (lit ?l)
    :effect (and (not (lit ?l)) (increase (total-cost) 1))))"""
METRICS = {"cost": "(:metric minimize (total-cost))", "length": ""}
METRICS["maximum"] = "(:metric maximize (- 4 (total-cost)))"


def problem(metric="cost", goal="(lit a) (lit b) (lit c)"):
    return f"""(define (problem p) (:domain lamps) (:objects a b c d)
      (:init (lit a) (= (price a) 1) (= (price b) 2) (= (price c) 3) (= (price d) 0.5))
      (:goal (and {goal})) {METRICS[metric]})"""


TASKS = {metric: loads(DOMAIN, problem(metric)) for metric in METRICS}
TASK = TASKS["cost"]
BEST = "(light b)\n(light c)"
DEARER = "(dim a)\n(light a)\n(light b)\n(light c)"

STEPS = [f"({action} {lamp})" for action in ("light", "dim") for lamp in "abcd"]


@st.composite
def plans(draw):
    """Steps that apply, and then perhaps those that reach the goal, or any."""
    lit, plan = {"a"}, []
    for lamp in draw(st.lists(st.sampled_from("abcd"), max_size=8)):
        plan.append(f"(dim {lamp})" if lamp in lit else f"(light {lamp})")
        lit ^= {lamp}
    if draw(st.booleans()):
        plan += [f"(light {lamp})" for lamp in "abc" if lamp not in lit]
    return plan + draw(st.lists(st.sampled_from([*STEPS, "(fly a)"]), max_size=1))


def rank(task, plan):
    """What the reward must be ordered by, without the reward's own formula."""
    verdict = task.validate(plan)
    if not verdict.valid:
        return False, max(verdict.correctness, 1 / 3)
    return True, verdict.value if task is TASKS["maximum"] else -verdict.value


@given(st.sampled_from(list(METRICS)), plans(), plans())
@settings(max_examples=200, deadline=None)
def test_valid_beats_invalid_cheap_beats_dear_and_progress_beats_none(metric, first, second):
    task = TASKS[metric]
    rewards = [rl.reward(task, "\n".join(plan), time_limit=60) for plan in (first, second)]
    ranks = [rank(task, plan) for plan in (first, second)]
    assert all(0 <= reward <= 1 for reward in rewards)
    assert (rewards[0] < rewards[1]) == (ranks[0] < ranks[1])
    assert (rewards[0] == rewards[1]) == (ranks[0] == ranks[1])


@given(plans(), st.integers(1, 5))
@settings(max_examples=50, deadline=None)
def test_padding_earns_nothing(plan, loops):
    padded = ["(light d)", "(dim d)"] * loops + plan
    plain = rl.reward(TASK, "\n".join(plan))
    assert rl.reward(TASK, "\n".join(padded)) <= plain
    assert rl.reward(TASK, "I think it over.\n" * loops + "\n".join(plan)) == plain


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("", 0),
        ("(dim a)", 0),
        ("(dim a)\n(light b)", 0),
        ("(light b)", 0.2),
        ("(light b)\n(fly a)\n(light c)", 0.2),
        (f"{BEST}\n(fly a)", 0.4),
        (DEARER, 0.5 + 0.5 * 5 / 7),
        (f"<think>(dim a)</think>The plan is:\n{BEST}", 1),
        ("x" * (5 << 20), 0),
    ],
    ids=range(9),
)
def test_the_documented_values(reply, expected):
    assert rl.reward(TASK, reply, time_limit=60) == pytest.approx(expected)


def test_the_optimum_is_searched_for_once_and_only_when_it_is_needed(monkeypatch):
    searches = []
    monkeypatch.setattr(_reward, "_search_for_bound", lambda *given: searches.append(given) or 5)
    task = loads(DOMAIN, problem())
    assert rl.reward(task, "(light b)") == pytest.approx(0.2)
    assert rl.reward(task, BEST, optimal_cost=2.5) == 0.75
    assert rl.reward(task, BEST, optimal_cost=6) == 1
    assert searches == []
    assert [rl.reward(task, BEST, time_limit=3) for _ in range(2)] == [1, 1]
    assert searches == [(task, 3)]


def test_without_time_to_find_the_optimum_cheaper_plans_still_earn_more():
    from sofai.planning import Planner

    task = loads(domain_text("blocksworld"), generate("blocksworld", 30))
    plan = Planner(s1="none", s2="search", improve="off").solve(task).plan
    name, block, *below = plan[0][1:-1].split()
    undone = f"(stack {block} {below[0]})" if name == "unstack" else f"(putdown {block})"
    rewards = [
        rl.reward(task, "\n".join(steps), time_limit=0)
        for steps in (plan, [plan[0], undone, *plan])
    ]
    assert 1 > rewards[0] > rewards[1] > 0.5


def test_an_undefined_metric_and_a_goal_that_holds_at_the_start():
    undefined = feature_task(declare="(:functions (level))", metric="(:metric minimize (level))")
    assert rl.reward(undefined, "(use_up one)\n(finish one one)") == 0.5
    solved = loads(DOMAIN, problem(goal="(lit a)"))
    assert [rl.reward(solved, reply) for reply in ("", "(light b)", "(dim a)")] == [1, 2 / 3, 0]


def test_trl_passes_columns_and_conversations_as_keywords():
    conversation = [
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "assistant", "content": [{"type": "text", "text": BEST}]},
        {"role": "tool", "content": "(dim a)"},
    ]
    completions = [BEST, conversation, conversation[:1], [{"role": "assistant", "content": DEARER}]]
    function = pickle.loads(pickle.dumps(partial(rl.trl_reward, time_limit=60)))
    rewards = function(
        prompts=["?"] * 4,
        completions=completions,
        completion_ids=[[1]] * 4,
        domain=[DOMAIN] * 4,
        problem=[problem()] * 4,
        optimal_cost=[None, float("nan"), 5, 3.5],
        trainer_state=None,
    )
    assert rewards == [1, 1, 0, 0.75]


def test_verl_passes_one_reply_with_its_ground_truth():
    function = pickle.loads(pickle.dumps(rl.verl_reward))
    truth = {"domain": DOMAIN, "problem": problem(), "optimal_cost": 2.5}
    for form in (truth, json.dumps(truth)):
        call = {"data_source": "x", "solution_str": BEST, "ground_truth": form, "extra_info": {}}
        assert function(**call, reward_router_address=None) == 0.75


@given(st.text(st.characters(), max_size=60))
@settings(max_examples=100, deadline=None)
def test_any_text_gets_a_reward(text):
    assert 0 <= rl.trl_reward([f"(light b){text}"], [DOMAIN], [problem()])[0] <= 1


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rl.reward("problem.pddl", BEST), "expected a task"),
        (lambda: rl.reward(TASK, [BEST]), "a reply is text"),
        (lambda: rl.reward(TASK, BEST, float("inf")), "finite number"),
        (lambda: rl.trl_reward([BEST], DOMAIN, problem()), "one entry for each"),
        (lambda: rl.verl_reward("x", BEST, BEST), "keys domain and problem"),
    ],
)
def test_a_fault_of_the_caller_is_no_low_reward(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_example_writes_scrambled_problems_whose_plans_earn_1(tmp_path):
    script = Path(__file__).parents[2] / "examples" / "llm_data_set.py"
    file = tmp_path / "rows.jsonl"
    command = [sys.executable, script, file, "--count", "3", "--domain", "gripper", "--size", "2"]
    subprocess.run(command, check=True)
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert len({row["domain"] for row in rows}) == 3
    for row in rows:
        [message] = row["prompt"]
        assert row["problem"].strip() in message["content"]
        assert not any(name in message["content"] for name in ("gripper", "ball", "room", "pick"))
        assert rl.trl_reward([row["completion"]], [row["domain"]], [row["problem"]]) == [1]
        reply = row["completion"][0]["content"]
        assert rl.verl_reward(row["data_source"], reply, row["reward_model"]["ground_truth"]) == 1


MUSING = f"One idea:\n{BEST}\nHmm, but I should look again at whether the"
FINISHED = f"{MUSING} lamps are lit.\n</think>\n{BEST}"


def trl_rewards(completions, **keywords):
    count = len(completions)
    return rl.trl_reward(completions, [DOMAIN] * count, [problem()] * count, **keywords)


def said(content, **fields):
    return [{"role": "assistant", "content": content, **fields}]


@pytest.mark.parametrize(
    "prompt",
    [
        "task\n<think>\n",
        "task<|Assistant|><think>\n",
        "<think>old</think> task\n[THINK]\nFirst,",
        "task<|channel|>analysis<|message|>",
        [{"role": "user", "content": "task"}, *said("<think>\n")],
    ],
)
def test_thinking_that_the_prompt_opened_holds_no_plan_until_it_is_closed(prompt):
    assert trl_rewards([MUSING], prompts=[prompt]) == [0]
    assert trl_rewards([FINISHED], prompts=[prompt]) == [1]


@pytest.mark.parametrize("prompt", ["task\n<think>\n\n</think>\n", "Reason in <think> tags."])
def test_a_tag_that_the_prompt_closes_or_only_mentions_opens_nothing(prompt):
    assert trl_rewards([BEST], prompts=[prompt]) == [1]


def test_the_replies_to_conversations_show_that_their_template_opens_the_thinking():
    prompts = [[{"role": "user", "content": "task"}]] * 2
    assert trl_rewards([said(MUSING), said(FINISHED)], prompts=prompts) == [0, 1]
    assert trl_rewards([said(BEST), said(f"<think>{FINISHED}")], prompts=prompts) == [1, 1]


def test_a_caller_can_say_that_replies_start_in_their_thinking():
    truth = {"domain": DOMAIN, "problem": problem()}
    for reply, earned in ((MUSING, 0), (FINISHED, 1)):
        assert rl.reward(TASK, reply, starts_in_thinking=True) == earned
        assert rl.verl_reward("", reply, truth, starts_in_thinking=True) == earned
        assert trl_rewards([said(reply)], starts_in_thinking=True) == [earned]
    parsed = said(BEST, reasoning_content=MUSING)
    assert trl_rewards([parsed], starts_in_thinking=True) == [1]


def default_rewards(reply):
    truth = {"domain": DOMAIN, "problem": problem()}
    return {rl.reward(TASK, reply), rl.verl_reward("", reply, truth), *trl_rewards([said(reply)])}


@pytest.mark.parametrize(
    "reply",
    [
        MUSING,
        f"Okay, so two lamps are dark.\n{BEST}\nAfter the first of these steps, lamp b is",
        f"{BEST}\n\nWait, is that the cheapest?",
        f"Let me try this.\n<answer>\n{BEST}\n</answer>\nBut maybe d helps.",
        f"{BEST}\nAlternatively, the other order:\n(light",
    ],
)
def test_without_a_prompt_cut_off_thinking_is_known_by_its_wording(reply):
    assert default_rewards(reply) == {0}
    assert rl.reward(TASK, reply, starts_in_thinking=False) == 1


@pytest.mark.parametrize(
    "reply",
    [
        FINISHED,
        f"{FINISHED}\nThis lights all three lamps",
        f"{BEST}\nThis lights all three lamps",
        f"Let me think.\n{BEST}\nThis lights **all three lamps.**",
        f"Hmm, two are dark.\n{BEST}\nLet me know if you need more!",
        f"Hmm, two are dark.\n```\n{BEST}\n```",
        f"Hmm, two are dark.\n{BEST}\nEnd of plan",
        f"Let me think.\n{BEST}\nTotal cost of the plan: 2",
        f"Let me think.\n{BEST}\n- all three lamps are lit",
        f"{BEST}\nI should add that no plan is cheaper.",
        "Hmm, two are dark.\n1. light b\n2. light c",
        "Okay, I need to light two: <answer>(light b) (light c)</answer>",
    ],
)
def test_a_finished_answer_is_not_taken_for_cut_off_thinking(reply):
    assert default_rewards(reply) == {1}
