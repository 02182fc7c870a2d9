"""Temporal tasks that several tests use."""

from pathlib import Path

from sofai.pddl import loads

_FOLDER = Path(__file__).parents[2] / "examples" / "bakery"
BAKERY = _FOLDER / "domain.pddl", _FOLDER / "problem.pddl"
BEST_PLAN = [
    "0.000: (shape ada rye) [5.000]",
    "5.002: (shape ada spelt) [5.000]",
    "8.000: (bake left rye) [40.000]",
    "10.004: (shape ada roll) [5.000]",
    "10.004: (bake right spelt) [25.000]",
    "35.006: (bake right roll) [12.000]",
]
# The gate is open only while it is held, so the two steps must overlap.
GATE = (
    """(define (domain gate) (:requirements :durative-actions)
      (:predicates (rested) (open) (outside) (inside))
      (:durative-action hold :parameters () :duration (= ?duration 5)
        :condition (at start (rested))
        :effect (and (at start (not (rested))) (at start (open)) (at end (not (open)))))
      (:durative-action enter :parameters () :duration (= ?duration 2)
        :condition (and (at start (outside)) (over all (open)))
        :effect (and (at start (not (outside))) (at end (inside)))))""",
    "(define (problem p) (:domain gate) (:init (rested) (outside)) (:goal (inside)))",
)


def bakery(*replacements):
    """The example, with each (old, new) replaced in both of its files."""
    texts = [path.read_text() for path in BAKERY]
    for old, new in replacements:
        assert any(old in text for text in texts), old
        texts = [text.replace(old, new) for text in texts]
    return loads(*texts)
