"""What the LLM is told of CP-SAT."""

from sofai.csp._libraries.cp_sat import api

_EXAMPLE_CONSTRAINTS = """\
    coins, amount = instance["coins"], instance["amount"]
    model = cp_model.CpModel()
    counts = [model.new_int_var(0, amount // coin, "") for coin in coins]
    # The coins add up to the amount.
    model.add(sum(coin * count for coin, count in zip(coins, counts)) == amount)
    model.minimize(sum(counts))
    solver = cp_model.CpSolver()
    if solver.solve(model) == cp_model.INFEASIBLE:
        return []
"""

EXAMPLES = {
    "all": f"""\
from ortools.sat.python import cp_model


class Collector(cp_model.CpSolverSolutionCallback):
    def __init__(self, variables):
        super().__init__()
        self.variables, self.solutions = variables, []

    def on_solution_callback(self):
        self.solutions.append([self.value(variable) for variable in self.variables])


def solve(instance):
{_EXAMPLE_CONSTRAINTS}\
    # Only the optimal ones are wanted. With nothing to optimise, there is just the last search.
    model.add(sum(counts) == round(solver.objective_value))
    model.clear_objective()
    collector = Collector(counts)
    solver.parameters.enumerate_all_solutions = True
    solver.solve(model, collector)
    return collector.solutions
""",
    "one": f"""\
from ortools.sat.python import cp_model


def solve(instance):
{_EXAMPLE_CONSTRAINTS}\
    return [[solver.value(count) for count in counts]]
""",
}

RULES = """\
- Use only the calls listed below. A comparison does nothing until you pass it to model.add, \
which takes sums of variables times whole numbers. Scale fractions to whole numbers.
- Never use Python's if, and, or, not, in, min, max, abs, %, // or ** on variables, and never \
multiply two: make a new variable, and use the add_..._equality calls. ~b negates a Boolean.
- constraint.only_enforce_if(b) works one way only. For "b exactly when", also add the opposite \
constraint with only_enforce_if(~b).
- Call minimize or maximize once. Take a solution whose status is FEASIBLE as well as OPTIMAL.
- Set no limit and no number of workers, and print nothing. There are no files and no network.
"""

ENUMERATION_RULE = (
    "- Every variable must be determined by the solution, or solutions will repeat. "
    "Enumerate only a model that has no objective.\n"
)

SPEED_ADVICE = (
    "Prefer Booleans with add_exactly_one and add_at_most_one, intervals with add_no_overlap and "
    "add_cumulative, and add_circuit. Tighten the bounds, and add constraints that the others "
    "imply. add_decision_strategy and add_hint guide the search."
)

_LISTED_METHODS = {
    api.MODEL: """new_int_var new_bool_var new_constant new_interval_var
        new_fixed_size_interval_var new_optional_interval_var add add_all_different add_element
        add_allowed_assignments add_forbidden_assignments add_inverse add_circuit add_automaton
        add_bool_or add_bool_and add_implication add_exactly_one add_at_most_one add_min_equality
        add_max_equality add_abs_equality add_multiplication_equality add_division_equality
        add_modulo_equality add_no_overlap add_no_overlap_2d add_cumulative minimize maximize
        clear_objective add_decision_strategy add_hint""",
    api.SOLVER: "solve value objective_value",
}
_MEANINGS = {
    "add": "as in add(x + 2 * y <= 5); the result has only_enforce_if(*literals)",
    "add_element": "target = expressions[index]",
    "add_circuit": "each arc is (tail, head, literal); an arc (i, i, literal) lets node i be left",
    "add_decision_strategy": "only if too slow; as in cp_model.CHOOSE_FIRST, SELECT_MIN_VALUE",
    "solve": "gives cp_model.OPTIMAL, FEASIBLE or INFEASIBLE",
}


def api_sheet(find: str) -> str:
    lines = []
    for owner, names in _LISTED_METHODS.items():
        lines.append(f"{owner}:")
        for name in names.split():
            if api.own_name(owner, name):
                meaning = f"  # {_MEANINGS[name]}" if name in _MEANINGS else ""
                lines.append(f" {api.usage(owner, name)}{meaning}")
    return "\n".join(lines)
