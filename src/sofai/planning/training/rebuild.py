"""Rebuild the bundled models: `python -m sofai.planning.training.rebuild [DOMAIN...]`."""

import argparse
import sys
from pathlib import Path

from sofai._extras import require
from sofai._system.files import write_file
from sofai.errors import InputError
from sofai.planning import domains
from sofai.planning.fast._model import BUNDLED


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m sofai.planning.training.rebuild",
        description="Rebuild the bundled Plansformer models on one CPU core.",
        allow_abbrev=False,
    )
    parser.add_argument("names", nargs="*", metavar="DOMAIN", help="By default, all.")
    parser.add_argument(
        "--out", type=Path, default=BUNDLED, help="By default, over the installed models."
    )
    parser.add_argument("--seed", type=int, default=1, help="By default, 1.")
    return parser.parse_intermixed_args()


def _rebuild(names: list[str], out: Path, seed: int) -> None:
    try:
        require("train", "rich", purpose="training")
        for name in names:
            domains.domain_text(name)
        out.mkdir(parents=True, exist_ok=True)
        from rich.console import Console
        from rich.progress import Progress

        from sofai.planning.training.recipes import RECIPES, follow

        with Progress(console=Console(stderr=True)) as progress:
            for name in names or RECIPES:
                path = out / f"{name}.onnx"
                write_file(path, follow(name, RECIPES[name], seed, progress))
                print(path)
    except (InputError, OSError) as error:
        print(f"sofai: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    _rebuild(**vars(_parse_arguments()))
