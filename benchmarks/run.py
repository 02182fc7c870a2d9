"""Runs every sweep and benchmark, and writes the figures into the manual and the README.

    SOFAI_DATA=path/to/data python benchmarks/run.py OUT

The same command goes on with a run that was stopped. docs/performance.md lists what it needs.
"""

import argparse
import sys
from pathlib import Path

from scoreboard import figures, machine, measuring, pages
from scoreboard.machine import RunError


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="the folder for the results")
    out = parser.parse_args().out.resolve()
    try:
        machine.check_needs()
        machine.claim(out)
        measuring.measure(out)
        pages.write(out)
    except RunError as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("The same command goes on from here.", file=sys.stderr)
        return 130
    taken = [figure for group in figures.load(out).values() for figure in group]
    short = [figure for figure in taken if not figure.meets_target()]
    print(f"The pages are written. {len(short)} of {len(taken)} figures fall short of a target.")
    if short:
        print(*figures.target_lines(short), sep="\n")
    return int(any(figure.verdict == "MISSED" for figure in short))


if __name__ == "__main__":
    sys.exit(main())
