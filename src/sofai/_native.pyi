"""The compiled core. `seconds` is always a time limit, past which `OutOfTime` is raised."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from threading import Event
from typing import Any, Literal, Self, TypeAlias, TypedDict, TypeVar

from numpy.typing import NDArray

from sofai.pddl._text import Fact, Goal, PlanLike
from sofai.pddl._verdict import Verdict

MAX_TEXT_BYTES: int
MAX_REPLY_BYTES: int
VAL_TOLERANCE: float
DEFAULT_TOLERANCE: float
SEPARATION: float
# Once the event in this variable is set, long calls in its context raise `OutOfTime`.
stop_event: ContextVar[Event | None]

# the name of a predicate or a function, and those of its arguments
Atom: TypeAlias = tuple[str, ...]
# valid, failed step or 0, correctness, value of the applicable prefix or NaN
Score: TypeAlias = tuple[bool, int, float, float]
# kind ("true", "false", "all", "any", "derived" or "formula"), text, values read, parts
Unmet: TypeAlias = tuple[str, str, str, list[Unmet]]
# deleted atoms, added atoms, and for each assignment: fluent, old value, amount, operator
Outcome: TypeAlias = tuple[list[str], list[str], list[tuple[str, float, float, str]]]
# a time, and the steps, or their starts and ends, that happen then
Happening: TypeAlias = tuple[float, list[str]]
# How many happenings came before it, its time, an event or "" where time passes, and what changes.
Interlude: TypeAlias = tuple[int, float, str, Outcome]
_S = TypeVar("_S", bound=Scored)

class Diagnosis(TypedDict):
    cause: str
    step: str
    line: int
    detail: str
    hint: str
    precondition: list[Unmet]
    goals: list[Unmet]
    violations: list[tuple[str, str, float | None]]
    time: float | None
    moment: str

class Scored:
    _task: Any
    _plan: str
    _score: Score
    _time_limit: float
    _tolerance: float
    _diagnosis: Diagnosis | None
    def __new__(
        cls, task: Any, plan: str, score: Score, time_limit: float = ..., tolerance: float = ..., /
    ) -> Self: ...
    @property
    def valid(self) -> bool: ...
    @property
    def failed_step(self) -> int | None: ...
    @property
    def correctness(self) -> float: ...
    @property
    def value(self) -> float | None: ...
    def __bool__(self) -> bool: ...

class Judge:
    def validate(
        self, plan: PlanLike, *, time_limit: float = ..., tolerance: float = ...
    ) -> Verdict:
        """Judge a plan, given as text or as a list of steps. A bad plan is never an exception."""

class State: ...

class Plan:
    """Ground steps that apply one after another from one task's initial state. It is immutable.

    The steps of a temporal task's plan have times.
    """

    @property
    def cost(self) -> float | None:
        """The task's metric after the last step, or the length without one. None if undefined."""
    def steps(self) -> list[str]:
        """The steps in the standard form, such as "(stack a b)"."""
    def text(self) -> str:
        """The steps, one to a line."""
    def prefix(self, length: int, /) -> Plan: ...
    def followed_by(self, rest: Plan, seconds: float, /) -> Plan:
        """With the steps of `rest` that then apply. Its task must have the same objects."""
    def belongs_to(self, task: Task, /) -> bool:
        """A temporal task and its planning form take each other's plans."""
    def __len__(self) -> int: ...

def timed_line(step: str, start: float, duration: float, /) -> str: ...

# the applicable prefix, valid, correctness, failed step
Checked: TypeAlias = tuple[Plan, bool, float, int | None]

