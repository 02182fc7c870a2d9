"""Timed plans in planners' logs and in replies."""

import pytest

from sofai.pddl import loads

DOMAIN = """(define (domain errand) (:requirements :durative-actions)
  (:predicates (home) (shop) (milk))
  (:durative-action walk :parameters () :duration (= ?duration 5) :condition (at start (home))
    :effect (and (at start (not (home))) (at end (shop))))
  (:durative-action crawl :parameters () :duration (= ?duration 50) :condition (at start (home))
    :effect (and (at start (not (home))) (at end (shop))))
  (:durative-action buy :parameters () :duration (= ?duration 3) :condition (over all (shop))
    :effect (at end (milk))))"""
PROBLEM = "(define (problem p) (:domain errand) (:init (home)) (:goal (milk)))"
PLAN = ["0.000: (walk) [5.000]", "5.001: (buy) [3.000]"]

POPF = """Number of literals: 3
Constructing lookup tables: [10%] [20%]
Initial heuristic = 4.000
b (2.000 | 5.000);;;; Solution Found
; States evaluated: 3
; Cost: 8.001
0.000: (walk)  [5.000]
5.001: (buy)  [3.000]
"""
OPTIC = """b (2.000 | 50.000)(G)
; Plan found with metric 53.001
; Time 0.00
0.000: (crawl)  [50.000]
50.001: (buy)  [3.000]
; Plan found with metric 8.001
0.000: (walk)  [5.000]
5.001: (buy)  [3.000]

 * All goal deadlines now no later than 8.001
Have identified that bigger values of (milk) are preferable
"""
LPG = """Searching ('.' = every 50 search steps):
 solution found:

Plan computed:
   Time: (ACTION) [action Duration; action Cost]
 0.0000: (WALK) [D:5.0000; C:0.1000]
 5.0010: (BUY) [D:3.0000; C:0.1000]

Solution number: 1
Total time:      0.01
"""
TFD = """Found new plan:
0.00100000: (walk) [5.00000000]
5.01100000: (buy) [3.00000000]
Rescheduled Plan:
5.00100000: (buy) [3.00000000]
0.00000000: (walk) [5.00000000]
Solution with original makespan 8.011 found (ignoring no-moving-targets-rule).
"""
CUT_OFF = f"{OPTIC}; Plan found with metric 8\n0.000: (walk)  [5.000]\n5.000: (buy)  [3."
TEXTS = {
    "popf": POPF,
    "optic": OPTIC,
    "lpg": LPG,
    "tfd": TFD,
    "windows": OPTIC.replace("\n", "\r\n"),
    "coloured": "".join(f"\x1b[01;32m{line}\x1b[0m\n" for line in OPTIC.splitlines()),
    "ros": "".join(f"[planner-1] [INFO] [17.25]: {line}\n" for line in OPTIC.splitlines()),
    "killed in its last plan": CUT_OFF,
    "timed by the shell": f"{OPTIC}{POPF}0.01user 0.00system",
    "lpg's file": "; Version LPG-td-1.4\n\n0.0000:   (WALK) [5.0000])\n5.0010:   (BUY) [3.0000])\n",
    "reply": "Try:\n0: (crawl) [50]\nWait, walking is faster. Final plan:\n"
    "```\n0: (walk) [5]\n5.001: (buy) [3]\n```",
    "numbered reply": "1. **0: (walk) [5]** - to the shop\n2. **5.001: (buy) [3]**",
    "one line": "The plan is: 0: (walk) [5], 5.001: (buy) [3]",
    "json": '["0: (walk) [5]", "5.001: (buy) [3]"]',
}


@pytest.mark.parametrize("name", TEXTS)
def test_the_last_whole_plan_is_found_with_its_times(name):
    task = loads(DOMAIN, PROBLEM)
    assert task.extract_plan(TEXTS[name]) == PLAN
    assert task.validate(PLAN).value == 8.001


def test_the_command_judges_a_log_only_with_extract(run_sofai, tmp_path, capsys):
    files = {"domain": DOMAIN, "problem": PROBLEM, "log": POPF}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in files]
    assert run_sofai("validate", *paths) == 1
    assert run_sofai("validate", *paths, "--extract") == 0
    assert "Its value is 8.001" in capsys.readouterr().out


def test_a_log_without_a_plan_gives_none():
    log = POPF.partition(";;;;")[0] + "\n;; Problem unsolvable!\n"
    assert loads(DOMAIN, PROBLEM).extract_plan(log) == []


def test_no_time_is_made_up_and_no_wrong_step_is_dropped():
    task = loads(DOMAIN, PROBLEM)
    assert task.extract_plan("Step 1: (walk)\nStep 2: (buy) [3]") == ["(walk)", "(buy) [3.000]"]
    steps = task.extract_plan(POPF.replace("(walk)", "(fly)"))
    assert task.validate(steps).cause == "unknown-action"


@pytest.mark.parametrize("log", [POPF, OPTIC, LPG, TFD])
def test_a_sequential_task_gets_the_steps_of_a_log_in_order(log):
    domain = """(define (domain errand) (:predicates (home) (milk))
      (:action walk :parameters () :effect (not (home)))
      (:action crawl :parameters () :effect (home))
      (:action buy :parameters () :effect (milk)))"""
    assert loads(domain, PROBLEM).extract_plan(log) == ["(walk)", "(buy)"]
