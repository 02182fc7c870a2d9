"""What `sofai t5 train` and `sofai t5 export` share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sofai.cli._values import in_range
from sofai.errors import InputError

# This is far beyond the context of any T5, so it refuses only slips of the hand.
_MOST_TOKENS = 1_000_000

token_count = in_range(int, 1, _MOST_TOKENS)


@contextmanager
def writing_to(out: Path) -> Iterator[None]:
    """Run a block that writes the folder `out`, and then print the folder's name.

    A file that cannot be read or written becomes an `InputError`.
    """
    import transformers

    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or out}: {error.strerror}") from None
    print(out)
