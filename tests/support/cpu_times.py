"""VAL as a second opinion, and CPU times of calls and commands for the benchmarks beside it."""

import resource
import shutil
import subprocess
import tempfile
import time
import timeit

VAL = shutil.which("Validate")


def assert_that_val_accepts(domain, problem, result):
    """At VAL's default tolerance. It checks nothing where VAL is not on PATH."""
    if VAL is None:
        return
    with tempfile.NamedTemporaryFile("w") as plan:
        print(result, file=plan, flush=True)
        assert "Plan valid" in subprocess.check_output([VAL, domain, problem, plan.name], text=True)


def best(work, repeat=7, timer=time.process_time):
    return min(timeit.repeat(work, timer=timer, number=1, repeat=repeat))


def cpu_seconds(*command, repeat=3, status=0, **options):
    def once():
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        result = subprocess.run(command, stdout=subprocess.DEVNULL, check=False, **options)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert result.returncode == status
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(repeat))
