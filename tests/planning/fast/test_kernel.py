"""The kernel gives the scores that ONNX Runtime and PyTorch give, or leaves the model to them."""

import random
from contextlib import suppress
from math import inf
from pathlib import Path

import numpy as np
import onnx
import pytest
from torch_network import as_weights, random_tensors, scores_of

from sofai import InputError, _native
from sofai.core import OutOfTime
from sofai.pddl import loads
from sofai.pddl._internal import compiled
from sofai.planning import domains
from sofai.planning.fast._model import BUNDLED, Model, ModelFile, on_kernel
from sofai.planning.training._architecture import Architecture
from sofai.planning.training._export import to_onnx
from sofai.planning.training._training_set import card_for

FERRY = Path(BUNDLED, "ferry.onnx")

# It has costs, a constant, wide static and fluent facts, and goals that are negated or repeated.
DEPOT = """
(define (domain depot) (:types crate place) (:constants dock - place)
  (:predicates (at ?c - crate ?p - place) (lane ?c - crate ?a ?b - place) (busy) (sealed ?c - crate)
               (went ?c - crate ?a ?b - place))
  (:functions (total-cost) (length ?a ?b - place))
  (:action move :parameters (?c - crate ?a ?b - place)
    :precondition (and (at ?c ?a) (lane ?c ?a ?b))
    :effect (and (not (at ?c ?a)) (at ?c ?b) (busy) (went ?c ?a ?b) (not (went ?c ?b ?a))
                 (increase (total-cost) (length ?a ?b))))
  (:action seal :parameters (?c - crate) :precondition (at ?c dock)
    :effect (and (sealed ?c) (not (busy)) (increase (total-cost) 1)))
  (:action open :parameters (?c - crate) :precondition (sealed ?c) :effect (not (sealed ?c))))
"""


def depot(crates):
    rng, places = random.Random(crates), ["dock", "p1", "p2", "p3"]
    names = [f"c{number}" for number in range(crates)]
    roads = [(a, b) for a in places for b in places if a != b]
    facts = [f"(= (length {a} {b}) {rng.randint(1, 9)})" for a, b in roads]
    facts += [f"(at {name} {rng.choice(places)})" for name in names]
    facts += [f"(lane {name} {a} {b})" for name in names for a, b in rng.sample(roads, 9)]
    goals = [f"(at {name} {rng.choice(places)})" for name in names]
    goals += [goals[0], "(not (busy))", "(sealed c0)", "(not (sealed c1))", "(not (at c1 p1))"]
    return loads(
        DEPOT,
        f"""(define (problem p) (:domain depot)
          (:objects {" ".join(names)} - crate p1 p2 p3 - place)
          (:init (= (total-cost) 0) {" ".join(facts)}) (:goal (and {" ".join(goals)}))
          (:metric minimize (total-cost)))""",
    )


def bundled(domain, size):
    return loads(domains.domain_text(domain), domains.generate(domain, size, goal="complete"))


def visits(task, count):
    """States with a focus, mostly one step apart, and sometimes an earlier one."""
    rng, states = random.Random(0), [task.initial_state]
    for _ in range(count):
        state = rng.choice(states) if rng.random() < 0.2 else states[-1]
        states.append(task.apply(state, rng.choice(task.applicable_actions(state))))
    return [(state._native, rng.sample(range(4), rng.randrange(3))) for state in states]


def assert_same_scores(task, model, reference, count=12):
    ours, theirs = (_native.Guide(compiled(task), each) for each in (model, reference))
    for state, focus in visits(task, count):
        found = {step: scores for step, *scores in ours.rank(state, focus)}
        expected = {step: scores for step, *scores in theirs.rank(state, focus)}
        # A near tie may put another step in the last place of the ranking.
        assert len(found) == len(expected) > 0
        assert len(found.keys() & expected.keys()) > len(expected) / 2
        for step in found.keys() & expected.keys():
            assert found[step] == pytest.approx(expected[step], abs=2e-4)


def untrained(task, architecture):
    """A network with random weights for the task's domain, and its file."""
    card, shapes = card_for("depot", [task], architecture), {}

    def measure(inputs):
        shapes.update({name: array.shape for name, array in inputs.items()})
        return np.zeros((len(inputs["traits"]), 2))

    probe = _native.Model.on_runtime(measure, card.layout(), card.decoder_settings())
    _native.Guide(compiled(task), probe).rank(task.initial_state._native, [])
    relations = 3 * 2 + 2 * 6 + 2  # `at` in four roles, and the two wide predicates
    sizes = (shapes["tokens"][1], relations, shapes["arguments"][1], shapes["traits"][1])
    network = random_tensors(architecture, *sizes)
    return network, ModelFile(to_onnx(as_weights(network), card))


def on_pytorch(network, file):
    return _native.Model.on_runtime(
        lambda inputs: scores_of(network, inputs).numpy(), file.layout, file.decoder_settings
    )


