"""What the LLM is told of PyChoco."""

from sofai.csp._libraries.choco import api

_EXAMPLE_CONSTRAINTS = """\
from pychoco import Model


def solve(instance):
    coins, amount = instance["coins"], instance["amount"]
    model = Model()
    counts = [model.intvar(0, amount // coin) for coin in coins]
    used = model.intvar(0, amount)
    # The coins add up to the amount.
    model.scalar(counts, coins, "=", amount).post()
    # `used` is the number of coins.
    model.sum(counts, "=", used).post()
"""
EXAMPLE_MODEL = f"""\
{_EXAMPLE_CONSTRAINTS}\
    # With nothing to optimise, this would be find_all_solutions().
    solutions = model.get_solver().find_all_optimal_solutions(used, maximize=False)
    return [[solution.get_int_val(count) for count in counts] for solution in solutions]
"""

EXAMPLE_MODEL_FOR_ONE = f"""\
{_EXAMPLE_CONSTRAINTS}\
    # With nothing to optimise, this would be find_solution().
    solution = model.get_solver().find_optimal_solution(used, maximize=False)
    if solution is None:
        return []
    return [[solution.get_int_val(count) for count in counts]]
"""

EXAMPLES = {"all": EXAMPLE_MODEL, "one": EXAMPLE_MODEL_FOR_ONE}

_SEARCHES = {
    "all": "find_all_solutions find_all_optimal_solutions",
    "one": "find_solution find_optimal_solution",
}
ENUMERATION_RULE = (
    "- Every variable must be determined by the solution, or solutions will repeat.\n"
)

RULES = """\
- Use only the calls listed below. A constraint does nothing until you call .post() on it, once, \
or pass it to another call such as if_then or or_.
- Operators are the strings = != < <= > >= (never ==). Python's x > 2 or x == y on variables \
posts nothing, and is always true in an `if`. x + 1, x - y, x * 2 and abs(x) give variables. \
Never use % or ** on a variable, as they lose solutions: use mod and times.
- Where a call needs an IntVar and you have a number, pass model.intvar(number).
- Search a Model only once. Set no time or solution limit, and print nothing. \
There are no files and no network.
"""

SPEED_ADVICE = (
    "Prefer global constraints such as all_different, global_cardinality, cumulative and table to "
    "many small ones. Tighten the bounds, and add constraints that the others imply. Choose a "
    "search on the variables that decide the rest, as in "
    "model.get_solver().set_dom_over_w_deg_search(*variables). Model(lcg=True) learns clauses."
)

_HEURISTICS = """set_dom_over_w_deg_search set_conflict_history_search set_activity_based_search
    set_min_dom_lb_search set_min_dom_ub_search set_input_order_lb_search
    set_input_order_ub_search"""

# The methods that a typical model needs. Their signatures come from the installed package.
_LISTED_METHODS = {
    "Model": """intvar intvars boolvar boolvars task arithm all_different all_different_except_0
        all_equal sum scalar element table member not_member count among global_cardinality
        n_values min max absolute distance times div mod circuit inverse_channeling increasing
        lex_less bin_packing cumulative and_ or_ not_ if_then if_then_else if_only_if get_solver""",
    "Constraint": "post reify",
    "Solution": "get_int_val",
}
_MEANINGS = {
    "intvars": "size may be (rows, columns)",
    "arithm": 'x op1 y [op2 z], as in (x, "+", y, "<=", 5)',
    "element": "x = table[index - offset]",
    "count": "limit = how many equal value",
    "max": "x = the largest",
    "absolute": "x = |y|",
    "distance": "|x - y| op z; op is only = < >, or != with a number",
    "cumulative": "make new tasks for each call",
    "circuit": "intvars[i] is the successor of i, in one cycle",
    "if_then": "posts itself, as do if_then_else and if_only_if",
    "reify": "a BoolVar that is 1 when the constraint holds",
}
# These parameters name a variable, tune a propagator or limit a search. A model needs none.
_UNLISTED_PARAMETERS = (
    *("name", "algo", "bounded_domain", "consistency", "conf", "ac", "uvalue"),
    *("time_limit", "solution_limit", "node_limit", "fail_limit"),
    *("restart_limit", "backtrack_limit"),
)


def api_sheet(find: str = "all") -> str:
    """The signatures of the listed methods that the installed PyChoco has."""
    lines = []
    for owner, names in (_LISTED_METHODS | {"Solver": _SEARCHES[find]}).items():
        lines.append(f"{owner}:")
        for name in names.split():
            if api.method(owner, name):
                meaning = f"  # {_MEANINGS[name]}" if name in _MEANINGS else ""
                lines.append(f" {api.usage(owner, name, _UNLISTED_PARAMETERS)}{meaning}")
    heuristics = [name for name in _HEURISTICS.split() if api.method("Solver", name)]
    lines.append(f" Only if too slow, one of these first, on *intvars: {' '.join(heuristics)}")
    return "\n".join(lines)
