"""The public job shops, projects and routing problems as models for CP-SAT and PyVRP."""

import re
from collections import defaultdict

from sofai.pddl import load


def task_of(problem):
    return load(problem.with_name("domain.pddl"), problem)


def initial_state_of(problem):
    """The arguments of the facts, by predicate, and the values, by function and arguments."""
    state = task_of(problem).initial_state
    facts, values = defaultdict(list), defaultdict(dict)
    for name, *arguments in (fact.strip("()").split() for fact in sorted(state.facts)):
        facts[name].append(tuple(arguments))
    for fluent, value in state.values.items():
        name, *arguments = fluent.strip("()").split()
        values[name][tuple(arguments)] = int(value)
    return facts, values


def intervals_in(model, lengths):
    horizon = sum(lengths.values())
    return {
        key: model.new_fixed_size_interval_var(model.new_int_var(0, horizon, ""), length, "")
        for key, length in lengths.items()
    }


def job_shop_model(model, facts, values):
    """Adds the resources. Returns the intervals, and the pairs of them that have a precedence."""
    intervals = intervals_in(model, values["processing-time"])
    by_stage = {(job, stage): each for (job, stage, _), each in intervals.items()}
    for (machine,) in facts["free"]:
        model.add_no_overlap(each for key, each in intervals.items() if key[2] == machine)
    following = dict(facts["next"])
    pairs = [
        (each, by_stage[job, following[stage]])
        for (job, stage), each in by_stage.items()
        if (job, following[stage]) in by_stage
    ]
    return intervals.values(), pairs


def project_model(model, facts, values):
    intervals = intervals_in(model, values["length"])
    for resource, size in values["available"].items():
        demands = [values["demand"][*activity, *resource] for activity in intervals]
        model.add_cumulative(intervals.values(), demands, size)
    pairs = [(intervals[(first,)], intervals[(second,)]) for first, second in facts["precedes"]]
    return intervals.values(), pairs


def cp_sat_makespan(problem, seconds):
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    add_resources = {"jobshop": job_shop_model, "project": project_model}[problem.parent.name]
    intervals, pairs = add_resources(model, *initial_state_of(problem))
    for first, second in pairs:
        model.add(first.end_expr() <= second.start_expr())
    makespan = model.new_int_var(0, sum(each.size_expr() for each in intervals), "")
    model.add_max_equality(makespan, [each.end_expr() for each in intervals])
    model.minimize(makespan)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    assert solver.solve(model) in (cp_model.OPTIMAL, cp_model.FEASIBLE), problem
    return solver.objective_value


def pyvrp_distance(problem, seconds):
    """A window's closing time is rounded down, which takes away the room to keep steps apart."""
    import pyvrp
    from pyvrp.stop import MaxRuntime

    text = problem.read_text()
    objects = task_of(problem).objects
    numbers = {
        tuple(fluent.split()): int(value)
        for fluent, value in re.findall(r"\(= \(([^()]+)\) (\d+)\)", text)
    }
    opens = {name: int(time) for time, name in re.findall(r"\(at (\d+) \(open (\w+)\)\)", text)}
    closes = {
        atom: int(time)
        for time, atom in re.findall(r"\(at (\d+)[.\d]* \(not \(([^()]+)\)\)\)", text)
    }

    model = pyvrp.Model()
    places = {name: model.add_location(0, 0) for name in ("depot", *objects["customer"])}
    model.add_depot(places["depot"])
    vehicles = objects["vehicle"]
    model.add_vehicle_type(
        len(vehicles), numbers["capacity", vehicles[0]], tw_late=closes["working-hours"]
    )
    for name in objects["customer"]:
        model.add_client(
            places[name],
            delivery=numbers["demand", name],
            service_duration=numbers["service-time", name],
            tw_early=opens.get(name, 0),
            tw_late=closes[f"open {name}"],
        )
    for (function, *ends), value in numbers.items():
        if function == "distance":
            model.add_edge(places[ends[0]], places[ends[1]], value, value)
    return model.solve(MaxRuntime(seconds), collect_stats=False, display=False).cost()
