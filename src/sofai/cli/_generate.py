"""`sofai generate`"""

from argparse import Namespace
from pathlib import Path

from sofai.cli._exit_status import SUCCESS
from sofai.cli._parser import Parser
from sofai.cli._values import in_range
from sofai.errors import InputError
from sofai.planning import domains


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] --out DIR DOMAIN"
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="This folder gets domain.pddl and problems/.",
    )
    parser.add_argument(
        "domain", metavar="DOMAIN", help=f"One of {', '.join(domains.NAMES + domains.IPC_NAMES)}."
    )
    parser.add_argument(
        "--size",
        type=int,
        default=6,
        metavar="N",
        help="How many blocks, items, cars, balls, discs, passengers or packages.",
    )
    parser.add_argument(
        "--count", type=in_range(int, 1), default=1, metavar="N", help="How many problems."
    )
    parser.add_argument(
        "--seed",
        type=in_range(int, 0),
        default=0,
        metavar="N",
        help="The seed of the first problem. Each further one takes the next.",
    )
    parser.add_argument(
        "--goal", default="usual", metavar="KIND", help="usual, complete or partial."
    )
    parser.add_argument(
        "--places",
        type=int,
        metavar="N",
        help="How many locations, ports, rooms, pegs, floors or cities.",
    )
    parser.add_argument(
        "--robots",
        type=int,
        metavar="N",
        help="How many robots in gripper, or airplanes in ipc-logistics.",
    )


def run(arguments: Namespace) -> int:
    name, size = arguments.domain, arguments.size
    for seed in range(arguments.seed, arguments.seed + arguments.count):
        problem = domains.generate(
            name,
            size,
            seed=seed,
            goal=arguments.goal,
            places=arguments.places,
            robots=arguments.robots,
        )
        # The domain waits for the first problem, so that a refused call writes nothing.
        if seed == arguments.seed:
            _write(arguments.out / "domain.pddl", domains.domain_text(name))
        _write(arguments.out / "problems" / f"{name}-{size}-{seed}.pddl", problem)
    return SUCCESS


def _write(file: Path, text: str) -> None:
    """Write a file and print its name. A file that holds something else is never replaced."""
    try:
        if file.exists() and file.read_bytes() != text.encode():
            raise InputError(f"{file} exists and holds something else; choose another --out")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    print(file)
