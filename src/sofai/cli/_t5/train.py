"""`sofai t5 train`"""

import math
from argparse import Namespace
from hashlib import blake2b
from itertools import chain, product
from pathlib import Path

from sofai import pddl
from sofai._extras import require
from sofai.cli._exit_status import SUCCESS
from sofai.cli._out_of_memory import working_on
from sofai.cli._parser import Parser
from sofai.cli._t5 import token_count, writing_to
from sofai.cli._values import in_range
from sofai.errors import InputError
from sofai.pddl._internal import source_of
from sofai.pddl._text import ReadOnce
from sofai.planning import domains

_DEFAULT_SIZES = [2, 3, 4, 5]
_MOST_EPOCHS = 1_000_000  # No run would finish more, so this refuses only slips of the hand.
_MOST_DROPOUT = 0.9  # Near 1, hardly any unit would be left to learn.
_LARGEST_SEED = 2**63 - 1  # PyTorch keeps a seed in 64 bits.


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] --out DIR [DOMAIN PROBLEM...]"
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="The folder for the checkpoint. A run that it holds is resumed.",
    )
    parser.add_argument(
        "files",
        type=Path,
        nargs="*",
        default=(),
        metavar="DOMAIN PROBLEM",
        help="PDDL files to solve.",
    )
    parser.add_argument(
        "--generate", action="append", metavar="DOMAIN", help="A bundled domain. May repeat."
    )
    parser.add_argument(
        "--size",
        action="append",
        type=int,
        metavar="N",
        help="The size of generated problems. May repeat. (default: 2 to 5)",
    )
    parser.add_argument(
        "--count",
        type=in_range(int, 1),
        default=10_000,
        metavar="N",
        help="Generated problems for each domain.",
    )
    parser.add_argument(
        "--memory", type=Path, metavar="DIR", help="Train on the experience in this folder."
    )
    parser.add_argument(
        "--s2", metavar="NAME", help="Solve with this solver alone, such as fd-opt."
    )
    parser.add_argument(
        "--time-limit",
        type=in_range(float, 0),
        default=60.0,
        metavar="S",
        help="Seconds for each problem.",
    )
    parser.add_argument(
        "--base",
        default="Salesforce/codet5-base",
        metavar="CHECKPOINT",
        help="A hub name or a folder.",
    )
    parser.add_argument(
        "--epochs", type=float, default=3.0, metavar="X", help="Passes over the problems."
    )
    parser.add_argument(
        "--batch-size", type=in_range(int, 1), default=8, metavar="N", help="Problems in a step."
    )
    parser.add_argument(
        "--learning-rate",
        type=float,
        default=1e-4,
        metavar="X",
        help="The learning rate at its peak.",
    )
    parser.add_argument(
        "--dropout",
        type=in_range(float, 0, _MOST_DROPOUT),
        default=0.1,
        metavar="X",
        help=f"The dropout rate, up to {_MOST_DROPOUT}. 0 is faster on a CPU.",
    )
    parser.add_argument(
        "--max-tokens",
        type=token_count,
        default=512,
        metavar="N",
        help="Leave out longer problems and plans.",
    )
    parser.add_argument(
        "--seed",
        type=in_range(int, 0, _LARGEST_SEED),
        default=0,
        metavar="N",
        help="The seed of the problems and the training.",
    )


def run(arguments: Namespace) -> int:
    _check_call(arguments)
    require("train", "torch", "transformers", purpose="sofai t5 train")
    from sofai.planning.t5 import _examples

    domain_names = arguments.generate or []
    sizes = arguments.size or _DEFAULT_SIZES
    for name, size in product(domain_names, sizes):
        domains.generate(name, size)  # A wrong name or size is refused before the model is fetched.
    files = [ReadOnce(file) for file in arguments.files]
    tasks = []
    for problem in files[1:]:
        with working_on(problem):
            tasks.append(pddl.load(files[0], problem))
    generated = [
        _examples.generated(name, sizes, arguments.count, arguments.seed) for name in domain_names
    ]
    remembered = _examples.remembered(arguments.memory) if arguments.memory else ()
    solved = _examples.solved(chain(tasks, *generated), arguments.s2, arguments.time_limit)
    with writing_to(arguments.out):
        from sofai.planning.t5 import _training

        recipe = _training.Recipe(
            arguments.base,
            _describe_sources(arguments, tasks, sizes),
            arguments.batch_size,
            arguments.learning_rate,
            arguments.dropout,
            arguments.max_tokens,
            arguments.seed,
        )
        _training.train(recipe, chain(remembered, solved), arguments.epochs, arguments.out)
    return SUCCESS


def _check_call(arguments: Namespace) -> None:
    if not (arguments.files or arguments.generate or arguments.memory):
        raise InputError("name what to train on: DOMAIN PROBLEM..., --generate or --memory")
    if len(arguments.files) == 1:
        raise InputError("the domain file needs problem files after it")
    if not 0 < arguments.epochs <= _MOST_EPOCHS:
        raise InputError(
            f"--epochs must be above 0 and at most {_MOST_EPOCHS:,}, not {arguments.epochs}"
        )
    if not 0 < arguments.learning_rate < math.inf:
        raise InputError(f"--learning-rate must be a number above 0, not {arguments.learning_rate}")


def _describe_sources(arguments: Namespace, tasks: list[pddl.Task], sizes: list[int]) -> str:
    """Where the examples come from. A stored run is resumed only if it has this very text."""
    sources = []
    if tasks:
        texts = [(source.domain, source.problem) for source in map(source_of, tasks)]
        digest = blake2b(repr(texts).encode(), digest_size=4).hexdigest()
        sources.append(f"{len(tasks)} problem files (digest {digest})")
    for name in arguments.generate or ():
        sources.append(f"{arguments.count} of {name} in sizes {sizes}")
    if arguments.s2:
        sources.append(f"plans by {arguments.s2}")
    if arguments.memory:
        sources.append(f"the memory {arguments.memory}")
    return " and ".join(sources)
