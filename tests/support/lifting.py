"""The embedded search with one of its workers for large tasks, and no grounding of the whole."""

from sofai import _native
from sofai.pddl._internal import compiled


def without_grounding(task, worker):
    others = dict.fromkeys(set(_native.worker_names()) - {worker}, 0)
    return _native.Search(compiled(task), 1 << 30, shares=others)
