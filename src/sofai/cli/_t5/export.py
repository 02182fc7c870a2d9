"""`sofai t5 export`"""

from argparse import Namespace
from pathlib import Path

from sofai._extras import require
from sofai.cli._exit_status import SUCCESS
from sofai.cli._parser import Parser
from sofai.cli._t5 import token_count, writing_to


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s [OPTIONS] --out DIR CHECKPOINT"
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="DIR",
        help="The folder for --s1 plansformer-t5:DIR.",
    )
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="A folder or a hub name.")
    parser.add_argument("--int8", action="store_true", help="Store the weights in 8 bits.")
    parser.add_argument(
        "--max-tokens",
        type=token_count,
        metavar="N",
        help="The most tokens of a problem, and of a plan. (default: the checkpoint's)",
    )


def run(arguments: Namespace) -> int:
    require("train", "torch", "transformers", "onnxscript", purpose="sofai t5 export")
    with writing_to(arguments.out):
        from sofai.planning.t5._export import export

        export(
            arguments.checkpoint,
            arguments.out,
            int8=arguments.int8,
            max_tokens=arguments.max_tokens,
        )
    return SUCCESS