class Task:
    def __init__(
        self, domain: str, problem: str, domain_file: str, problem_file: str, seconds: float, /
    ) -> None: ...
    def domain_name(self) -> str: ...
    def problem_name(self) -> str: ...
    def domain_digest(self) -> int: ...
    def is_temporal(self) -> bool: ...
    # csrc/temporal/one_step.h describes these forms. A sequential task is its own.
    def one_step_form(self, seconds: float = ...) -> Task: ...
    def planning_form(self, seconds: float = ...) -> Task: ...
    # csrc/execution/forms.h describes these. A task that is not under way is its own.
    def has_constraints(self) -> bool: ...
    def is_broken(self) -> bool: ...
    def least_cost(self) -> float | None: ...
    def needs_compiling(self) -> bool: ...
    def compiled_form(self, seconds: float, /) -> Task: ...
    def strict_form(self, only_goals: bool, seconds: float, /) -> Task | None: ...
    def is_exact_form(self) -> bool: ...
    def with_bookkeeping(self, plan: Plan, seconds: float, /) -> Plan: ...
    def settled_form(self, seconds: float, /) -> Task: ...
    def resumed_form(self, seconds: float, /) -> Task: ...
    def can_settle(self, seconds: float, /) -> bool: ...
    def is_doomed(self) -> bool: ...
    def open_windows(self) -> list[str]: ...
    def time(self) -> float: ...
    def is_under_way(self) -> bool: ...
    def running(self) -> list[tuple[str, float, float]]: ...
    def timed(self) -> list[tuple[float, Any]]: ...
    def has_deadlines(self) -> bool: ...
    def after(
        self, plan: str, time: float, skips_started: bool, checks: bool, seconds: float, /
    ) -> Task | Diagnosis: ...
    def after_step(self, step: str, seconds: float, /) -> Task | Diagnosis: ...
    def remains(
        self, plan: str, seconds: float, /
    ) -> tuple[Plan, bool, bool, str | None, float, float] | None: ...
    def schedule(
        self, plan: str, seconds: float, /
    ) -> list[tuple[float, float, float, list[int], list[int], list[int]]]:
        """The fields of csrc/execution/slack.h, for each step."""
    def forecast(
        self, plan: str, running_ends: list[float], seconds: float, /
    ) -> tuple[list[tuple[float, float]], list[int], list[int], list[int], Diagnosis | None]:
        """The fields of `Forecast` in csrc/execution/retiming.h, and the fault at its times."""
    def features(self) -> set[str]: ...
    def action_names(self) -> list[str]: ...
    def object_names(self) -> list[str]: ...
    def warnings(self) -> list[str]: ...
    def counts(self) -> dict[str, int]: ...
    def fact_hashes(self) -> tuple[bytes, bytes]: ...
    def object_types(self) -> dict[str, str]: ...
    def named_facts(self, state: State, /) -> list[Atom]: ...
    def literal_goals(self) -> list[tuple[Atom, bool]] | None:
        """Each goal's atom and whether it is negated, or None if a goal is not a literal."""
    def derive(
        self,
        state: State | None,
        add: Iterable[Fact],
        remove: Iterable[Fact],
        values: dict[Any, float],
        goals: Iterable[Goal] | None,
        add_objects: dict[str, str],
        remove_objects: Iterable[str],
        metric: str | None,
        seconds: float,
        /,
        **more: Any,
    ) -> Task:
        """`more` takes `constraints`, `clock_of`, `time`, `timed` and `running`, in that order."""
    def goal_texts(self) -> list[str]: ...
    def constraint_texts(self) -> list[str]: ...
    def require_type(self, name: str, /) -> None: ...
    def adopt_state(self, owner: Task, state: State, /) -> State:
        """A state of `owner`, a task of the same domain, in this task's numbers."""
    def state_names(
        self, state: State, /
    ) -> tuple[list[list[str]], list[tuple[list[str], float]]]: ...
    def named_state(
        self, facts: list[list[str]], values: list[tuple[list[str], float]], /
    ) -> State: ...
    def state_hash(self, state: State, /) -> int: ...
    def remainder_of(self, plan: str, seconds: float, /) -> tuple[Plan | None, str | None]:
        """The best suffix that solves this task, and the first text that is no step."""
    def repaired(self, plan: str, seconds: float, /) -> tuple[Plan, int]:
        """An old plan mended as far as it could be, and the number of gaps that were bridged."""
    def repaired_in_time(
        self, plan: Plan, due_by: float, seconds: float, /
    ) -> tuple[Plan, int] | None:
        """A timed plan with errands for every goal, and the number of orders that were inserted."""
    def with_bans(self, steps: str, seconds: float, /) -> Task: ...
    def write_problem(self, seconds: float, /) -> str: ...
    def write_rewritten(
        self, numbers: str, goal_as_action: bool, seconds: float, /
    ) -> tuple[str, str]: ...
    def survey(self, seconds: float, /) -> tuple[bool, str, float, bool, bool]: ...
    def check_plan(self, plan: Plan, seconds: float, /) -> Checked: ...
    def check_text(self, plan: str, seconds: float, /) -> Checked: ...
    def standard_steps(self, plan: str, /) -> list[str]: ...
    def footprints(
        self, plan: str, /
    ) -> tuple[list[list[tuple[int, int, bool, bool]]], list[tuple[int, str, float]]]: ...
    def count_steps(self, plan: str, /) -> int: ...
    def attach(
        self, judge: Judge, kind: type[Scored], plan_text: Callable[[Any], str], /
    ) -> None: ...
    def judge_many(
        self,
        kind: type[_S],
        plan_text: Callable[[Any], str],
        task: Any,
        plans: tuple[Any, ...],
        threads: int,
        seconds: float,
        tolerance: float,
        /,
    ) -> list[_S]: ...
    def replay(
        self, plan: str, seconds: float, tolerance: float, /
    ) -> tuple[list[Happening], list[Outcome], list[Interlude]]: ...
    def metric(self) -> Literal["minimize", "maximize"] | None: ...
    def explain(self, plan: str, seconds: float, tolerance: float, /) -> Diagnosis: ...
    def initial_state(self) -> State: ...
    def applicable(self, state: State, seconds: float, /) -> list[str]: ...
    def apply(self, state: State, step: str, seconds: float, /) -> State | Diagnosis: ...
    def state_after(self, plan: Plan, seconds: float, /) -> State: ...
    def random_walk(self, length: int, seed: int, seconds: float, /) -> State: ...
    def is_goal(self, state: State, seconds: float, /) -> bool: ...
    def facts(self, state: State, /) -> list[str]: ...
    def values(self, state: State, /) -> dict[str, float | str]: ...

