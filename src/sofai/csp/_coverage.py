"""Warnings that a model has passed tests which say too little about it."""

from collections.abc import Iterator

from sofai.csp._problem import Problem
from sofai.csp._report import SHORT_WIDTH, Fault, brief
from sofai.csp._semantics import knows_optimum


def unread_instance(problem: Problem, keys_read: frozenset[str] | None) -> Iterator[Fault]:
    """A model that reads nothing of its instance, or not what sets the asked one apart."""
    instances = [test.instance for test in problem.tests]
    if keys_read is None or not any(instances):
        return
    if not keys_read:
        text = "the model never reads `instance`, so it gives the same solutions for any data"
        yield Fault("instance-unread", text)
        return
    tested = [test.instance for test in problem.tests if not test.asked]
    for test in problem.tests:
        for key in sorted(test.instance.keys() - keys_read) if test.asked and tested else ():
            if all(other.get(key) == tested[0].get(key) != test.instance[key] for other in tested):
                text = f"the model never reads {brief(key, SHORT_WIDTH)}, and no test varies it"
                yield Fault("instance-unread", text)


def weak_tests(problem: Problem) -> Iterator[Fault]:
    tests = [test for test in problem.tests if not test.asked]
    if problem.draft is not None:
        yield Fault("drafted", _drafted_text(sum(test.count is not None for test in tests)))
    if any(test.instance for test in tests) and all(test.shown for test in tests):
        text = (
            "there is no unshown test, so a model with the shown data written in would pass: "
            "add a test with another instance"
        )
        yield Fault("no-unshown-test", text)
    has_known_optimum = any(knows_optimum(problem, test) for test in tests)
    if problem.find == "one" and problem.objective and not has_known_optimum:
        text = (
            "no test gives an optimum, so nothing confirms that the model optimises the right "
            "thing in the right direction: give a small instance with its optimum"
        )
        yield Fault("no-optimum", text)


def _drafted_text(counted: int) -> str:
    plural = "" if counted == 1 else "s"
    how = f"by brute force on {counted} instance{plural}"
    if not counted:
        how = "with no instance small enough for brute force"
    return (
        f"the model was checked only against a drafted checker, {how}; an LLM wrote that checker, "
        "and may have misread the problem"
    )
