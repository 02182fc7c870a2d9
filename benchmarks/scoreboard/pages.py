"""Writes a run's tables and charts into the pages, and leaves their prose as it is.

A page asks for a table with `<!-- generated: NAME ARGUMENT... -->`, and what lies between that and
the next `<!-- end -->` is replaced. The arguments are split as by a shell. A chart is
`chart FILE DESCRIPTION NAME ARGUMENT...`, and its file lies beside the page.
"""

import re
import shlex
from collections.abc import Callable
from pathlib import Path

from scoreboard import charts, headlines, tables
from scoreboard.machine import ROOT
from scoreboard.run_folder import RunFolder

PAGES = [ROOT / "README.md", ROOT / "docs/performance.md", ROOT / "docs/embedded-search.md"]
BLOCK = re.compile(r"(<!-- generated: (.*?) -->).*?(<!-- end -->)", re.DOTALL)

TABLES: dict[str, Callable[..., str]] = {
    "ablation": tables.ablation,
    "best-plans": tables.best_plans,
    "by-domain": tables.by_domain,
    "conditions": tables.conditions,
    "figures": tables.figures,
    "first-plans": tables.first_plans,
    "headlines": headlines.table,
}
CHARTS: dict[str, Callable[..., bytes]] = {"costs": charts.costs, "coverage": charts.coverage}


def write(out: Path, pages: list[Path] = PAGES) -> None:
    """Nothing is written unless everything can be, so the pages never mix two runs."""
    run = RunFolder(out)
    files: dict[Path, bytes] = {}
    for page in pages:
        files |= _files_of(page, run)
    for path, content in files.items():
        path.write_bytes(content)


def _files_of(page: Path, run: RunFolder) -> dict[Path, bytes]:
    """The new content of the page and of its charts."""
    files = {}

    def filled(block: re.Match[str]) -> str:
        name, *arguments = shlex.split(block[2])
        if name == "chart":
            file, description, chart, *arguments = arguments
            files[page.parent / file] = CHARTS[chart](run, *arguments)
            content = f"![{description}]({file})"
        else:
            content = TABLES[name](run, *arguments)
        return f"{block[1]}\n\n{content}\n\n{block[3]}"

    text = BLOCK.sub(filled, page.read_text(encoding="utf-8"))
    return files | {page: text.encode()}