def outline(
    text: str, kind: str, keywords: Sequence[str], room: int, seconds: float, /
) -> list[list[Any]] | None:
    """These sections as nested lists of words, or None if they are over `room` bytes long."""

def extract_plan(task: Task, reply: str, /) -> str:
    """The steps of a reply's final plan, one to a line."""

def all_steps(task: Task, fixed_statics: bool, most: int, /) -> list[str]:
    """The steps that the types allow, and with `fixed_statics` also the facts that never change."""

def all_atoms(task: Task, numeric: bool, fixed_statics: bool, most: int, /) -> list[str]:
    """The atoms or numeric fluents that the types allow. `fixed_statics` leaves static ones out."""

class Solve:
    """What the calls of one solve share: the model of its task, and one budget for memory."""

    def __init__(self, task: Task, memory_cap: int, /) -> None: ...
    def set_aside(self, size: int, /) -> None:
        """Count bytes that no budget sees. A negative number gives them back."""
    @property
    def peak_bytes(self) -> int: ...
    @property
    def groundings(self) -> int:
        """How often its task has been grounded."""

current_solve: ContextVar[Solve]

def worker_names(optimal: bool = False) -> list[str]:
    """The rows of the engine's table, in order."""

class Simulation:
    """The search in time at work on one temporal task."""

    def __init__(self, task: Task, memory_cap: int, seed: int = 0) -> None: ...
    def run(self, seconds: float, grace: float = 0.0) -> Plan | None:
        """Work on until there is a better plan, the search has ended, or the time is up.

        It may take `grace` seconds more to finish shortening a plan.
        """
    def offer(self, plan: Plan, /) -> None:
        """Give it a valid plan to beat."""
    @property
    def status(self) -> Literal["searching", "out of memory", "nothing left"]: ...
    @property
    def expansions(self) -> int: ...
    @property
    def ticks(self) -> int: ...

