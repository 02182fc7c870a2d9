"""`plansformer-t5` beside `generate`, from a task to a plan's tokens, on one thread.

SOFAI_T5_CHECKPOINT names a checkpoint that was fine-tuned on Blocksworld, as in docs/t5.md. Without
it the model is t5-small as published. That writes no plans, so guessed tokens save no passes.
"""

import math
import os
import time

import pytest

from sofai.core import Budget
from sofai.errors import ToolError
from sofai.pddl import loads
from sofai.planning import domains

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TUNED = os.environ.get("SOFAI_T5_CHECKPOINT")
CHECKPOINT = TUNED or "google-t5/t5-small"
MOST_TOKENS = 100 if TUNED else 48
TASKS = [
    loads(domains.domain_text("blocksworld"), domains.generate("blocksworld", 4, seed=10**6 + n))
    for n in range(6)
]
pytestmark = pytest.mark.benchmark(timer=time.process_time)


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_greedy_decoding(benchmark, ratio, tmp_path, precision):
    from sofai.planning.t5 import PlansformerT5, _export, _text

    torch.set_num_threads(1)
    try:
        _export.export(CHECKPOINT, tmp_path / "onnx", int8=precision == "int8")
    except ToolError as error:
        if TUNED or "model hub" not in str(error):
            raise
        pytest.skip(str(error))
    solver = PlansformerT5(tmp_path / "onnx")
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(CHECKPOINT)
    tokenizer = transformers.AutoTokenizer.from_pretrained(CHECKPOINT, extra_special_tokens=[])
    theirs, their_seconds = [], []

    def generate():
        start = time.process_time()
        prompts = [tokenizer(_text.prompt(task, 512), return_tensors="pt") for task in TASKS]
        texts = [model.generate(**prompt, max_new_tokens=MOST_TOKENS) for prompt in prompts]
        their_seconds.append(time.process_time() - start)
        theirs[:] = [tuple(text[0, 1:].tolist()) for text in texts]

    def decode():
        results = [solver._decode(task, Budget(math.inf)) for task in TASKS]
        return [(ended + stopped)[0].tokens for ended, stopped, _ in results]

    solver._search = solver._search._replace(max_tokens=MOST_TOKENS)
    ours = benchmark.pedantic(decode, setup=generate, rounds=3)
    if precision == "float32":
        assert ours == theirs
    else:  # rounding can change a close choice, and then all that follows it
        same_start = [our[0] == their[0] for our, their in zip(ours, theirs, strict=True)]
        assert sum(same_start) > len(TASKS) / 2
    tokens, their_tokens = (sum(map(len, texts)) for texts in (ours, theirs))
    ratio(
        f"{'A fine-tuned T5' if TUNED else 't5-small as published'}, in {precision}",
        "`generate` in float32",
        benchmark.stats.stats.min / tokens,
        min(their_seconds) / their_tokens,
        3 if TUNED or precision == "int8" else None,
    )
