import json
import random
import re
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import onnx
import pytest
from interpreter import parse, text
from locks import locks

from sofai import InputError
from sofai._system.onnx_runtime import runtime
from sofai.core import Budget, Context, Declined, Proposal
from sofai.pddl import load, loads
from sofai.planning import Planner, domains
from sofai.planning.fast._model import BUNDLED, ModelFile
from sofai.planning.fast._plansformer import Plansformer
from sofai.planning.training._labeller import Labeller

FERRY = Path(BUNDLED, "ferry.onnx")


def propose(task, seconds=20.0, **options):
    proposal = Plansformer(**options).solve(task, Context(Budget(seconds)))
    return Proposal(proposal.answer.steps(), proposal.confidence, proposal.note)


def bundled(domain, size, **options):
    return loads(domains.domain_text(domain), domains.generate(domain, size, **options))


def with_card(memory, changes):
    """A memory that holds the ferry model with another card."""
    model, card = onnx.load(FERRY), ModelFile(FERRY).card
    onnx.helper.set_model_props(model, card._replace(**changes).metadata())
    (memory / "models").mkdir()
    onnx.save(model, memory / "models/m.onnx")
    return memory


def disguised(domain, problem, rng):
    """The same task with every name changed, and every list in another order."""
    domain, problem = (parse(re.sub(";.*", "", each)) for each in (domain, problem))
    (predicates,) = [section[1:] for section in domain if section[0] == ":predicates"]
    arities = {name: sum(word[0] == "?" for word in rest) for name, *rest in predicates}
    orders = {name: rng.sample(range(arity), arity) for name, arity in arities.items()}

    def shuffled(items):
        return rng.sample(list(items), len(items))

    def typed(words):
        pairs, waiting = [], []
        for word in (words := iter(words)):
            if word == "-":
                kind = next(words)
                pairs, waiting = pairs + [(name, "-", kind) for name in waiting], []
            else:
                waiting.append(word)
        return pairs + [(name, "-", "object") for name in waiting]

    def change(form):
        if isinstance(form, str):
            kept = form in ("-", "object", "define", "domain", "problem", "and", "not")
            return (
                form
                if kept or form[0] == ":"
                else form[0] * (form[0] == "?") + form[::-1].strip("?") + "x"
            )
        head, *rest = form
        if head in orders:
            groups = typed(rest) if "-" in rest else [(word,) for word in rest]
            rest = [word for place in orders[head] for word in groups[place]]
        elif head in ("and", ":init", ":predicates", ":types"):
            rest = shuffled(rest)
        elif head == "define":
            rest[1:] = shuffled(rest[1:])
        elif head == ":objects":
            rest = [word for group in shuffled(typed(rest)) for word in group]
        elif head == ":action":
            rest[2] = [word for group in shuffled(typed(rest[2])) for word in group]
        return tuple(map(change, (head, *rest)))

    return loads(text(change(domain)), text(change(problem)))


@pytest.mark.parametrize("goal", ["usual", "complete", "partial"])
@pytest.mark.parametrize("domain", domains.NAMES + domains.IPC_NAMES)
def test_each_model_finds_nearly_optimal_plans(domain, goal):
    labeller, ratios = Labeller(), []
    for seed in range(20):
        task = bundled(domain, 4, seed=seed, goal=goal)
        proposal = propose(task)
        assert task.validate(proposal.answer).valid
        assert 0.5 < proposal.confidence <= 1
        ratios.append(len(proposal.answer) / labeller.optimal_cost(task))
    assert 1 <= fmean(ratios) < 1.05


@pytest.mark.parametrize("domain", domains.NAMES + domains.IPC_NAMES)
def test_a_renamed_and_reordered_domain_gets_the_model(domain):
    texts = domains.domain_text(domain), domains.generate(domain, 5)
    expected = len(propose(loads(*texts)).answer)
    for seed in range(5):
        task = disguised(*texts, random.Random(seed))
        proposal = propose(task)
        assert f"the {domain} model" in proposal.note
        assert task.validate(proposal.answer).value == pytest.approx(expected, abs=1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(and (holding ?upper) (clear ?lower))\n", "(holding ?upper)\n"),
        ("(on ?upper ?lower) (clear ?upper))))", "(on ?lower ?upper) (clear ?upper))))"),
    ],
)
def test_another_domain_of_the_same_name_does_not(old, new):
    domain = domains.domain_text("blocksworld")
    assert domain.count(old) == 1
    with pytest.raises(Declined, match="no model"):
        propose(loads(domain.replace(old, new), domains.generate("blocksworld", 4)))


@pytest.mark.parametrize(
    ("folder", "model"),
    [
        ("validation/logistics00", "ipc-logistics"),
        ("validation/logistics98", "ipc-logistics"),
        ("validation/miconic", "ipc-miconic"),
    ],
)
def test_the_domains_of_the_competitions_get_their_models(data, folder, model):
    (problem,) = (path for path in (data / folder).iterdir() if path.name != "domain.pddl")
    task = load(data / folder / "domain.pddl", problem)
    proposal = propose(task)
    assert f"the {model} model" in proposal.note
    assert task.validate(proposal.answer).valid


@pytest.mark.parametrize(
    "goal",
    [
        "(or (and (on b1 b2) (on b2 b3)) (and (on b3 b4) (on b4 b1) (on b1 b2)))",
        "(forall (?x) (clear ?x))",
        "(and (exists (?x) (and (on ?x b1) (on b2 ?x))) (exists (?x) (on ?x b3)))",
    ],
)
def test_a_bundled_model_takes_a_compound_goal(goal):
    problem = domains.generate("blocksworld", 6).split("(:goal")[0] + f"(:goal {goal}))"
    task = loads(domains.domain_text("blocksworld"), problem)
    assert task.validate(propose(task).answer).valid