class Search:
    """The embedded planner at work on one task.

    `shares` multiplies the shares of the workers that it names, and 0 leaves one out.
    """

    def __init__(
        self,
        task: Task,
        memory_cap: int,
        optimal: bool = False,
        threads: int = 1,
        seed: int = 0,
        shares: dict[str, float] = {},
    ) -> None: ...
    def run(
        self, seconds: float, check: Callable[[], None] | None = None, grace: float = 0.0
    ) -> Plan | None:
        """Work on until there is a better plan, the search has ended, or the time is up.

        `check` is called now and then in place of the look for Ctrl-C, and stops it by raising.
        It may take `grace` seconds more to finish shortening its first plan.
        """
    def suggest(self, prefix: Plan, /) -> None:
        """Give it a plan to try to complete, in place of any before."""
    def offer(self, plan: Plan, /) -> None:
        """Give it a valid plan to improve on."""
    def guide(self, model: Model, /) -> None:
        """Let a model on the kernel, which takes the task, guide one search for a first plan."""
    @property
    def status(
        self,
    ) -> Literal[
        "searching", "optimal", "unsolvable", "unbounded", "out of memory", "nothing left"
    ]: ...
    @property
    def worker(self) -> str | None:
        """The one that found the latest plan."""
    @property
    def work(self) -> dict[str, float]:
        """The ticks of each worker that has done any."""
    @property
    def lower_bound(self) -> float:
        """No plan costs less. Under `maximize`, a cost is the metric with its sign changed."""
    @property
    def open_goals(self) -> int | None: ...
    @property
    def is_grounded(self) -> bool: ...
    @property
    def expansions(self) -> int: ...

def estimates(task: Task, memory_cap: int, /) -> dict[str, float]:
    """What each heuristic says of the initial state. Empty if grounding shows there is no plan."""

def try_optimal_methods(task: Task, seconds: float, memory_cap: int, /) -> dict[str, float]:
    """What each heuristic and pruning method of the optimal search does with a small task."""

def is_hopeless(task: Task, seconds: float, memory_cap: int, /) -> bool: ...
def faults_in_dynamics(task: Task, seconds: float, memory_cap: int, /) -> list[str]: ...
def why_not_plannable(task: Task, seconds: float, memory_cap: int, /) -> list[str]: ...
def why_unsolvable(task: Task, seconds: float, memory_cap: int, /) -> list[str]:
    """The sentences that it has when it is done, or when its time or memory runs out."""

MOST_FINDINGS_OF_A_KIND: int
# A section's keyword, the name of an action, and a word or an atom there.
_Place = tuple[str, str, str]
_Findings = list[tuple[_Place, str]]

def survey(
    task: Task, seconds: float, memory_cap: int, /
) -> tuple[_Findings, _Findings, _Findings, _Findings]:
    """Warnings, notes, notes on the domain and idle actions. With no memory it grounds nothing."""

def find_errors(
    domain: str, problem: str, domain_file: str, problem_file: str, /
) -> list[tuple[str, int, int, str]]:
    """The file, line, column and cause of each independent error in texts that `Task` refuses."""

def locate(text: str, kind: str, places: list[_Place], /) -> list[str]:
    """The position of each place in a domain's or a problem's text, as ":line:column"."""

def goals_out_of_reach(task: Task, seconds: float, memory_cap: int, /) -> list[str]:
    """The atoms of the goal that no plan could make true, even without deletes."""

