"""From a description in plain words to PDDL that passes tests, and a plan in those words.

`running` is the whole run. `solvers` offers a `draft`, and `judge` holds it against `sofai check`,
the planner, the `plan_tests` and, in `weakening`, the drafts before it.
"""
