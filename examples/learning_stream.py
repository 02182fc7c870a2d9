"""A planner meets a new domain, and learns it from a stream of problems.

python examples/learning_stream.py [PLOT.png]   (needs the extra sweep)
"""

import sys
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure

from sofai.pddl import loads
from sofai.planning import Planner

DOMAIN = """(define (domain couriers) (:types van parcel - thing town)
  (:predicates (at ?x - thing ?t - town) (in ?p - parcel ?v - van) (road ?a ?b - town))
  (:action drive :parameters (?v - van ?a ?b - town)
    :precondition (and (at ?v ?a) (road ?a ?b)) :effect (and (not (at ?v ?a)) (at ?v ?b)))
  (:action load :parameters (?p - parcel ?v - van ?t - town)
    :precondition (and (at ?v ?t) (at ?p ?t)) :effect (and (not (at ?p ?t)) (in ?p ?v)))
  (:action unload :parameters (?p - parcel ?v - van ?t - town)
    :precondition (and (at ?v ?t) (in ?p ?v)) :effect (and (not (in ?p ?v)) (at ?p ?t))))"""
BATCHES, BATCH = 6, 20
SOLVING, REFLECTING, LEARNING = 5, 2, 30  # seconds


def problem(rng):
    """2 to 60 parcels, on a ring of towns with as many shortcuts."""
    parcels = [f"p{number}" for number in range(rng.randint(2, 60))]
    towns = [f"t{number}" for number in range(3 + len(parcels) // 2)]
    vans = [f"v{number}" for number in range(1 + len(parcels) // 10)]
    roads = [
        *zip(towns, towns[1:] + towns[:1], strict=True),
        *(rng.sample(towns, 2) for _ in towns),
    ]
    facts = [f"(road {a} {b}) (road {b} {a})" for a, b in roads]
    facts += [f"(at {thing} {rng.choice(towns)})" for thing in vans + parcels]
    goals = [f"(at {parcel} {rng.choice(towns)})" for parcel in parcels]
    objects = f"{' '.join(vans)} - van {' '.join(parcels)} - parcel {' '.join(towns)} - town"
    return loads(
        DOMAIN,
        f"""(define (problem deliveries) (:domain couriers) (:objects {objects})
              (:init {" ".join(facts)}) (:goal (and {" ".join(goals)})))""",
    )


def plot(shares, times, slow_times, costs, path):
    figure = Figure(figsize=(10, 2.8), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    seen = range(BATCH, BATCH * BATCHES + 1, BATCH)
    left.plot(seen, shares, "o-", clip_on=False)
    left.set(title="Answered by S1 (%)", xlabel="Problems seen", ylim=(0, None))
    middle.plot(seen, times, "o-", label="SOFAI")
    middle.plot(seen, slow_times, "s--", label="S2 alone")
    middle.set(title="Mean time a problem (ms)", xlabel="Problems seen", ylim=(0, None))
    middle.legend()
    right.plot(seen, costs, "o-")
    right.set(title="Cost, over that of S2 alone (%)", xlabel="Problems seen")
    figure.savefig(path)


def main():
    rng, shares, times, slow_times, costs = Random(0), [], [], [], []
    slow = Planner(s1="none", s2="search")
    with TemporaryDirectory() as memory:
        planner = Planner(s1="plansformer", s2="search", memory=memory)
        for batch in range(BATCHES):
            if batch:
                planner.reflect(REFLECTING)
                planner.learn(time_limit=LEARNING)
            tasks = [problem(rng) for _ in range(BATCH)]
            results = [planner.solve(task, SOLVING) for task in tasks]
            shares.append(100 * fmean(result.system == 1 for result in results))
            times.append(1000 * fmean(result.seconds for result in results))
            slow_results = [slow.solve(task, SOLVING) for task in tasks]
            slow_times.append(1000 * fmean(result.seconds for result in slow_results))
            pairs = zip(results, slow_results, strict=True)
            costs.append(100 * fmean(a.cost / b.cost for a, b in pairs if a.cost and b.cost))
            solved = sum(result.status == "solved" for result in results)
            print(
                f"batch {batch + 1}: {solved} solved, {shares[-1]:.0f}% by S1, "
                f"mean {times[-1]:.0f} ms; S2 alone {slow_times[-1]:.0f} ms; "
                f"{costs[-1]:.0f}% of its cost"
            )
    if len(sys.argv) > 1:
        plot(shares, times, slow_times, costs, sys.argv[1])


if __name__ == "__main__":
    main()