@pytest.mark.parametrize("kernel", _native.kernels())
@pytest.mark.parametrize("domain", domains.NAMES)
def test_the_bundled_models_score_as_on_onnx_runtime(domain, kernel):
    file = ModelFile(Path(BUNDLED, f"{domain}.onnx"))
    reference = Model(file, "cpu").compiled
    for size in (4, 70):  # the larger has twins, and more rows than one batch
        assert_same_scores(bundled(domain, size), on_kernel(file, kernel), reference)


@pytest.mark.parametrize("kernel", _native.kernels())
@pytest.mark.parametrize(
    "architecture",
    [
        Architecture(),
        Architecture(layers=2, counts=3, width=64, hidden=96, summary=20, inbox=800),
        Architecture(layers=0),
        Architecture(takes_advice=True),
    ],
)
def test_any_network_scores_as_in_pytorch(architecture, kernel):
    task = depot(30)
    network, file = untrained(task, architecture)
    assert_same_scores(task, on_kernel(file, kernel), on_pytorch(network, file))


@pytest.mark.parametrize("name", ["depot", *domains.NAMES])
def test_what_is_kept_from_earlier_states_never_changes_a_score(name):
    if name == "depot":
        task = depot(30)
        model = Model(untrained(task, Architecture(counts=3))[1]).compiled
    else:
        task = bundled(name, 40)
        model = Model(Path(BUNDLED, f"{name}.onnx")).compiled
    used = _native.Guide(compiled(task), model)
    for state, focus in visits(task, 150):
        assert used.rank(state, focus) == _native.Guide(compiled(task), model).rank(state, focus)


def test_a_size_that_the_kernel_does_not_take_runs_on_onnx_runtime():
    task = depot(3)
    network, file = untrained(task, Architecture(layers=1, width=24, hidden=40))
    assert on_kernel(file, "portable") is None
    assert_same_scores(task, Model(file).compiled, on_pytorch(network, file))


def first(graph, kind):
    return next(node for node in graph.node if node.op_type == kind)


def other_operator(graph):
    first(graph, "Relu").op_type = "Abs"


def other_reduction(graph):
    first(graph, "ScatterND").attribute[0].s = b"add"


def scaled_product(graph):
    first(graph, "Gemm").attribute.append(onnx.helper.make_attribute("alpha", 0.5))


def other_wiring(graph):
    norm = first(graph, "SkipLayerNormalization")
    norm.input[1] = norm.input[0]


def one_more_node(graph):
    graph.node[-1].output[0] = "raw"
    graph.node.append(onnx.helper.make_node("Neg", ["raw"], ["scores"]))


@pytest.mark.parametrize(
    "edit", [other_operator, other_reduction, scaled_product, other_wiring, one_more_node]
)
def test_an_edited_graph_runs_on_onnx_runtime(edit):
    edited = onnx.load(FERRY)
    edit(edited.graph)
    file = ModelFile(edited.SerializeToString())
    assert on_kernel(file, "portable") is None
    assert_same_scores(bundled("ferry", 4), Model(file).compiled, Model(file, "cpu").compiled, 2)


def test_a_file_that_is_cut_short_is_refused():
    content = FERRY.read_bytes()
    for size in [*range(0, len(content), 997), len(content) - 1]:
        with pytest.raises(InputError, match="move it away"):
            Model(content[:size])


def test_a_file_with_a_wrong_byte_is_refused_or_passed_on_or_runs():
    content, rng, task = FERRY.read_bytes(), random.Random(0), bundled("ferry", 3)
    # The structure is at both ends, and in the header before each weight.
    places = [*range(3000), *range(len(content) - 1500, len(content))]
    for weight in onnx.load(FERRY).graph.initializer:
        start = content.index(weight.SerializeToString())
        places += range(start - 4, start + 16)
    outcomes = set()
    for place in rng.sample(places, 600):
        damaged = bytearray(content)
        damaged[place] = rng.randrange(256)
        try:
            model = on_kernel(ModelFile(bytes(damaged)), _native.kernels()[0])
            if model is not None:
                _native.Guide(compiled(task), model).rank(task.initial_state._native, [])
            outcomes.add("passed on" if model is None else "runs")
        except (InputError, RuntimeError):
            outcomes.add("refused")
    assert outcomes == {"refused", "passed on", "runs"}


def test_an_unknown_kernel_is_an_error():
    with pytest.raises(ValueError, match="abacus"):
        on_kernel(ModelFile(FERRY), "abacus")


def test_grounding_for_advice_goes_on_from_slice_to_slice():
    task = depot(1000)
    _, file = untrained(task, Architecture(takes_advice=True))
    model = Model(file).compiled
    decoder = _native.Decoder(compiled(task), _native.Shape(compiled(task), inf), model)
    decoder.set_time_limit(60)
    decoder.prepare(False)

    def is_ready_after_a_slice():
        decoder.set_time_limit(0.0005)
        with suppress(OutOfTime):
            decoder.prepare(True)
            return True
        return False

    assert not is_ready_after_a_slice()
    assert any(is_ready_after_a_slice() for _ in range(10_000))
