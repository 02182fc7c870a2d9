"""Words for CP-SAT's traps, whether they are seen in the text or while the model runs."""

TRAPS = {
    "bare-comparison": (
        "a comparison such as x > 2 constrains nothing on its own: write model.add(x > 2)"
    ),
    "cut-short": (
        "a limit, a gap or stop_search ended this search, so solutions may be missing, and it "
        "does not show that there are none: remove that"
    ),
    "no-enumeration": (
        "the callback gets only one solution: set solver.parameters.enumerate_all_solutions = True"
    ),
    "enumerates-objective": (
        "with an objective, the callback gets only solutions that improve on the last: solve for "
        "the optimum, add objective == optimum, call clear_objective(), and then enumerate"
    ),
    "second-objective": (
        "this replaces the earlier objective: call minimize or maximize once, on a weighted sum"
    ),
    "no-objective": (
        "the problem asks for a best solution, and the model never optimises: use "
        "model.minimize or model.maximize"
    ),
    "no-solver": "the model never runs a CP-SAT search, so its solutions come from no constraints",
}