class StateSpace:
    def __init__(self, task: Task, seconds: float, memory_cap: int, most_steps: int, /) -> None: ...
    def compute_costs(self, task: Task, seconds: float, /) -> float | None:
        """Label all states for this task. Its optimal cost, or None if it is not in this space."""
    def steps(self) -> int: ...
    def __getitem__(self, index: int, /) -> State: ...
    def __len__(self) -> int: ...

class Shape:
    def __init__(self, task: Task, seconds: float, /) -> None: ...
    @property
    def fingerprint(self) -> int: ...

class Layout:
    def __init__(
        self,
        channels: Sequence[Sequence[int]],
        layers: int,
        counts: int,
        takes_advice: bool,
        looks_ahead: bool,
        sees_chains: bool,
        /,
    ) -> None: ...

class DecoderSettings:
    def __init__(self, has_dead_ends: bool, advice: int, /) -> None: ...

def channels(task: Task, shape: Shape, /) -> list[tuple[int, int]]: ...
def kernels() -> list[str]:
    """The names of the kernels that this processor can run, the fastest first."""

def saturate_kernel(name: str, rounds: int, /) -> float:
    """Keep the multipliers busy with work that touches no memory, and count the multiply-adds."""

class OnnxFile:
    def __init__(self, content: bytes, /) -> None:
        """Raises ValueError if the content is damaged."""
    def metadata(self) -> dict[bytes, bytes]: ...
    def input_count(self) -> int: ...

class Model:
    @staticmethod
    def on_kernel(
        file: OnnxFile, layout: Layout, decoder_settings: DecoderSettings, kernel: str, /
    ) -> Model | None:
        """None if the file's graph is not one that the kernel computes."""
    @staticmethod
    def on_runtime(
        run: Callable[[dict[str, NDArray[Any]]], NDArray[Any]],
        layout: Layout,
        decoder_settings: DecoderSettings,
        /,
    ) -> Model:
        """`run` takes the graph's inputs by name, and returns its scores."""

class Rollout:
    @property
    def plan(self) -> Plan:
        """If it is not `solved`, the first prefix that met the most goals."""
    @property
    def solved(self) -> bool: ...
    @property
    def out_of_time(self) -> bool: ...
    @property
    def goals_met(self) -> int: ...
    @property
    def progress(self) -> float:
        """The share of the goals that the plan meets."""
    @property
    def confidence(self) -> float: ...

class Decoder:
    def __init__(self, task: Task, shape: Shape, model: Model, /) -> None: ...
    def set_time_limit(self, seconds: float, /) -> None:
        """From now, for all later calls together."""
    def prepare(self, is_advised: bool, /) -> bool:
        """Set up for single strategies, and say whether they will have advice."""
    def keep_advice_cheap(self) -> None:
        """Have `decode` ground no large task."""
    def ground_nothing_large(self) -> None:
        """The same, unless another solver has grounded the task."""
    def begin_restless(self) -> None:
        """Its first walk wears out the objects that it uses in vain. See csrc/policy/greedy.h."""
    def was_advised(self) -> bool:
        """Whether the best plan of `decode` was found with advice."""
    def set_temperature(self, temperature: float, seed: int, /) -> None: ...
    def decode(self) -> Rollout:
        """Try the strategies in turn. After running out of time, it goes on where it was."""
    def strategy(self) -> str:
        """What found the plan that `decode` returned last."""
    def greedy(self) -> Rollout: ...
    def cautious(self) -> Rollout: ...
    def beam(self, width: int, bound: int, /) -> Rollout: ...
    def search(self, most_passes: int, /) -> Rollout:
        """Best-first search from the states along the last greedy plan."""
    def walk(self) -> Plan:
        """All steps of the last greedy decoding, also those that led nowhere."""
    def passes(self) -> int: ...
    def multiply_adds(self) -> float:
        """How many the kernel has done."""

