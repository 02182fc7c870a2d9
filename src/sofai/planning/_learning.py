"""Learning a domain's model, and putting it in the memory if it is no worse than the one there."""

from collections.abc import Callable, Iterable, Sequence
from math import inf

from sofai import _native
from sofai._system.files import check_writable, write_file
from sofai._system.memory import MemoryFolder
from sofai._system.onnx_runtime import AUTO
from sofai.core import Agent, Budget
from sofai.core._reflection import Regret
from sofai.errors import InputError
from sofai.pddl import Task
from sofai.pddl._derive import with_plain_goals
from sofai.pddl._internal import compiled, domain_key, planning_form, size_of, source_of
from sofai.planning._adoption import Solve, objection_to
from sofai.planning._episodes import Episodes
from sofai.planning._result import Learning
from sofai.planning._world import Answer
from sofai.planning.fast._model import Model, bundled_models
from sofai.planning.fast._plansformer import Plansformer
from sofai.planning.training._evaluation import count_solved, evaluate, evaluation_seconds
from sofai.planning.training._shrinking import teaches_nothing

Case = tuple[Task, list[str] | None]  # with a valid plan, if one is known

_MOST_EPISODES = 500  # of each domain; more could not be labelled in the minutes that users give
# The largest problems are kept out of training: enough to compare models, and few enough to
# try every checkpoint on.
_HELD_OUT_SHARE = 0.12
_MOST_HELD_OUT = 20
# Of one evaluation. With less, the quickest way to decode would win over the best.
_SECONDS_PER_HELD_OUT = 0.28
# The closing trials take the time of this many checkpoint trials: one for the old model on the
# held-out problems, and three for counting what is solved among all of them. The comparison with
# `search` gets what those leave, and two more.
_CLOSING_EVALUATIONS = 6


def learn_domains(
    agent: Agent[Task, Answer],
    memory: MemoryFolder,
    episodes: Episodes,
    tasks: Iterable[Task] | None,
    budget: Budget,
    seed: int,
    report: Callable[[str], None],
    solve: Solve | None,
) -> list[Learning]:
    """Learn from `tasks`, or else from each domain's episodes, and give the agent the models.

    With `solve`, a model must also stand comparison with `search` alone.
    """
    groups = _remembered_cases(episodes, memory) if tasks is None else [_given_cases(tasks)]
    learnings = []
    for done, cases in enumerate(groups):
        turn = budget.portion(budget.left / (len(groups) - done))
        learning = learn_domain(cases, memory, turn, seed, report, solve)
        learnings.append(learning)
        if learning.model is None:
            continue
        for key in {domain_key(task) for task, _ in cases}:
            if agent.regrets[key].gain:  # it was about the old model
                agent.regrets[key] = Regret()
        for solver in agent.s1:
            if isinstance(solver, Plansformer):
                model = Model(learning.model, solver.provider)
                solver.models[model.card.fingerprint] = model
    return learnings


def _remembered_cases(episodes: Episodes, memory: MemoryFolder) -> list[list[Case]]:
    """The episodes that a model can learn from, grouped by the structure of their domains."""
    groups: dict[int, list[Case]] = {}
    for key in episodes.domains():
        for episode in episodes.latest(key, _MOST_EPISODES):
            task = learning_form(episode.task)
            is_usable = episode.plan is not None and task.validate(episode.plan).valid
            case = task, episode.plan if is_usable else None
            groups.setdefault(fingerprint_of(task), []).append(case)
    if not groups:
        raise InputError(f"{memory.path} holds no problem to learn from")
    return list(groups.values())


