"""One model's way through the tests of a problem."""

import math
import re
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sofai.csp._alarm import interrupted_after
from sofai.csp._coverage import unread_instance, weak_tests
from sofai.csp._expectations import Test
from sofai.csp._failures import LIMIT_FAULTS, run_failure, run_warnings
from sofai.csp._outcome import Outcome
from sofai.csp._problem import Problem
from sofai.csp._process import End, Reply
from sofai.csp._report import SHORT_WIDTH, Fault, Run, brief
from sofai.csp._runner import Runner
from sofai.csp._semantics import asks_for_one, knows_optimum, solution_faults, table_warnings
from sofai.errors import OutOfTime

if TYPE_CHECKING:
    from sofai.core import Budget

# The child sets a timer from its limit, and a timer cannot be set to zero.
_LEAST_SECONDS = 1e-3

# After its search has been stopped, the model gets this long to return what it has. Near the end
# of the whole run's time, it gets no more than this share of what is left.
_GRACE_SECONDS = 1.0
_GRACE_SHARE = 0.25

# A search for the best solution uses all the time that it gets. On an asked instance it ends
# this share of the limit early, up to these seconds, so that the answer comes within the limit.
_EARLY_SHARE = 0.15
_MOST_EARLY_SECONDS = 1.5
# A test that takes another setting longer than this says nothing against it.
_CONFIRMING_SECONDS = 0.5


_BEST_NOT_RETURNED = (
    "the search had a solution at the time limit, and the model returned none: return the best "
    "one found, even if it is not proved optimal"
)
_GAVE_UP = (
    "the model returned no solution, and no search had ruled one out: let the solver decide "
    "whether an instance has a solution"
)


