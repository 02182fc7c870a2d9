"""The `sofai` command.

Each command is a module with two functions. `add_arguments(parser)` declares what the command
takes, and `run(arguments)` does the work and returns the exit status. Only the module of the
chosen command is imported.
"""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

from sofai.cli._commands import find_command
from sofai.cli._exit_status import BAD_INPUT, INTERRUPTED, NOT_ALL_DONE, OUT_OF_MEMORY, TOOL_FAILED
from sofai.cli._loading import without_garbage_collection
from sofai.cli._out_of_memory import out_of_memory_message
from sofai.cli._parser import Parser
from sofai.errors import InputError, SofaiError

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> None:
    """Run `sofai` with `arguments`, by default those of this process, and raise `SystemExit`.

    The status is 0 if everything was solved or valid, 1 if something was not, 2 if the input or
    the call was wrong, 3 if an outside tool failed, and 4 if the memory ran out.
    """
    words = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Users' text may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if sys.stdout is None:
            raise InputError("cannot write the output: it is closed")
        status = _run(words)
        sys.stdout.flush()
    except SofaiError as error:
        print(f"sofai: {error}", file=sys.stderr)
        status = BAD_INPUT if isinstance(error, InputError) else TOOL_FAILED
    except MemoryError as error:
        print(f"sofai: {out_of_memory_message(error)}", file=sys.stderr)
        status = OUT_OF_MEMORY
    except KeyboardInterrupt:
        status = INTERRUPTED
    except OSError as error:
        from sofai._system.output import give_up_output

        give_up_output("sofai", error)
        status = NOT_ALL_DONE if isinstance(error, BrokenPipeError) else BAD_INPUT
    sys.exit(status)


def _run(words: list[str]) -> int:
    name, command, rest = find_command(words)
    with without_garbage_collection():
        module = import_module(f"sofai.cli.{command.module}")
    parser = Parser(name, description=command.summary)
    module.add_arguments(parser)
    status: int = module.run(parser.parse(rest))
    return status