def _given_cases(given: Iterable[Task]) -> list[Case]:
    """Refuse problems that no one model could learn from."""
    tasks = list(given) if isinstance(given, Iterable) else [given]
    if not tasks:
        raise InputError("no problem to learn from")
    for task in tasks:
        if not isinstance(task, Task):
            raise InputError(f"learn takes tasks from sofai.pddl.load, not {task!r:.80}")
        file = source_of(task).problem_file
        if fingerprint_of(task) != fingerprint_of(tasks[0]):
            first_file = source_of(tasks[0]).problem_file
            raise InputError(f"{file}: its domain is not that of {first_file}")
    return [(learning_form(task), None) for task in tasks]


def learning_form(task: Task, seconds: float = inf) -> Task:
    """The task as a model sees it: sequential, and with a plain goal."""
    return with_plain_goals(planning_form(task, seconds), seconds)


def fingerprint_of(task: Task) -> int:
    return _native.Shape(compiled(planning_form(task)), inf).fingerprint


def learn_domain(
    cases: Sequence[Case],
    memory: MemoryFolder,
    budget: Budget,
    seed: int,
    report: Callable[[str], None],
    solve: Solve | None,
) -> Learning:
    cases = _distinct_by_size(cases)
    tasks = [task for task, _ in cases]
    seconds = evaluation_seconds(budget.left)
    fingerprint = fingerprint_of(tasks[0])
    path = memory.model(fingerprint)
    check_writable(memory.models)  # fail now, and not after the training
    # The smallest problem that can teach something stays in training.
    least = next((count for count, task in enumerate(tasks, 1) if not teaches_nothing(task)), None)
    most = min(_MOST_HELD_OUT, int(seconds / _SECONDS_PER_HELD_OUT))
    share = max(min(round(_HELD_OUT_SHARE * len(cases)), most), 1)
    kept = min(share, len(cases) - least) if least else 0
    trial = tasks[-kept:]  # all of them, if none can be spared

    new = None
    if least is None:
        report("nothing to learn from: in each problem the hard goals hold already, or cannot")
    else:
        from sofai.planning.training._learner import learn

        span = budget.portion(max(budget.left - _CLOSING_EVALUATIONS * seconds, budget.left / 2))
        new = learn(cases[: len(cases) - kept], trial, span, seed, report)
        if new is None:
            report("no state was labelled in time: give smaller problems, or more time")

    report("comparing models")
    model = Model(path) if path.exists() else bundled_models(AUTO).get(fingerprint)
    before = evaluate(model, trial, seconds) if model else None
    solved = None  # by the model in use
    adopted = False
    if new is not None and (before is None or new.evaluation.no_worse_than(before)):
        if model:  # now, since the comparison with `search` may take all the time that is left
            solved = count_solved(model, tasks, 1.5 * seconds)
        solved_anew = count_solved(new.model, tasks, (3 if solved is None else 1.5) * seconds)
        # Easy problems cannot show what the old model knows of hard ones, so a tie keeps it.
        is_tie = before is not None and before.no_worse_than(new.evaluation)
        adopted = solved_anew > ((solved or 0) if is_tie else 0)
        if adopted and solve is not None:
            objection = objection_to(new.model, tasks, solve, budget.portion(4 * seconds))
            adopted = objection is None
            if not adopted:
                report(f"with the new model the planner did worse than search alone: {objection}")
        if adopted:
            write_file(path, new.content)
            solved = solved_anew
    if solved is None:
        solved = count_solved(model, tasks, 2 * seconds) if model else 0
    return Learning(
        tasks[0].domain_name,
        len(tasks),
        solved,
        kept,
        before.solved if before and kept else 0,
        new.evaluation.solved if new and kept else 0,
        path if adopted else None,
    )


def _distinct_by_size(cases: Sequence[Case]) -> list[Case]:
    """One case for each problem's text, the smallest first."""
    distinct: dict[tuple[str, str], Case] = {}
    for task, plan in cases:
        source = source_of(task)
        distinct[source.domain, source.problem] = (task, plan)
    return sorted(distinct.values(), key=_size)


def _size(case: Case) -> int:
    size = size_of(case[0])
    return size.objects + size.goals
