"""What the commands printed in the runs that they left unsolved."""

from typing import NamedTuple

from sofai.sweep._model import Row
from sofai.sweep._report.results import grouped
from sofai.sweep._report.table import printable

_MOST_OF_A_FAILURE = 10  # for each configuration, so that its many timeouts hide no crash
_MOST_IN_ALL = 200


class Outputs(NamedTuple):
    texts: list[tuple[str, str]]  # each with a line that names its run
    note: str
    title: str = "Output of failed commands"


def of_failed_commands(rows: list[Row]) -> list[Outputs]:
    failed = [row for row in rows if row["output"]]
    listed = [
        row
        for runs in grouped(failed, "config").values()
        for alike in grouped(runs, "failure").values()
        for row in alike[:_MOST_OF_A_FAILURE]
    ][:_MOST_IN_ALL]
    note = "The end of what each printed, without the keys that sofai could recognise."
    if len(listed) < len(failed):
        note += f" These are {len(listed)} of {len(failed):,}, and results.parquet has them all."
    texts = [(_heading(row), _legible(row["output"])) for row in listed]
    return [Outputs(texts, note)] if texts else []


def _heading(row: Row) -> str:
    return printable(f"{row['config']} on {row['problem']}, seed {row['seed']}: {row['failure']}")


def _legible(output: str) -> str:
    return "\n".join(map(printable, output.expandtabs().splitlines()))
