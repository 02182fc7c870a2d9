import numpy as np
import pytest

from sofai import InputError
from sofai.core import Attempt, Decision, Experience, Forecast, Outcome, Situation, Status, Trace


@pytest.fixture(params=["in memory", "stored"])
def experience(request, tmp_path):
    return Experience(lambda problem: problem, tmp_path if request.param == "stored" else None)


def tell(experience, problem, outcome, seconds):
    attempt = Attempt("slow", 2, outcome, seconds, quality=float(outcome is Outcome.PROPOSED))
    experience.remember(problem, Decision(Status.FAILED, None, 0, None, None, 0, Trace((attempt,))))


def test_only_similar_problems_count(experience):
    tell(experience, Situation("a", 99), Outcome.PROPOSED, 2.0)
    assert experience.forecast(Situation("a", 99), "slow") == Forecast(1, 1.0, 2.0)
    assert experience.forecast(Situation("a", 149), "slow").seconds == pytest.approx(3.0)
    for problem, solver in [(Situation("a", 999), "slow"), (Situation("b", 99), "slow")]:
        assert experience.forecast(problem, solver) == Forecast()
    assert experience.forecast(Situation("a", 99), "other") == Forecast()


def test_a_timeout_is_a_lower_bound(experience):
    tell(experience, Situation(), Outcome.TIMEOUT, 5.0)
    assert experience.forecast(Situation(), "slow").seconds > 5.0
    tell(experience, Situation(), Outcome.PROPOSED, 1.0)
    assert experience.forecast(Situation(), "slow").seconds == pytest.approx(6.0)


def test_crashes_lower_the_expected_quality_and_old_runs_fade(experience):
    for _ in range(3):
        tell(experience, Situation(), Outcome.CRASHED, 1.0)
    assert experience.forecast(Situation(), "slow").quality == 0.25
    for _ in range(8):
        tell(experience, Situation(), Outcome.PROPOSED, 1.0)
    assert experience.forecast(Situation(), "slow") == Forecast(8, 1.0, 1.0)


def test_a_difficulty_may_be_a_number_of_numpy(experience):
    tell(experience, Situation("a", np.int64(3)), Outcome.PROPOSED, 2.0)
    assert experience.forecast(Situation("a", 3), "slow") == Forecast(1, 1.0, 2.0)


@pytest.mark.parametrize("wrong", [Situation(("a", 3)), [1, 2], Situation("a", 1, None), None])
def test_a_wrong_description_is_refused_with_an_example(experience, wrong):
    with pytest.raises(InputError, match="describe returns Situation"):
        experience.forecast(wrong, "slow")
