"""f2s translate"""

import logging
import time
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Input, NoRerank, Output, Threads
from f2s.cli.unknown import report_removals
from f2s.rerank.settings import DeviceName

commands = typer.Typer()
logger = logging.getLogger(__name__)


@commands.command()
def translate(
    model: Annotated[Path, typer.Argument(help="A model's folder: DIR/model after f2s train --out DIR.")],
    input: Input = None,
    output: Output = None,
    threads: Threads = ALL_CORES,
    no_rerank: NoRerank = False,
    glossary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Terms to translate as given: source term, tab, target term."),
    ] = None,
    device: Annotated[DeviceName, typer.Option(help="Where the reranker runs.")] = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Translate text, line for line."""
    from f2s.experiment.translator import Translator
    from f2s.files import check_output
    from f2s.progress import progress
    from f2s.text.dictionaries import read_glossary
    from f2s.text.lines import open_output, read_lines

    check_output(output, input, glossary, *model.rglob("*"))
    terms = dict(read_glossary(glossary, encoding)) if glossary else None
    translator = Translator.load(model, threads=threads, rerank=not no_rerank, device=device, glossary=terms)
    start, lines, unknown, fallbacks = time.perf_counter(), 0, 0, 0
    with open_output(output) as file:
        for translation in progress(translator.stream(read_lines(input, encoding)), "Translating"):
            print(translation.text, file=file, flush=output is None)
            lines += 1
            report_removals(lines, translation.removed)
            unknown += len(translation.unknown)
            fallbacks += translation.fallbacks
    seconds = time.perf_counter() - start
    logger.info(
        "%d lines in %.1f s, %d unknown words, %d fallback parses", lines, seconds, unknown, fallbacks
    )