class Trial:
    """Runs a model on one test at a time, and gathers what its `Report` will say."""

    def __init__(
        self,
        problem: Problem,
        runner: Runner,
        budget: "Budget | None",
    ) -> None:
        program = runner.program
        self.faults = list(program.faults)
        self.stage = "syntax" if self.faults else None
        self.warnings = list(program.warnings)
        self.runs: list[Run] = []
        self._problem = problem
        self._program = program
        self._runner = runner
        self._library = runner.library
        self._limits = runner.options
        self._has_passed: dict[str, bool] = {}  # For each setting that the tests were run under.
        self._budget = budget
        self._has_searched = False
        self._has_optimised = False
        self._has_given_up = False
        self._may_shorten = True

    @property
    def is_over(self) -> bool:
        """After a fault, further runs only cost time. A script with fixed data needs just one."""
        return bool(self.faults) or (self._program.has_fixed_data and bool(self.runs))

    def run(self, test: Test) -> None:
        """Run the model on a test's instance, and judge its solutions.

        Where one solution is wanted, a search for all of them is ended at the first. A model may
        sift its solutions in Python, though. If it needs them all, it is run again in full.
        """
        outcome = self._attempt(test, self._may_shorten and asks_for_one(self._problem, test))
        if outcome.reply.data.get("shortened") and self._may_need_all(outcome):
            in_full = self._attempt(test, shortens=False)
            if not _says_less(in_full, outcome):
                outcome = in_full
                self._may_shorten = False

        facts = outcome.reply.data
        self._has_searched |= bool(facts.get("searched"))
        self._has_optimised |= bool(facts.get("optimised"))
        self._has_optimised |= any(run.optimal for run in outcome.runs)
        if test.asked and not outcome.faults and not outcome.solutions:
            self._has_given_up |= _leaves_open(facts)
        self.runs += outcome.runs
        self.stage = outcome.stage if outcome.faults else None
        self.faults = [replace(fault, test=len(self.runs) - 1) for fault in outcome.faults]
        self.warnings += [each for each in outcome.warnings if each not in outcome.faults]

    def _may_need_all(self, outcome: Outcome) -> bool:
        if outcome.reply.data.get("unproved"):
            return False  # The time is spent.
        run = outcome.runs[-1]
        return bool(outcome.faults) or not run.solutions or run.optimal is False

    def _attempt(self, test: Test, shortens: bool) -> Outcome:
        seconds, grace = self._seconds_for(test)
        request = self._request(test, shortens)
        judge = partial(self._outcome_of, test)
        if test.asked and not self._program.has_fixed_data:
            wants_best = self._problem.objective and request["wants_one"]
            early = min(_EARLY_SHARE * seconds, _MOST_EARLY_SECONDS) if wants_best else 0
            passes_tests = partial(self._passes_tests, shortens)
            outcome = self._runner.race(request, judge, passes_tests, seconds - early, grace)
        else:
            outcome = judge(self._runner.run(request, seconds, grace))
        if outcome.timed_out and seconds < self._limits.instance_limit:
            raise OutOfTime("out of time")  # It did not get its full time, so this is no fault.
        return outcome

    def _request(self, test: Test, shortens: bool) -> dict[str, Any]:
        wants_one = asks_for_one(self._problem, test)
        return self._runner.request(test.instance, wants_one, shortens and wants_one)

    def _outcome_of(self, test: Test, reply: Reply) -> Outcome:
        limits = self._limits
        outcome = Outcome(reply, warnings=run_warnings(self._library, reply.data))
        if fault := run_failure(self._library, reply, limits.instance_limit, limits.memory_limit):
            outcome.stage = "run"
            outcome.faults = [fault]
            outcome.runs = [Run(test.instance, False, None, reply.seconds)]
        else:
            with interrupted_after(self._seconds_left()):
                self._judge_answers(test, outcome, reply.seconds)
        return outcome

    def _passes_tests(self, shortens: bool, setting: str, outcome: Outcome) -> bool:
        """Whether the tests bear out another setting, where its outcome needs them to.

        `check` alone can confirm a solution, but not that it is the best, or that none is missing.
        """
        is_one = self._problem.find == "one" and outcome.solutions and not outcome.runs[-1].optimal
        if is_one and self._problem.check:
            return True
        if setting not in self._has_passed:
            tests = [test for test in self._problem.tests if not test.asked]
            self._has_passed[setting] = all(self._passes(each, shortens, setting) for each in tests)
        return self._has_passed[setting]

    def _passes(self, test: Test, shortens: bool, setting: str) -> bool:
        seconds, grace = self._seconds_for(test)
        request = self._request(test, shortens) | {"setting": setting}
        reply = self._runner.run(request, min(seconds, _CONFIRMING_SECONDS), grace)
        outcome = self._outcome_of(test, reply)
        return outcome.timed_out or not outcome.faults

    def _seconds_left(self) -> float:
        return math.inf if self._budget is None else self._budget.left

    def _seconds_for(self, test: Test) -> tuple[float, float]:
        """The seconds after which the search is stopped, and those that the model then has."""
        problem = self._problem
        left = self._seconds_left()
        grace = min(_GRACE_SECONDS, _GRACE_SHARE * left)
        share = left - grace
        if problem.objective and asks_for_one(problem, test) and not knows_optimum(problem, test):
            # Such a search may use any time that it gets, and the later tests need some too.
            share /= len(problem.tests) - len(self.runs)
        search_seconds = min(self._limits.instance_limit, share)
        return search_seconds, max(grace, _LEAST_SECONDS)

    def _judge_answers(self, test: Test, outcome: Outcome, seconds: float) -> None:
        answers = outcome.reply.data["answers"]
        if self._program.has_fixed_data:
            to_judge = self._match_to_tests(answers, outcome.warnings)
        else:
            _, last_solutions = answers[-1]
            to_judge = [(test, last_solutions)]
        for answered_test, solutions in to_judge:
            self._judge(answered_test, solutions, outcome, seconds)
            if outcome.faults:
                break

    def _match_to_tests(
        self, answers: list[tuple[str, list[Any]]], warnings: list[Fault]
    ) -> list[tuple[Test, list[Any]]]:
        """Pair a script's answers with the tests that they name.

        If none names a test, the last answer is taken to be for the first test.
        """
        matched = []
        unmatched_names = []
        for name, solutions in answers:
            if test := _test_named(self._problem, name):
                matched.append((test, solutions))
            else:
                unmatched_names.append(name)

        if not matched:
            name, solutions = answers[-1]
            matched.append((self._problem.tests[0], solutions))
            unmatched_names.pop()
            if re.search(r"\d", name):  # A name with a number was meant for a certain instance.
                text = f"no test is named {brief(name, SHORT_WIDTH)}, so the first was used"
                warnings.append(Fault("no-such-test", text))
        if unmatched_names:
            names = brief(unmatched_names, SHORT_WIDTH)
            text = f"no test is named by {names}, so those solutions were not checked"
            warnings.append(Fault("no-such-test", text))
        return matched

    def _judge(self, test: Test, solutions: list[Any], outcome: Outcome, seconds: float) -> None:
        problem = self._problem
        facts = outcome.reply.data
        faults = solution_faults(problem, test, solutions, self._budget)
        if faults and facts.get("unproved") and solutions:
            without_optimum = Test(test.instance, asked=True)
            if not solution_faults(problem, without_optimum, solutions, self._budget):
                outcome.stage = "run"
                limit = self._limits.instance_limit
                text = f"the model had not reached the optimum at the time limit of {limit:.3g} s"
                faults = [Fault("timeout", text)]

        if facts.get("unproved") and not solutions:
            outcome.stage = "run"
            faults = [Fault("timeout", _BEST_NOT_RETURNED)]

        run = Run(test.instance, False, solutions, seconds)
        if not faults:
            run = self._with_optimum(run, test, facts)
            outcome.warnings += table_warnings(test, solutions)
            faults = [trap for trap in outcome.warnings if self._is_fatal(trap, test, run)]
            is_uncounted = not asks_for_one(problem, test) and not self._is_counted(test)
            if is_uncounted and facts.get("single") and len(solutions) == 1:
                outcome.warnings.append(Fault("first-only", self._library.traps["first-only"]))
        if not solutions and facts.get("searched") == 1 and not facts.get("found"):
            run = replace(run, is_refuted=True)
        outcome.faults = faults
        outcome.runs.append(replace(run, passed=not faults))

    def _with_optimum(self, run: Run, test: Test, facts: dict[str, Any]) -> Run:
        """A run whose solutions are right, with how good they are."""
        problem = self._problem
        solutions = run.solutions
        if not solutions or not (problem.objective or facts.get("optimised")):
            return run
        is_proved = facts.get("proved") and not (facts.get("unproved") or facts.get("stopped"))
        run = replace(run, optimal=knows_optimum(problem, test) or bool(is_proved))
        if problem.objective and asks_for_one(problem, test):
            value = problem.objective(test.instance, solutions[0])
            run = replace(run, objective=value if type(value) is int else float(value))
        return run

    def _is_counted(self, test: Test) -> bool:
        """Whether the test knows how many solutions there are."""
        if test.asked:
            return False
        sources = (test.count, test.solutions, self._problem.all_solutions)
        return any(source is not None for source in sources)

    def _is_fatal(self, trap: Fault, test: Test, run: Run) -> bool:
        """Whether a trap may have lost solutions that matter, and the test could not tell."""
        wants_one = asks_for_one(self._problem, test)
        if trap.kind == "cut-short":
            return not (run.solutions and (wants_one or self._is_counted(test)))
        if trap.kind not in ("lost-values", "knapsack-objective"):
            return False
        if wants_one and run.solutions:
            return run.optimal is not None and not knows_optimum(self._problem, test)
        return test.asked

    def conclude(self, strict: bool) -> None:
        """Note whether the model avoided the solver, the objective, the instances or a proof.

        Avoiding the objective is always a fault. The others are for a `strict` verifier, and for a
        script that only lists fixed solutions. Otherwise they are warnings.
        """
        if self.stage == "syntax":
            return
        self.warnings += unread_instance(self._problem, self._program.keys_read)
        if self.stage != "run":
            self._note_shortcuts(strict)
        has_unproved_run = any(run.optimal is False for run in self.runs)
        wants_best = self._problem.find == "one" and has_unproved_run
        if wants_best and not self._has_optimised and not self.faults:
            self.stage = "semantics"
            self.faults = [Fault("no-objective", self._library.traps["no-objective"])]
        if not self.faults:
            self.warnings += weak_tests(self._problem)

    def _note_shortcuts(self, strict: bool) -> None:
        has_fixed_data = self._program.has_fixed_data
        shortcuts = []
        if not self._has_searched:
            shortcuts.append(Fault("no-solver", self._library.traps["no-solver"]))
        elif self._has_given_up:
            shortcuts.append(Fault("no-proof", _GAVE_UP))
        if has_fixed_data and len(self._problem.tests) > 1:
            instances = dict.fromkeys(brief(run.instance, SHORT_WIDTH) for run in self.runs)
            text = (
                "the script has its data written in, so it was tested only on "
                f"{', '.join(instances)}: define solve(instance)"
            )
            shortcuts.append(Fault("one-instance", text))

        only_lists_solutions = has_fixed_data and not self._has_searched
        if shortcuts and not self.faults and (strict or only_lists_solutions):
            self.stage = "semantics"
            self.faults = shortcuts
        else:
            self.warnings += shortcuts


def _leaves_open(facts: dict[str, Any]) -> bool:
    """Whether a run had no search, or its last one found a solution and looked for no other."""
    return not facts.get("searched") or bool(facts.get("single") and not facts.get("optimised"))


def _says_less(in_full: Outcome, shortened: Outcome) -> bool:
    """Whether the full run only exceeded a limit, where the shortened one gave a verdict."""
    if not any(fault.kind in LIMIT_FAULTS for fault in in_full.faults):
        return False
    can_go_on = in_full.reply.end is End.REPLIED
    return bool(shortened.faults or (shortened.runs[-1].solutions and can_go_on))


def _test_named(problem: Problem, name: str) -> Test | None:
    """The test that a script means, by its name or else by its numbers, as in "4-queens"."""
    for test in problem.tests:
        if test.name and test.name.casefold() == name.casefold():
            return test
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", name)]
    for test in problem.tests:
        if numbers and list(test.instance.values()) == numbers:
            return test
    return None
