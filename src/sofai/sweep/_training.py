"""Learns each domain from its training problems, before a configuration's first run.

The learning is a small sweep of its own, with a run for each domain. So it is shared out,
supervised and resumed like any other. Its rows carry the models back from the workers.
"""

import sys
from base64 import b64decode
from dataclasses import replace
from pathlib import Path

from sofai._system.files import write_file
from sofai._system.memory import is_store
from sofai.sweep import _folder, _memory
from sofai.sweep._dispatch import Dispatcher
from sofai.sweep._journal import Journal
from sofai.sweep._model import Config, Problems, Row, Sweep

_KIND = "training"


def with_learnt_models(sweep: Sweep, config: Config, out: Path, dispatcher: Dispatcher) -> Sweep:
    """The sweep in which `config` starts from a memory that has the learnt models."""
    path = _folder.training_journal(out, sweep.identity[f"config {config.name!r}"])
    start = sweep.memories.get(config.memory_key)
    files = dict(start.files) if start else {}
    for row in _learn(sweep, config, path, dispatcher):
        if row.get("error") and dispatcher.shows_progress:
            print(f"sofai: {row['domain']} was not learnt: {row['error']}", file=sys.stderr)
        for name, encoded in row.get("files", {}).items():
            files[name] = b64decode(encoded)
    memory = _memory.of_files(path.with_suffix(""), files)
    # Users can plan with the models too, and the stores that they then write must not be replaced.
    has_stores = memory.origin.exists()
    for name, content in files.items():
        if not (has_stores and is_store(name)):
            write_file(memory.origin / name, content, sync=False)
    trained = replace(config, memory_key=memory.key)
    configs = [trained if each is config else each for each in sweep.configs]
    return replace(sweep, configs=configs, memories=sweep.memories | {memory.key: memory})


def _learn(sweep: Sweep, config: Config, path: Path, dispatcher: Dispatcher) -> list[Row]:
    assert config.training_time is not None
    learner = Config(
        name=config.name,
        kind=_KIND,
        time_limit=config.training_time,
        memory_limit=None,  # a run's limit is not meant for PyTorch
        learn=False,
        options={},
        memory_key=config.memory_key,
    )
    domains = Problems([sweep.problems[config.kind].training])
    training = replace(sweep, configs=[learner], seeds=sweep.seeds[:1], problems={_KIND: domains})
    runs = range(len(domains))
    path.parent.mkdir(exist_ok=True)
    with path.open("a+b") as file:
        journal = Journal(file, path, len(runs))
        journal.prepare_to_add(len(runs))
        dispatcher.complete(training, {learner.name: runs}, journal, "domains learnt")
        return list(journal.rows([runs]))