def shorten(plan: Plan, seconds: float = ...) -> Plan:
    """Drop needless steps as the decoder does, for at most `seconds`."""

class Guide:
    def __init__(self, task: Task, model: Model, /) -> None: ...
    def rank(self, state: State, focus: Sequence[int], /) -> list[tuple[str, float, float]]:
        """The best steps, each with its logits for being optimal and lasting."""
    def roll_out(self, state: State, most_steps: int, /) -> tuple[list[str], int, bool]:
        """The steps, how many of them meet the most goals, and whether those are all goals."""

class Examples:
    advice_share: float  # the chance that a call labels its states with advice
    lookahead_share: float  # the chance that this advice comes from a lookahead
    def __init__(self, layout: Layout, capacity: int, /) -> None: ...
    def label_walks(
        self, task: Task, space: StateSpace, count: int, noise: float, scatter: float, seed: int, /
    ) -> None: ...
    def label_mistakes(self, space: StateSpace, walk: Plan, count: int, /) -> None: ...
    def label_dead_end(self, walk: Plan, detour: Plan, /) -> None:
        """The last step of `walk` leads into a dead end, and `detour` takes another there."""
    def label_plan(
        self, plan: Plan, first: int, count: int, seed: int, seconds: float, /
    ) -> None: ...
    def sizes(self) -> tuple[int, int, int, int]:
        """The numbers of features, relations, parameters and traits."""
    def has_dead_ends(self) -> bool: ...
    def __getitem__(self, index: int, /) -> dict[str, NDArray[Any]]:
        """The inputs of the model's graph, and the `labels`."""
    def __len__(self) -> int: ...

# By name: a shape, and the values as floats. csrc/training/weights.cpp has the names.
Weights: TypeAlias = dict[str, tuple[tuple[int, ...], bytes]]

class Trainer:
    def __init__(
        self, pool: Examples, architecture: Sequence[int], seed: int, kernel: str, /
    ) -> None:
        """A new network for examples like those of `pool`. Its sizes are as in weights.h."""
    def step(
        self, batch: Sequence[tuple[Examples, Sequence[int]]], exact: int, learning_rate: float, /
    ) -> float:
        """Learn from a batch whose first `exact` examples have exact labels. Returns the loss."""
    def weights(self) -> Weights: ...
    def mean_weights(self) -> Weights: ...
    def gradient(self) -> Weights:
        """That of the latest step."""

class SubproblemMaker:
    """csrc/labels/subproblems.h describes it."""

    def __init__(self, task: Task, share: float, seed: int, seconds: float, /) -> None: ...
    def has_targets(self) -> bool: ...
    def subproblem(self, goals: int, spare: int, seed: int, seconds: float, /) -> Task: ...

def miniature(task: Task, size: int, seed: int, seconds: float, /) -> Task:
    """csrc/labels/miniatures.h describes it."""

def plain_goals(task: Task, seconds: float, /) -> Task:
    """The task with literals and comparisons that imply its goal, or itself if that is plain."""

def with_one_goal(task: Task, index: int, /) -> Task: ...
def object_kinds(task: Task, /) -> dict[str, int]:
    """For each object, a hash of its types and its static unary facts."""

class Outlook:
    """What a solver is expected to bring for each length of turn. See csrc/agent/outlook.h."""

    def __init__(
        self,
        spans: Sequence[tuple[float, float, float, float]],
        left: float,
        price: float,
        fee: float,
        tried: float,
        resumes: bool,
        stalled: Sequence[float],
        /,
    ) -> None: ...
    @property
    def chance(self) -> float: ...
    @property
    def value(self) -> float: ...
    @property
    def rate(self) -> float: ...
    def within(self, seconds: float, /) -> float: ...
    def plan(
        self, fallback: Outlook | None, left: float, rival: float | None, /
    ) -> tuple[float, float, float]:
        """The length, the value and the score of its best turn."""
