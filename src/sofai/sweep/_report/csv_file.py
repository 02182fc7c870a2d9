"""The measures as CSV, with a row for each domain and configuration."""

import csv
import io

from sofai._system.spreadsheet import as_text, csv_bytes
from sofai.sweep._report.measures import Summary
from sofai.sweep._report.table import printable


def render(summaries: list[Summary]) -> bytes:
    records = [
        {"kind": summary.kind, "domain": _as_text(domain), "config": _as_text(config), **measures}
        for summary in summaries
        for domain, by_config in summary.by_domain.items()
        for config, measures in by_config.items()
    ]
    columns = list(dict.fromkeys(key for record in records for key in record))
    file = io.StringIO()
    writer = csv.DictWriter(file, columns)
    writer.writeheader()
    writer.writerows(records)
    return csv_bytes(file.getvalue())


def _as_text(name: str) -> str:
    return as_text(printable(name))
