"""The runs in examples/words, whose replies a language model wrote from the prompts alone."""

from pathlib import Path

import pytest

from sofai import planning
from sofai._llm.transcript import Recording
from sofai.planning._formalize.setup import TRANSCRIPT_FORMAT

WORDS = Path(__file__).parents[3] / "examples" / "words"


@pytest.mark.parametrize("name", ["river", "museum", "sidings", "dinner", "van"])
def test_a_run_replays_to_its_recorded_end(name):
    transcript, folder = WORDS / f"{name}.jsonl", WORDS / f"{name}-tests"
    tests = {kind: sorted(folder.glob(f"{kind}*")) for kind in ("valid", "invalid")}
    result = planning.formalize(WORDS / f"{name}.txt", replay=transcript, **tests)
    recorded = Recording(transcript, TRANSCRIPT_FORMAT)
    for field in ("status", "verified", "domain", "problem", "rounds"):
        assert getattr(result, field) == recorded.last("result", field)
    if result.plan is not None:
        assert result.task.validate(result.plan).valid
        assert len(result.sentences) == len(result.plan)
