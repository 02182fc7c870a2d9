"""`sofai report`"""

from argparse import Namespace
from pathlib import Path

from sofai import sweep
from sofai.cli._exit_status import SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] DIR"
    parser.add_argument("folder", type=Path, metavar="DIR", help="The folder of a sweep.")
    parser.add_argument(
        "--figures", type=Path, metavar="DIR", help="Save each figure in this folder too, as SVG."
    )
    parser.add_argument(
        "--csv", type=Path, metavar="FILE", help="Write a row for each domain and configuration."
    )
    parser.add_argument(
        "--latex", type=Path, metavar="FILE", help="Write the main tables as LaTeX."
    )


def run(arguments: Namespace) -> int:
    with working_on(arguments.folder):
        report = sweep.report(
            arguments.folder, figures=arguments.figures, csv=arguments.csv, latex=arguments.latex
        )
    print(f"{report}\nThe page is {report.page}")
    return SUCCESS
