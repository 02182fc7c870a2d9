"""Finding, measuring and killing all the processes that descend from one program.

A descendant can leave its process group and outlive its parent. So every program gets a token in
its environment, which its descendants inherit. A process belongs to the tree if it holds the token,
or if its parent or the leader of its session belongs.
"""

import os
import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress

from sofai._system.cpu_use import TreeAccount
from sofai._system.process_table import Process, environment_of, look_up, process_ids

# The variable holds a token for each workspace that the process is in, as workspaces can nest.
TOKENS = "SOFAI_WORKSPACES"

_EXIT_POLL_SECONDS = 0.001  # a small process is gone in about this time


class ProcessTree:
    """`strangers` are the ids of processes that need no look, as they are older than the tree."""

    def __init__(self, token: str, strangers: Iterable[int] = ()) -> None:
        self.session: int | None = None  # the program's id, for as long as no other can have it
        self.account = TreeAccount()  # each scan brings it up to date
        self._token = token
        self._strangers = set(strangers)
        self._members: dict[int, Process] = {}

    def resident_bytes(self) -> int:
        """The memory that the processes hold now. A page that two of them share counts twice."""
        self._scan()
        return sum(member.resident_bytes for member in self._members.values())

    def kill(self) -> None:
        """Send SIGKILL to every process, also to one that is started meanwhile. Do not wait."""
        self._scan()  # before any process dies, because an orphan no longer names its parent
        self.signal_group(signal.SIGKILL)
        killed: set[int] = set()
        while survivors := self._members.keys() - killed:
            for pid in survivors:
                with suppress(ProcessLookupError, PermissionError):
                    os.kill(pid, signal.SIGKILL)
            killed |= survivors
            self._scan()
        self.session = None

    def signal_group(self, number: int) -> None:
        """Send a signal to the program's own process group, which takes no scan."""
        if self.session is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.session, number)

    def wait(self, seconds: float) -> None:
        """Wait for at most `seconds` until the killed processes have gone."""
        give_up = time.monotonic() + seconds
        while time.monotonic() < give_up:
            self._refresh_members()
            if all(member.has_exited for member in self._members.values()):
                return
            time.sleep(_EXIT_POLL_SECONDS)

    def _scan(self) -> None:
        """Bring the members up to date. A stranger is examined once, when it is first seen."""
        present = process_ids()
        self._strangers &= present
        self._refresh_members()
        unseen = present - self._strangers - self._members.keys()
        for pid in sorted(unseen):  # a parent usually has the lower id
            if (process := look_up(pid)) is not None:
                self._examine(pid, process)
        self.account.observe(self._members)

    def _refresh_members(self) -> None:
        """Drop a member that has gone, even if its id has passed to another process."""
        members = {}
        for pid, before in self._members.items():
            now = look_up(pid)
            if now is not None and now.started == before.started:
                members[pid] = now
        self._members = members

    def _examine(self, pid: int, process: Process) -> None:
        has_member_relative = process.parent in self._members or process.session in self._members
        if has_member_relative or process.session == self.session:
            self._members[pid] = process
            return
        environment = environment_of(pid)
        if environment is None:
            self._strangers.add(pid)
        elif any(entry.startswith(f"{TOKENS}=") and self._token in entry for entry in environment):
            self._members[pid] = process
        elif environment:  # it reads as empty while the process is becoming another program
            self._strangers.add(pid)


def _kill_for_guard(token: str, session: str) -> None:
    tree = ProcessTree(token)
    tree.session = int(session) if session else None
    tree.kill()


if __name__ == "__main__":
    _kill_for_guard(*sys.argv[1:])
