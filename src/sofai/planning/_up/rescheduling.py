"""Moving the steps of a plan so that it keeps the problem's rules of time.

The happenings are the nodes of a simple temporal network (Dechter, Meiri and Pearl, 1991). Those
that depend on each other keep their order, and each takes place as early as it then can.
"""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise, product

from unified_planning.model.delta_stn import DeltaSimpleTemporalNetwork
from unified_planning.plans import TimeTriggeredPlan

from sofai.planning._up.execution import Execution, Happening, Step
from sofai.planning._up.state import Atom
from sofai.planning._up.timing import ASSIGN, INCREASE, successive_copies, uses_of

_USUAL_SEPARATION = Fraction(2, 1000)  # as in sofai's own plans
_NO_GAP = Fraction(0)


def rescheduled(execution: Execution) -> TimeTriggeredPlan | None:
    """The same steps at times that keep the rules, or None if no such times are found."""
    schedule = _Schedule(execution)
    lets_ends_pass = not schedule.is_consistent()
    if lets_ends_pass:
        schedule = _Schedule(execution, lets_ends_pass)
    if schedule.spread_out():
        return schedule.plan()
    # A choice is never taken back, and with fewer overlaps there are fewer to get wrong.
    schedule = _Schedule(execution, lets_ends_pass)
    schedule.avoid_overlaps()
    return schedule.plan() if schedule.spread_out() else None


class _Schedule:
    """With `lets_ends_pass`, a step that gives back what it has borrowed need not wait for the
    steps that started while it ran. Their starts may be too many to fit into it.
    """

    def __init__(self, execution: Execution, lets_ends_pass: bool = False) -> None:
        self._execution = execution
        self._lets_ends_pass = lets_ends_pass
        # Pairs that may come in either order, but not at one time.
        self._clashes: list[tuple[Happening, Happening]] = []
        self._separation = execution.problem.epsilon or _USUAL_SEPARATION
        self._network = DeltaSimpleTemporalNetwork()
        self._origin = Happening(Fraction(0), None)
        for happening in execution.happenings:
            if happening.step is None:
                self._set_apart(self._origin, happening, happening.time, happening.time)
            else:
                self._set_apart(self._origin, happening, _NO_GAP)
        self._keep_dependencies()
        for step in execution.steps:
            if step.duration:
                shortest = max(step.shortest, self._separation)
                self._set_apart(step.start, step.end, shortest, step.longest)
                self._keep_invariants(step)
        for earlier, later in successive_copies(execution):
            self._set_apart(earlier.end, later.start, self._separation)

    def is_consistent(self) -> bool:
        return bool(self._network.check_stn())

    def avoid_overlaps(self) -> None:
        """Start each step after the end of the one before, wherever that can be done."""
        steps = sorted(self._execution.steps, key=lambda step: step.start.time)
        for earlier, later in pairwise(steps):
            self._try_to_set_apart(earlier.end, later.start, self._separation)

    def spread_out(self) -> bool:
        """Make any two times equal, or an epsilon apart. The result tells whether that worked."""
        if not self.is_consistent():
            return False
        while pair := self._first_close_pair():
            earlier, later = pair
            may_meet = pair not in self._clashes and (later, earlier) not in self._clashes
            if not (
                self._try_to_set_apart(earlier, later, self._separation)
                or (may_meet and self._try_to_set_apart(earlier, later, _NO_GAP, _NO_GAP))
                or self._try_to_set_apart(later, earlier, self._separation)
            ):
                return False
        return True

    def plan(self) -> TimeTriggeredPlan:
        timed_actions = []
        for step in sorted(self._execution.steps, key=lambda step: self._time(step.start)):
            start = self._time(step.start)
            duration = None if step.duration is None else self._time(step.end) - start
            timed_actions.append((start, step.instance, duration))
        return TimeTriggeredPlan(timed_actions, self._execution.problem.environment)

    def _keep_dependencies(self) -> None:
        """The uses of an atom fall into runs that commute, and each run follows the one before."""
        runs: dict[Atom, list[list[Happening]]] = defaultdict(list)
        latest_use: dict[Atom, str] = {}
        for happening in self._execution.happenings:
            for atom, use in uses_of(happening):
                if use == ASSIGN or use != latest_use.get(atom):
                    runs[atom].append([])
                runs[atom][-1].append(happening)
                latest_use[atom] = use
        for atom, runs_of_atom in runs.items():
            uses = [happening for run in runs_of_atom for happening in run]
            if self._lets_ends_pass and self._keep_borrowings(atom, uses):
                continue
            for earlier_run, later_run in pairwise(runs_of_atom):
                for earlier, later in product(earlier_run, later_run):
                    if earlier.step or later.step:  # timed effects stay where they are
                        self._set_apart(earlier, later, self._separation)

    def _keep_borrowings(self, atom: Atom, uses: list[Happening]) -> bool:
        """Where starts borrow from a number and ends give back, only the starts wait for others.

        The result tells whether the atom is such a number.
        """
        starts = [each for each in uses if each.step and each is each.step.start]
        ends = [each for each in uses if (atom, INCREASE) in uses_of(each) and each not in starts]
        if not ends or len(starts) + len(ends) < len(uses):
            return False
        for earlier, later in pairwise(starts):
            self._set_apart(earlier, later, self._separation)
        for end in ends:
            self._clashes += [(start, end) for start in starts]
            if later_starts := [start for start in starts if start.time > end.time]:
                self._set_apart(end, later_starts[0], self._separation)
        return True

    def _keep_invariants(self, step: Step) -> None:
        """What changes an invariant's atoms stays before, after or, in its order, in the step."""
        if not step.invariant_reads:
            return
        inside = []
        for happening in self._execution.happenings:
            if step.invariant_reads.isdisjoint(happening.changes):
                continue
            if happening.time <= step.start.time:
                self._set_apart(happening, step.start, _NO_GAP)
            elif happening.time >= step.end.time:
                self._set_apart(step.end, happening, _NO_GAP)
            else:
                inside.append(happening)
        for earlier, later in pairwise([step.start, *inside, step.end]):
            most = _NO_GAP if earlier.time == later.time else None
            self._set_apart(earlier, later, _NO_GAP, most)

    def _first_close_pair(self) -> tuple[Happening, Happening] | None:
        if self._execution.problem.epsilon is None and not self._clashes:
            return None
        times = {each: self._time(each) for each in (self._origin, *self._execution.happenings)}
        for earlier, later in pairwise(sorted(times, key=times.__getitem__)):
            if 0 < times[later] - times[earlier] < self._separation:
                return earlier, later
        return next((pair for pair in self._clashes if times[pair[0]] == times[pair[1]]), None)

    def _set_apart(
        self, earlier: Happening, later: Happening, least: Fraction, most: Fraction | None = None
    ) -> None:
        self._network.insert_interval(earlier, later, left_bound=least, right_bound=most)

    def _try_to_set_apart(
        self, earlier: Happening, later: Happening, least: Fraction, most: Fraction | None = None
    ) -> bool:
        """Add the constraint unless it leaves no schedule."""
        before = self._network.copy_stn()
        self._set_apart(earlier, later, least, most)
        if self._network.check_stn():
            return True
        self._network = before
        return False

    def _time(self, happening: Happening) -> Fraction:
        return Fraction(self._network.get_stn_model(happening))
