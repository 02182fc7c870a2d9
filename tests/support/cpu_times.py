"""CPU times of calls and of commands, for the benchmarks beside VAL."""

import resource
import shutil
import subprocess
import time
import timeit

VAL = shutil.which("Validate")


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
