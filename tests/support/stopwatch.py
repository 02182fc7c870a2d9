"""The time of one call and the memory of this process, for the benchmarks."""

import resource
import time
from pathlib import Path


def timed(function, *arguments, **options):
    """The seconds that the call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def resident_kib():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() // 1024
