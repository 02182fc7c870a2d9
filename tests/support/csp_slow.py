"""A problem whose model is right, and hopeless on a large instance under its own search."""

PROBLEM = """
description = 'Give instance["n"] bits, of which the first is 1.'
find = "one"
tests = [{"instance": {"n": 3}}, {"instance": {"n": 1}}, {"instance": {"n": 0}, "count": 0}]


def check(instance, bits):
    return len(bits) == instance["n"] and bits[0] == 1
"""

# If the first bit is 0, three pigeons must fit two holes. The search sees that only after it has
# set all other bits, and so tries each of their combinations.
THRASHING = """\
from pychoco import Model


def solve(instance):
    if not instance["n"]:
        return []
    model = Model()
    bits = model.boolvars(instance["n"])
    pigeons = model.intvars(3, 0, 1)
    for one, other in ((0, 1), (0, 2), (1, 2)):
        apart = model.arithm(pigeons[one], "!=", pigeons[other])
        model.if_then(model.arithm(bits[0], "=", 0), apart)
    solver = model.get_solver()
    solver.set_input_order_lb_search(*bits, *pigeons)
    solution = solver.find_solution()
    answer = [solution.get_int_val(bit) for bit in bits]
    return [answer]
"""

QUICK = THRASHING.replace("input_order_lb", "input_order_ub")

IN_CP_SAT = """\
from ortools.sat.python import cp_model


def solve(instance):
    model = cp_model.CpModel()
    bits = [model.new_bool_var("") for _ in range(instance["n"])]
    model.add_bool_or(bits[:1])
    solver = cp_model.CpSolver()
    if solver.solve(model) == cp_model.INFEASIBLE:
        return []
    return [[solver.value(bit) for bit in bits]]
"""

LARGE = {"n": 60}
