"""f2s pack"""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Threads

commands = typer.Typer()
logger = logging.getLogger(__name__)


@commands.command()
def pack(
    model: Annotated[Path, typer.Argument(help="DIR/model after f2s train --out DIR. It is not changed.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")],
    megabytes: Annotated[float, typer.Option(min=0.2, help="Prune the model if it would take more.")] = 200,
    test: Annotated[
        Path | None,
        typer.Option(help="A corpus, named as for f2s train, on which to score the packed model."),
    ] = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a model as one file to send, and print its card."""
    from f2s.experiment.card import from_experiment, scorer
    from f2s.text.lines import write_lines
    from f2s.translate.model import Model
    from f2s.translate.pack import pack_model
    from f2s.workers import Workers

    opened, workers = Model.open(model), Workers(threads)
    score = scorer(opened, test, encoding, output, workers) if test else None
    card = pack_model(opened, output, megabytes, from_experiment(model), score, workers)
    write_lines(None, [json.dumps(card, indent=2, ensure_ascii=False)])
    logger.info("%s takes %.1f MB", output, output.stat().st_size / 1e6)
    if any("memory" in one["held_in"] for one in card["corpora"] or ()):
        logger.info("It holds the training pairs: f2s update --no-memory makes a model without them")
