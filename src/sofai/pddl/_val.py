"""`sofai-val`: the command line and the exit status of VAL's `Validate`.

Scripts start it once per plan, so it imports next to nothing, not even argparse.
"""

from __future__ import annotations

import io
import sys

from sofai._native import VAL_TOLERANCE
from sofai.errors import InputError, ParseError
from sofai.pddl._task import Task
from sofai.pddl._text import encodable, read_text
from sofai.pddl._val_report import Report

_USAGE = """\
Usage: sofai-val [FLAG...] DOMAIN PROBLEM PLAN...

Checks PDDL plans, and reports as VAL's Validate does.

  -v     show each step's effects, and repair advice for a failed plan
  -a     leave out the repair advice
  -s     print failures only
  -S     print one line a plan: its value, or "failed"
  -L     put the plan's length before its :metric
  -t N   the tolerance for times and durations, which is 0.01 by default
  -d     accepted, with no effect (as are -g, -i and -j)
  -h     print this help

The exit status is the number of failed plans, up to 254. It is 255 if the call or the task is
wrong, or if memory runs out.
"""
_WRONG = 255  # the exit status for a wrong call or task, or for a lack of memory
_INTERRUPTED = 130
_MOST_FAILED = 254  # a status wraps at 256, to the 0 of success
_UNSUPPORTED = {
    **dict.fromkeys(("-l", "-f", "-o", "-p", "-q"), "LaTeX reports"),
    **dict.fromkeys(("-r", "-ra", "-rp", "-rm", "-rd"), "robustness analysis"),
    **dict.fromkeys(("-c", "-e"), "going on after a failed step"),
    "-m": "makespan",
}
_NO_PROBLEM = "(define (problem none) (:goal (and)))"
# The words by which the warnings name a wrong type: in a formula, and in :init.
_WRONG_TYPE = (" can never be of type ", " is not of type ")
_BAD_DOMAIN_TYPES = "Type problem in domain description!"
_BAD_PROBLEM = "Type problem in problem specification!"


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # plan text may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if sys.stdout is None:
            raise InputError("cannot write the output: it is closed")
        status = _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except InputError as error:
        print(f"sofai-val: {error}", file=sys.stderr)
        status = _WRONG
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except OSError as error:
        from sofai._system.output import give_up_output

        give_up_output("sofai-val", error)
        status = _WRONG
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    flags, paths, tolerance = _split(arguments)
    if "-h" in flags or not paths:
        print(_USAGE, end="")
        return 0 if "-h" in flags else _WRONG
    if not 0 <= tolerance < float("inf"):
        raise InputError(f"-t takes a number from 0, not {tolerance}")
    try:
        task = _load(paths[:2])
    except MemoryError:
        return _report_lack_of_memory(paths[:2][-1])
    report = Report(task, flags, tolerance)
    if report.is_full:
        for warning in task.warnings:
            print(f"sofai-val: warning: {warning}", file=sys.stderr)
    status = 0
    for path in paths[2:]:
        try:
            report.check(path)
        except MemoryError:
            report.leave_unjudged()
            status = _report_lack_of_memory(path)
    report.close()
    return status or min(len(report.failed), _MOST_FAILED)


def _report_lack_of_memory(path: str) -> int:
    """Its status is none of those that count failed plans, since the plan may well be valid."""
    print(f"sofai-val: {path}: out of memory", file=sys.stderr)
    return _WRONG


def _split(arguments: list[str]) -> tuple[list[str], list[str], float]:
    """The flags, the paths and the tolerance."""
    flags, paths = [], []
    tolerance = VAL_TOLERANCE
    rest = iter(arguments)
    for word in rest:
        if word == "-t":
            tolerance = _tolerance(next(rest, ""))
        elif word in ("-v", "-a", "-s", "-S", "-L", "-d", "-g", "-i", "-j", "-h", "--help"):
            flags.append("-h" if word == "--help" else word)
        elif word in _UNSUPPORTED:
            raise InputError(f"VAL's {word} ({_UNSUPPORTED[word]}) is not supported")
        elif word.startswith("-"):
            raise InputError(f"unknown flag {word}; -h lists the flags")
        else:
            paths.append(word)
    return flags, paths, tolerance


def _tolerance(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(f"-t takes a number, not {word!r}") from None


def _load(paths: list[str]) -> Task:
    """A domain alone is checked too. Each failure opens with the line that VAL has for it."""
    texts = []
    for path, kind in zip(paths, ("domain", "problem"), strict=False):
        try:
            texts.append(read_text(path))
        except InputError:
            print(f"Bad {kind} file!", file=sys.stderr)
            raise
    if len(texts) == 1:
        texts.append(_NO_PROBLEM)
    domain, problem = texts
    files = (encodable(paths[0]), encodable(paths[-1]))
    try:
        task = Task(domain, problem, files)
    except ParseError as error:
        if error.file == files[0]:
            print("Problem in domain definition!", file=sys.stderr)
        else:
            print(_BAD_PROBLEM, file=sys.stderr)
        raise
    _refuse_wrong_types(task, files[0])
    return task


def _refuse_wrong_types(task: Task, domain_file: str) -> None:
    """Elsewhere in sofai these are warnings. Scripts that were written for VAL show none."""
    for warning in task.warnings:
        if any(words in warning for words in _WRONG_TYPE):
            in_domain = warning.startswith(f"{domain_file}:")
            print(_BAD_DOMAIN_TYPES if in_domain else _BAD_PROBLEM, file=sys.stderr)
            raise InputError(warning)


if __name__ == "__main__":
    main()
