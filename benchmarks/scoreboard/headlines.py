"""The README's table, which repeats the main figures of docs/performance.md."""

from scoreboard.figures import Figure, amount, number
from scoreboard.run_folder import RunFolder
from scoreboard.tables import markdown

# The title of each job, its sweeps, and what sofai had beside its time.
_PLANNING = (
    ("Classical planning", ["classical"], "no training"),
    ("Numeric planning", ["numeric", "numeric2026"], "no training"),
    ("Temporal planning", ["temporal"], "no training"),
    ("Optimal planning", ["optimal"], "no training"),
    ("Preferences and continuous change", ["preferences", "hybrid"], "no training"),
    ("Tasks with very many possible steps", ["large"], "no training beforehand"),
    ("One hard problem", ["practice"], "in which sofai also learns"),
    ("After learning a domain", ["ipc2023"], "after 2 minutes of learning"),
)


def table(run: RunFolder) -> str:
    planning = [_planning(run, *job) for job in _PLANNING]
    tuned = [_fleets(run), _specialists(run), *planning, _small_problems(run), _selection(run)]
    marked = [[f"{job} †", *cells] for job, *cells in tuned]
    header = ["Job", "sofai", "Its peers", "Conditions"]
    return markdown(header, [*marked, _validation(run), _lateness(run)])


def _planning(run: RunFolder, job: str, names: list[str], preparation: str) -> list[str]:
    sweeps = [run.sweep(name) for name in names]
    first = sweeps[0]

    def solved(config: str) -> int:
        return sum(sweep.solved(config) for sweep in sweeps)

    ours = f"Solves {solved(first.ours)} of {sum(sweep.problems for sweep in sweeps)}"
    others = sorted(first.others, key=solved, reverse=True)
    peers = ", ".join(f"{first.planner(config)} {solved(config)}" for config in others)
    return [job, ours, peers, f"{first.time_limit:g} s a problem, {preparation}"]


def _fleets(run: RunFolder) -> list[str]:
    overall = _named(
        "All", run.figures("test_operations.py::test_cost_beside_the_dispatchers/auto*")
    )
    ours = f"Its schedules cost {overall.ours:.2f} times as much"
    peers = "Greedy dispatchers that were written for them"
    return [
        "Fleets, shops and labs",
        ours,
        peers,
        f"{overall.column}; costs such as time or lateness",
    ]


def _specialists(run: RunFolder) -> list[str]:
    taken = run.figures("test_scheduling.py::test_beside_the_specialist")
    families = [figure for figure in taken if figure.peer is not None]
    ours = ", ".join(amount(each.ours, "%") for each in families) + " above the best known costs"
    peers = ", ".join(f"{each.peer} {amount(each.theirs, '%')}" for each in families)
    return [
        "Job shops, projects, routes",
        ours,
        peers,
        "5 s a problem; a mean for each of the three",
    ]


def _small_problems(run: RunFolder) -> list[str]:
    [times] = run.figures("test_plansformer.py::test_beside_kairos_with_other_work_between_calls")
    ours = f"{amount(times.ours, times.unit)}, or {times.lead:.1f} times as fast"
    peers = f"Kairos {amount(times.theirs, times.unit)}"
    conditions = "In one process, with other work between calls. As a command, Kairos starts sooner"
    return ["Small problems, with a bundled model", ours, peers, conditions]


def _selection(run: RunFolder) -> list[str]:
    mean = _named("Mean", run.figures("test_agent.py::test_selection_in_other_orders"))
    ours = f"Scores {amount(mean.ours, '%')}, where picking the quickest every time is 100%"
    conditions = "Recorded runs of real solvers, scored by their times"
    return ["Choosing among your solvers", ours, "Always using the best one scores 0%", conditions]


def _validation(run: RunFolder) -> list[str]:
    domains = run.figures("test_validation.py::test_text_to_verdict/*-valid")
    leads = [each.lead for each in domains if each.peer == "VAL, in batches"]
    ours = f"{number(round(min(leads)))} to {number(round(max(leads)))} times as fast, by domain"
    conditions = "Valid classical plans, with the task loaded"
    return ["Validating a plan", ours, "VAL, with 2,000 plans a call", conditions]


def _lateness(run: RunFolder) -> list[str]:
    [late] = run.figures("test_embedding.py::test_short_limits/in memory")
    ours = f"{amount(late.ours, late.unit)} late at the 99th percentile"
    return ["Keeping a time limit", ours, "", "Limits of 10 to 100 ms, on a quiet machine"]


def _named(start: str, figures: list[Figure]) -> Figure:
    return next(figure for figure in figures if figure.what.startswith(start))
