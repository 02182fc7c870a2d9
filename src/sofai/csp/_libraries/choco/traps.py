"""Words for PyChoco's traps, whether they are seen in the text or while the model runs."""

TRAPS = {
    "unposted": "this constraint is never posted, so it is ignored: add .post()",
    "bare-comparison": (
        "a comparison such as x > 2 constrains nothing on its own: write "
        'model.arithm(x, ">", 2).post()'
    ),
    "always-true": (
        "Python tests a variable or a comparison of variables here, and that is always true (in "
        "if, and, or, not, in, min, max and a < b < c): use model.arithm, if_then, and_, or_ or "
        "not_, or compare values from solution.get_int_val"
    ),
    "maximizes": "set_objective maximises by default: pass maximize=False to minimise",
    "cut-short": (
        "a limit stopped this search, so solutions may be missing, and None or [] does not mean "
        "that there are none: remove the limit"
    ),
    "reversed-bounds": "the bounds are reversed: the lower bound comes first",
    "posted-twice": "this constraint is posted twice, which ends the process: post it once",
    "empty-list": "the list of variables is empty, which ends the process: skip the constraint",
    "knapsack-objective": (
        "with a knapsack constraint, Choco can miss the optimum unless it maximises that "
        "constraint's energy_sum: post two model.scalar constraints in its place"
    ),
    "lost-values": (
        "PyChoco bounds the result of % and ** by the end points alone, which loses values here: "
        "make a variable r with the right bounds, and post model.mod(x, 3, r) or "
        "model.times(x, x, r)"
    ),
    "distance-operator": (
        'distance takes only "=", "<" and ">", and "!=" with a number: for |x - y| >= z, post '
        'model.arithm(abs(x - y), ">=", z)'
    ),
    "shared-task": (
        "a task with an end or a duration that is a variable can serve only one cumulative: make "
        "new tasks from the same variables for each call"
    ),
    "second-search": (
        "this model has been searched before, and Choco does not start again, so this search "
        "misses solutions or finds none: search once, or build a new Model for each search"
    ),
    "no-objective": (
        "the problem asks for a best solution, and the model never optimises: use "
        "find_optimal_solution(objective, maximize)"
    ),
    "no-solver": "the model never runs a Choco search, so its solutions come from no constraints",
}
