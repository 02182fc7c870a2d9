"""A sweep's rows as tables, figures and a page."""

from dataclasses import dataclass
from pathlib import Path

from sofai._system.files import write_file
from sofai.sweep._errors import file_errors
from sofai.sweep._model import Row
from sofai.sweep._report import (
    conditions,
    csv_file,
    curves,
    latex,
    outputs,
    page,
    results,
    scatter,
    trade_offs,
)
from sofai.sweep._report.drawing import Picture, report_style
from sofai.sweep._report.measures import Summary, summarise
from sofai.sweep._report.problem_tables import by_problem
from sofai.sweep._report.summary_tables import further_tables, main_table
from sofai.sweep._report.table import wrapped

_PAGE = "report.html"


@dataclass(frozen=True, slots=True)
class Report:
    """`page` is the path of report.html, and `str` of a report is its tables."""

    page: Path
    _text: str

    def __str__(self) -> str:
        return self._text


def write(
    folder: Path, figure_folder: Path | None, csv_path: Path | None, latex_path: Path | None
) -> Report:
    with file_errors(folder):
        found = results.read(folder)
    summaries = summarise(found.rows)
    if csv_path is not None:
        _export(csv_path, csv_file.render(summaries))
    if latex_path is not None:
        _export(latex_path, latex.render(summaries))
    pictures = _draw(found.rows, summaries)
    if figure_folder is not None:
        for picture in pictures:
            _export(figure_folder / f"{picture.name}.svg", picture.svg)

    status = conditions.status(found)
    warning = conditions.starvation_warning(found.rows)
    head = conditions.configurations(found)
    main = [main_table(summary) for summary in summaries]
    further = [table for summary in summaries for table in further_tables(summary)]
    further += conditions.learning(found)
    listing = by_problem(found.rows)
    sections: list[page.Section] = [head, *main, *further, *pictures]
    if listing.parts:
        sections.append(listing)
    sections += [*conditions.errors(found.rows), *outputs.of_failed_commands(found.rows)]
    sections.append(conditions.machines(found.rows))
    write_file(folder / _PAGE, page.render(folder.resolve().name, status, warning, sections))

    # A terminal is left showing the end, so there the main tables come last.
    text = "\n\n".join([*map(str, [head, *further, *main]), status])
    if warning:
        text += f"\n\n{wrapped(warning)}"
    return Report(folder / _PAGE, text)


def _draw(rows: list[Row], summaries: list[Summary]) -> list[Picture]:
    with report_style():
        plots = curves.draw(rows)
        # The plots of single domains can fill many screens, so they come last.
        return [*trade_offs.draw(summaries), *plots[:1], *scatter.draw(rows), *plots[1:]]


def _export(path: Path, content: bytes) -> None:
    """A plain write, since the user may have named a pipe or /dev/stdout."""
    with file_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
