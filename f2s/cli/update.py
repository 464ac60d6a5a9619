"""f2s update"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Columns, Encoding, Threads
from f2s.workers import Workers

commands = typer.Typer()


@commands.command()
def update(
    model: Annotated[Path, typer.Argument(help="The model to start from. It is not changed.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The new model's folder.")],
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Corrected or new pairs: TSV, ||| or TMX. Repeat it for more."),
    ] = None,
    columns: Columns = None,
    no_memory: Annotated[
        bool, typer.Option("--no-memory", help="Leave out the training corpus, for a model to hand on.")
    ] = False,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn from corrected or new pairs at once, and write a new model."""
    from f2s.memory.update import update_model
    from f2s.text.pairs import parse_columns, read_pairs
    from f2s.translate.model import Model

    old = Model.open(model)
    assert old.manifest
    languages = old.manifest.src, old.manifest.trg
    found = chain.from_iterable(
        read_pairs(path, languages, parse_columns(columns), encoding) for path in pairs or ()
    )
    update_model(old, found, out, not no_memory, Workers(threads))
