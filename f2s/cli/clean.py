"""f2s clean"""

import logging
from itertools import compress
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Threads
from f2s.errors import UserError
from f2s.files import check_output
from f2s.languages import check_script
from f2s.text.lines import read_parallel, split_tokens
from f2s.workers import Workers

commands = typer.Typer()
logger = logging.getLogger(__name__)


@commands.command()
def clean(
    source: Annotated[Path, typer.Argument(help="Tokenised source text, one sentence a line.")],
    target: Annotated[Path, typer.Argument(help="Its tokenised translation, line for line.")],
    src: Annotated[str, typer.Option(help="The source language, as a code such as ja or bzd.")],
    trg: Annotated[str, typer.Option(help="The target language.")],
    output: Annotated[
        tuple[Path, Path], typer.Option("--output", "-o", metavar="SOURCE TARGET", help="The pairs kept.")
    ],
    left_out: Annotated[
        Path | None, typer.Option(help="Write the other pairs here, with line and reason.")
    ] = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Leave out the pairs that f2s train would: misaligned ones, copies, other languages and floods."""
    from f2s.experiment import cleaning
    from f2s.experiment.corpus import DataSettings
    from f2s.experiment.tokens import Sides

    outputs = [path for path in (*output, left_out) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise UserError("two outputs have the same name")
    for path in outputs:
        check_output(path, source, target)
    texts = read_parallel(source, target, encoding=encoding)
    for lines, lang, path in zip(texts, (src, trg), (source, target), strict=True):
        check_script(lines[:: len(lines) // 1000 + 1], lang, path)
    pairs = [
        (" ".join(split_tokens(ours)), " ".join(split_tokens(theirs)))
        for ours, theirs in zip(*texts, strict=True)
    ]
    corpus = cleaning.Lines.by_length(source, "pairs", lambda: pairs, DataSettings())
    cleaning.clean([corpus], None, (src, trg), Workers(threads))
    Sides(*output).write(compress(pairs, corpus.kept()))
    if left_out:
        cleaning.write_left_out(left_out, [(corpus, pairs)])
    logger.info("%s", cleaning.summary(corpus))
