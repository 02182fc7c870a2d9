"""A command's standard output: which files lead to it, and the end if it cannot be written."""

import errno
import os
import sys
from contextlib import suppress

# What a write gives on a closed pipe, a full or faulty device, or a read-only stream.
_WRITE_ERRORS = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)
_STANDARD_OUTPUTS = (1, 2)


def is_standard_output(path: os.PathLike[str]) -> bool:
    """/dev/stdout leads to a regular file if the output is redirected to one."""
    with suppress(OSError):  # the file may be absent, or an output closed
        status = os.stat(path)  # noqa: PTH116
        return any(os.path.samestat(status, os.fstat(fd)) for fd in _STANDARD_OUTPUTS)
    return False


def give_up_output(command: str, error: OSError) -> None:
    """Say why the output failed. Any other error is raised again: it is a fault in the program.

    Nothing is said if the reader has just left, as `head` does.
    """
    if error.errno not in _WRITE_ERRORS or error.filename is not None:
        raise error
    if not isinstance(error, BrokenPipeError):
        with suppress(OSError):  # both streams may lead to the same full disk
            print(f"{command}: cannot write the output: {error.strerror}", file=sys.stderr)
    # Python flushes both once more as it exits, and would complain if that failed.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
