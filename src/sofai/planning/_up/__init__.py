"""The parts of the engine in `sofai.planning.unified_planning`.

A problem is written as PDDL and planned for in doubles (`translation`). The plan is then carried
out on the problem itself in exact fractions (`state`, `execution`), and held to the problem's rules
of time (`timing`), which moving its steps can often meet (`rescheduling`).
"""
