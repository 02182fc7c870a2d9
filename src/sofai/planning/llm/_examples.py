"""Choosing solved problems from the memory, to show an LLM as examples."""

from sofai._llm.sent import SentTexts
from sofai._system.stores.outage import tolerating_outages
from sofai.pddl import Task
from sofai.pddl._internal import domain_key, fact_hashes, source_of
from sofai.planning._episodes import Episode, Episodes, problem_digest
from sofai.planning.llm._options import LlmOptions
from sofai.planning.llm._prompt import Example

# Each candidate is parsed inside the time limit. This many take a few milliseconds.
_CANDIDATES = 32
# The candidates are the solved ones among this many problems that the server has seen last.
_MOST_SEEN = 512


class Examples:
    """A server is shown only problems that it has been sent before, unless `send_memory` is set."""

    def __init__(self, episodes: Episodes, options: LlmOptions) -> None:
        self._episodes = episodes
        self._options = options
        with tolerating_outages():  # each solve will warn of them
            self._sent = SentTexts(episodes.folder)

    def note_sent(self, task: Task, server: str) -> None:
        self._sent.add(server, domain_key(task), problem_digest(source_of(task).problem))

    def choose(self, task: Task, server: str, room: int) -> list[Example]:
        """Examples for this task, in `room` characters together. The most similar comes last."""
        if self._options.examples == 0 or room <= 0:
            return []
        key = domain_key(task)
        seen = None if self._options.send_memory else self._sent.latest(server, key, _MOST_SEEN)
        solved = self._episodes.solved(key, _CANDIDATES, room, among=seen)
        return _most_similar(solved, task, self._options.examples, room)


def _most_similar(solved: list[Episode], task: Task, count: int, room: int) -> list[Example]:
    """The problem itself is never among them, so that the LLM is not shown the answer."""
    wanted = _signature(task)
    candidates = []
    for episode in solved:
        signature = _signature(episode.task)
        if episode.plan and signature != wanted:
            similarity = len(signature & wanted) / len(signature | wanted)
            candidates.append((similarity, Example(source_of(episode.task).problem, episode.plan)))
    candidates.sort(key=lambda candidate: candidate[0], reverse=True)

    chosen: list[Example] = []
    for _, example in candidates:
        size = len(example.problem) + len("\n".join(example.plan))
        if len(chosen) < count and size <= room:
            chosen.append(example)
            room -= size
    return chosen[::-1]


def _signature(task: Task) -> set[tuple[int, int]]:
    """The hashes of the initial facts and of the goals, kept apart by their part's number."""
    parts = enumerate(fact_hashes(task))
    return {(part, value) for part, hashes in parts for value in memoryview(hashes).cast("Q")}
