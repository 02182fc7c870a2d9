"""A sweep from its file to its results."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from sofai.errors import InputError
from sofai.sweep import _file, _folder, _parquet, _training
from sofai.sweep._dispatch import Dispatcher
from sofai.sweep._errors import file_errors
from sofai.sweep._journal import Journal
from sofai.sweep._model import Sweep


def drive(
    file: Path,
    out: Path,
    dispatcher: Dispatcher,
    time_limit: float | None,
    only: Collection[str],
    discard: Collection[str],
) -> Path:
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"--time-limit must be above 0, not {time_limit}")
    sweep = _file.load(file, time_limit, only)
    results = out / _folder.RESULTS
    with file_errors(out), _folder.writing(out, sweep, discard) as (manifest, journal):
        sweep = _without_improvement(sweep, manifest.first_plans_only)
        _withdraw_outages(sweep, manifest.blocks, journal)
        try:
            for config in sweep.configs:
                if config.training_time and journal.count_missing(manifest.blocks[config.name]):
                    sweep = _training.with_learnt_models(sweep, config, out, dispatcher)
            dispatcher.complete(sweep, manifest.blocks, journal)
        finally:
            if journal.count:
                lines = journal.lines(manifest.ranges)
                _parquet.write(results, lines, sweep.problems, manifest.runs, manifest.configs)
    return results


def _withdraw_outages(sweep: Sweep, blocks: Mapping[str, range], journal: Journal) -> None:
    """Take back the rows in which a server failed, and those that learnt from such a run."""
    for config in sweep.configs:
        block = blocks[config.name]
        chain_length = len(sweep.problems[config.kind]) if config.learn else 1
        # From the last to the first, so that a kill leaves no gap in a chain.
        for outage in sorted((run for run in journal.outages if run in block), reverse=True):
            runs_to_chain_end = chain_length - (outage - block.start) % chain_length
            for run in reversed(range(outage, outage + runs_to_chain_end)):
                journal.withdraw(run)


def _without_improvement(sweep: Sweep, names: Collection[str]) -> Sweep:
    configs = [
        config.with_options(improve="off") if config.name in names else config
        for config in sweep.configs
    ]
    return replace(sweep, configs=configs)