def test_it_gives_up_on_an_impossible_goal_with_the_best_prefix():
    goal = "(:goal (and (on b1 b2) (on b2 b1)"
    problem = domains.generate("blocksworld", 9).split("(:goal")[0] + goal + ")))"
    task = loads(domains.domain_text("blocksworld"), problem)
    proposal = propose(task)
    verdict = task.validate(proposal.answer)
    assert (verdict.failed_step, verdict.correctness) == (None, 0.5)
    assert proposal.confidence <= 0.5


def test_it_handles_many_more_blocks_than_it_was_trained_on():
    task = bundled("blocksworld", 60)
    assert task.validate(propose(task).answer).value <= 4 * 60


def test_twins_keep_the_moves_few_and_the_plan_whole():
    task = bundled("gripper", 300, places=2)
    assert task.validate(propose(task).answer).valid


def test_the_models_are_small():
    sizes = [model.stat().st_size for model in Path(BUNDLED).glob("*.onnx")]
    assert max(sizes) < 1_000_000


def test_a_newer_or_damaged_model_is_refused(tmp_path):
    model = onnx.load(FERRY)
    onnx.helper.set_model_props(model, {"sofai.format": "4"})
    (tmp_path / "models").mkdir()
    onnx.save(model, tmp_path / "models/m.onnx")
    with pytest.raises(InputError, match="format version 4"):
        Planner(memory=tmp_path)
    (tmp_path / "models/m.onnx").write_bytes(b"not a model")
    with pytest.raises(InputError, match=r"m\.onnx"):
        Planner(memory=tmp_path)


@pytest.mark.parametrize(
    "lie",
    [
        {"layers": 4_000_000_000},
        {"layers": 1},
        {"counts": 1 << 30},
        {"fingerprint": []},
        {"channels": [[-1, 0]]},
    ],
)
def test_a_model_whose_card_cannot_be_true_is_refused(tmp_path, lie):
    with pytest.raises(InputError, match="not a sofai model"):
        Planner(memory=with_card(tmp_path, lie))


@pytest.mark.parametrize("lie", [{"channels": [[99, 0]]}, {"channels": []}, {"counts": 16}])
def test_a_model_that_does_not_fit_its_card_is_passed_over(tmp_path, lie):
    result = Planner("plansformer", "search", with_card(tmp_path, lie)).solve(bundled("ferry", 4))
    assert (result.system, result.trace.attempts[0].outcome) == (2, "crashed")


def test_on_demand_only_the_model_that_matches_is_loaded(tmp_path, monkeypatch):
    monkeypatch.setattr("sofai.planning.fast._plansformer._MOST_LOOKUP_SECONDS", 60.0)
    solver = Plansformer(with_card(tmp_path, {"name": "mine"}), on_demand=True)
    assert solver.models == {}
    solver.load_model_for(bundled("ferry", 2))
    solver.load_model_for(bundled("hanoi", 2))
    solver.load_model_for(locks(2, 2))
    assert [model.card.name for model in solver.models.values()] == ["mine", "hanoi"]


def test_a_planner_reads_no_model_while_it_solves(tmp_path):
    planner = Planner("plansformer", "none", with_card(tmp_path, {"name": "mine"}))
    (tmp_path / "models/m.onnx").unlink()
    assert "the mine model" in planner.solve(bundled("ferry", 4)).trace.attempts[0].note


@pytest.mark.parametrize(("provider", "imported"), [("auto", []), ("cpu", ["onnxruntime"])])
def test_only_a_named_provider_imports_onnx_runtime(provider, imported):
    program = f"""
import sys
from sofai.pddl import loads
from sofai.planning import Planner, domains
task = loads(domains.domain_text("ferry"), domains.generate("ferry", 4))
assert Planner(s2="none", provider={provider!r}).solve(task).status == "solved"
assert sorted({{"onnx", "onnxruntime"}} & set(sys.modules)) == {imported}
assert ("numpy" in sys.modules) == {bool(imported)}
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(("goal", "status"), [("(and)", "solved"), ("(arm-empty)", "failed")])
def test_a_task_with_no_objects_and_no_moves(goal, status):
    task = loads(domains.domain_text("blocksworld"), f"(define (problem p) (:init) (:goal {goal}))")
    assert Planner(s2="none").solve(task).status == status


def test_cuda_works_or_is_a_clear_error():
    if "CUDAExecutionProvider" in runtime().get_available_providers():
        task = bundled("ferry", 4)
        assert task.validate(propose(task, provider="cuda").answer).valid
    else:
        with pytest.raises(InputError, match="onnxruntime-gpu"):
            Planner(provider="cuda")


@pytest.mark.parametrize("domain", domains.NAMES)
def test_the_published_problems(data, domain):
    reference = json.loads((data / "paper/reference.json").read_text())
    planner, from_s1, ratios = Planner(), [], []
    for name in (name for name in reference if name.startswith(domain)):
        task = load(data / "paper" / domain / "domain.pddl", data / "paper" / name)
        result = planner.solve(task)
        assert task.validate(result.plan).valid
        from_s1.append(result.system == 1)
        ratios.append(result.cost / reference[name])
    assert fmean(from_s1) >= 0.98
    assert fmean(ratios) <= (1.05 if domain == "briefcase" else 1.02)
