"""The tables that say how a sweep was run: its configurations, learning, errors and machines."""

import json
import re
import shlex
from collections import Counter

from sofai.sweep._errors import shown
from sofai.sweep._model import Facts, Failure, Row
from sofai.sweep._report.results import Results, grouped
from sofai.sweep._report.table import NO_VALUE, Table, counted, duration, printable
from sofai.sweep._starvation import is_starved

_MOST_LISTED = 50
_LONGEST_CELL = 500
# These have a column of their own. So do the solvers of each kind.
_NOT_SETTINGS = {"name", "kind", "time_limit", "memory_limit"}
_SOLVER_KEYS = {"s1", "s2", "command", "mode", "model", "fast_model"}
_TIMING_NOTE = (
    " Planning times include reading the problem. Those of commands and outside planners include "
    "the start of their processes, but sofai's own solvers are loaded beforehand."
)


def status(results: Results) -> str:
    rows = results.rows
    sentences = [f"{counted(results.runs, 'run')}."]
    if len(rows) < results.runs:
        sentences = [f"The sweep is unfinished: it has {len(rows):,} of its {sentences[0]}"]
    errors = sum(row["error"] is not None for row in rows)
    if errors:
        sentences.append(f"{errors:,} met an error.")
    outages = sum(bool(row["outage"]) for row in rows)
    if outages:
        sentences.append(f"In {outages:,} an LLM's server failed: resume the sweep to repeat them.")
    unlearnt = {
        row["domain"] for part in results.training.values() for row in part if row.get("error")
    }
    if unlearnt:
        sentences.append(f"{counted(len(unlearnt), 'domain')} could not be learnt.")
    return " ".join(sentences)


def starvation_warning(rows: list[Row]) -> str:
    """It is empty if no run was starved."""
    starved = list(filter(is_starved, rows))
    if not starved:
        return ""
    verb = "was" if len(starved) == 1 else "were"
    warning = f"Warning: {len(starved):,} of {counted(len(rows), 'run')} {verb} starved of CPU time"
    if timeouts := sum(row["failure"] == Failure.TIME for row in starved):
        warning += f", and {timeouts:,} of those ran out of time"
    return (
        f"{warning}. Other work held the cores, so times and scores may be worse than on an idle "
        "machine. Run each starved configuration again with --discard NAME, when the machine is "
        "idle or with fewer --workers."
    )


def configurations(results: Results) -> Table:
    rows = results.rows
    configs = results.configs or {
        name: _facts_from_rows(part) for name, part in grouped(rows, "config").items()
    }
    lines = [_configuration_line(name, facts) for name, facts in configs.items()]
    problems = len({(row["kind"], row["domain"], row["problem"]) for row in rows})
    domains = len({row["domain"] for row in rows})
    seeds = len({row["seed"] for row in rows})
    note = (
        f"The limits are for each run. The rows cover {counted(problems, 'problem')} of "
        f"{counted(domains, 'domain')}, with {counted(seeds, 'seed')}."
    )
    if any(row["kind"] == "planning" for row in rows):
        note += _TIMING_NOTE
    header = ["configuration", "time limit", "memory limit", "settings", "solvers"]
    return Table("Configurations", header, [lines], note, names=len(header))


def learning(results: Results) -> list[Table]:
    groups = [
        [_learning_line(config, row) for row in rows]
        for config, rows in results.training.items()
        if rows
    ]
    header = ["domain", "configuration", "outcome", "time"]
    note = "This was done before the runs, and is in none of their times."
    return [Table("Learning", header, groups, note, names=3)] if groups else []


def errors(rows: list[Row]) -> list[Table]:
    failed = [row for row in rows if row["error"] is not None]
    lines = [
        [printable(row[key][:_LONGEST_CELL]) for key in ("config", "problem", "error")]
        for row in failed[:_MOST_LISTED]
    ]
    note = f"The first {len(lines)} of {len(failed):,}." if len(lines) < len(failed) else ""
    header = ["configuration", "problem", "error"]
    return [Table("Errors", header, [lines], note, names=3)] if failed else []


def machines(rows: list[Row]) -> Table:
    counts = Counter((row["host"], row["versions"]) for row in rows if row["host"] is not None)
    lines = []
    for (host, versions), count in counts.most_common(_MOST_LISTED):
        packages = [f"{package} {version}" for package, version in json.loads(versions).items()]
        lines.append([printable(host), ", ".join(packages), f"{count:,}"])
    note = f"The busiest {len(lines)} of {len(counts):,}." if len(lines) < len(counts) else ""
    return Table("Machines", ["host", "versions", "runs"], [lines], note)


def _facts_from_rows(rows: list[Row]) -> Facts:
    """All that a Parquet file of the first release tells of a configuration."""
    facts = {"time_limit": rows[0]["time_limit"]}
    for system in (1, 2):
        answered = (row["solver"] for row in rows if row["system"] == system and row["solver"])
        if solvers := list(dict.fromkeys(answered)):
            facts[f"s{system}"] = solvers
    return facts


def _configuration_line(name: str, facts: Facts) -> list[str]:
    if "memory_limit" not in facts:
        memory = "not recorded"
    elif facts["memory_limit"] is None:
        memory = "none"
    else:
        memory = f"{facts['memory_limit']:,} MiB"
    settings = [
        f"{key} = {shown(value).removesuffix('.0')}"
        for key, value in facts.items()
        if key not in _NOT_SETTINGS | _SOLVER_KEYS and not key.startswith("the ")
        if (key, value) != ("learn", False)
    ]
    described = [", ".join(settings), _solvers(facts)]
    cells = [printable(text) or NO_VALUE for text in described]
    return [printable(name), duration(facts["time_limit"]), memory, *cells]


def _solvers(facts: Facts) -> str:
    if "command" in facts:
        # Only the arguments whose ends would be unclear are quoted.
        return " ".join(
            shlex.quote(word) if re.search(r"\s|^$", word) else word for word in facts["command"]
        )
    if "mode" in facts:
        return {"s1": "S1 alone", "s2": "S2 alone"}.get(facts["mode"], "S1 and S2")
    if facts.get("kind") == "csp":
        slow = facts.get("model", "the server's only model")
        return f"S1: {facts.get('fast_model', 'stored models')}; S2: {slow}"
    systems = [key for key in ("s1", "s2") if key in facts]
    return "; ".join(f"{key.upper()}: {', '.join(facts[key]) or 'none'}" for key in systems)


def _learning_line(config: str, row: Row) -> list[str]:
    if row.get("error"):
        outcome = f"not learnt: {row['error'][:_LONGEST_CELL]}"
    else:
        problems = counted(row["training_problems"], "training problem")
        outcome = f"S1 solves {row['training_solved']:,} of {problems}"
        if not row["files"]:
            outcome += ", with no new model"
    return [
        printable(row["domain"]),
        printable(config),
        printable(outcome),
        duration(row["seconds"]),
    ]
