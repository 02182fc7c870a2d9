"""Timing one call, for the benchmarks."""

import time


def timed(function, *arguments, **options):
    """The seconds that the call takes, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result
