"""f2s train-context"""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Threads
from f2s.context.settings import ContextSettings

commands = typer.Typer()


@commands.command()
def train_context(
    src: Annotated[Path, typer.Argument(help="Tokenised source text, one sentence a line.")],
    trg: Annotated[Path, typer.Argument(help="Its tokenised translation, line for line.")],
    align: Annotated[Path, typer.Argument(help="Pharaoh links, source-target.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    passes: Annotated[
        float | None, typer.Option(help="Over the corpus. By default, from 6 for a small one to 1.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the training.")] = ContextSettings().seed,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Train the network that scores rules in their sentence."""
    settings = ContextSettings.from_user({"passes": passes, "seed": seed})
    from f2s.context import training

    training.train_context(src, trg, align, output, settings, threads, encoding)
