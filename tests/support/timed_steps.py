"""Small temporal tasks whose actions have no parameters."""

from sofai.pddl import loads

_ATOMS = "done free open blocked asked answered left right left-done right-done"


def action(name, duration, effect, condition="(and)"):
    """`duration` is a constraint, or a number."""
    constraint = duration if isinstance(duration, str) else f"(= ?duration {duration})"
    return (
        f"(:durative-action {name} :parameters () :duration {constraint} "
        f":condition {condition} :effect (and {effect}))"
    )


def timed_texts(actions, init="", goal="(done)", predicates=""):
    atoms = " ".join(f"({atom})" for atom in _ATOMS.split())
    domain = f"""(define (domain steps) (:requirements :adl :durative-actions :numeric-fluents)
      (:constants door) (:predicates {atoms} {predicates}) (:functions (level) (pace))
      {" ".join(actions)})"""
    problem = f"(define (problem p) (:domain steps) (:init (= (level) 0) {init}) (:goal {goal}))"
    return domain, problem


def timed_task(*arguments, **options):
    return loads(*timed_texts(*arguments, **options))
