"""A small process that cleans up after this one, however this one dies.

The guard is a shell that reads a pipe, the lifeline, whose other end only this process holds. If
the pipe closes, the guard kills the program's process tree and removes the private folder. It
starts Python only then, so a guard costs about a millisecond.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# The folder that holds the package, which may not be on the path of a new interpreter.
_IMPORT_ROOT = Path(__file__).absolute().parents[2]

# Each line on the lifeline is the id of the program's session, or empty while there is none.
# The shell's own kill still ends the process group if Python fails to start. The removal is tried
# twice, since a dying program may write one more file.
_SCRIPT = """
trap '' HUP INT TERM
folder=$1 python=$2 import_root=$3 token=$4 session=
while read -r line; do session=$line; done
[ -z "$session" ] || kill -s STOP -- "-$session"
export PYTHONPATH="$import_root${PYTHONPATH:+:$PYTHONPATH}"
"$python" -P -m sofai._system.process_tree "$token" "$session"
[ -z "$session" ] || kill -s KILL -- "-$session"
command -p rm -rf -- "$folder" || command -p rm -rf -- "$folder"
"""

_lifelines: set[int] = set()


class Guard:
    """Guards `folder`, and the processes that hold `token`, until it is dismissed."""

    def __init__(self, folder: Path, token: str) -> None:
        arguments = [str(folder), sys.executable, str(_IMPORT_ROOT), token]
        far_end, self._lifeline = os.pipe()
        _lifelines.add(self._lifeline)
        try:
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "sofai-guard", *arguments],
                stdin=far_end,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # a signal to our whole process group must not reach it
            )
        except BaseException:
            self._close_lifeline()
            raise
        finally:
            os.close(far_end)

    def watch(self, session: int | None) -> None:
        """Tell the guard which session the program leads, or that none is running."""
        with suppress(BrokenPipeError):  # somebody has killed the guard
            os.write(self._lifeline, f"{session or ''}\n".encode())

    def dismiss(self) -> None:
        self._shell.kill()
        self._shell.wait()
        self._close_lifeline()

    def _close_lifeline(self) -> None:
        _lifelines.discard(self._lifeline)
        os.close(self._lifeline)


def _drop_lifelines() -> None:
    """A forked copy of this process must not keep the guards waiting."""
    while _lifelines:
        os.close(_lifelines.pop())


os.register_at_fork(after_in_child=_drop_lifelines)
