"""f2s translate"""

import logging
import time
from collections.abc import Container
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal, cast

import typer

from f2s.cli.options import (
    ALL_CORES,
    Columns,
    Encoding,
    ListFormat,
    Lists,
    ListSize,
    NoRerank,
    Output,
    Threads,
)
from f2s.documents import ENDINGS, format_of
from f2s.errors import UserError
from f2s.files import check_output
from f2s.folders import Folder, Kind
from f2s.neural.settings import DeviceName
from f2s.text.lines import COMPRESSED

commands = typer.Typer()
logger = logging.getLogger(__name__)

TRANSLATIONS = Kind("a folder of translations", "f2s translate --out-dir", ".f2s-translations")


@commands.command()
def translate(
    model: Annotated[Path, typer.Argument(help="DIR/model after f2s train, a pack, or a travatar.ini.")],
    inputs: Annotated[
        list[Path] | None,
        typer.Option("--input", "-i", help="Read this file, not standard input. Repeat it for more."),
    ] = None,
    output: Output = None,
    out_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a file here for each input: a.ja gives DIR/a.en."),
    ] = None,
    format: Annotated[
        Literal["text", "jsonl"], typer.Option(help="jsonl adds scores, word alignments and derivations.")
    ] = "text",
    nbest: ListSize = 1,
    nbest_out: Lists = None,
    nbest_format: ListFormat = "travatar",
    input_format: Annotated[
        Literal["text", "penn", "egret", "wmt-xml", "wmt-sgml", "xliff", "po", "html", "markdown"] | None,
        typer.Option(
            help="Lines, another parser's trees or forests, or a document. The default goes by the ending."
        ),
    ] = None,
    threads: Threads = ALL_CORES,
    no_rerank: NoRerank = False,
    glossary: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Terms to translate as given, in any of their forms: source term, tab, target term.",
        ),
    ] = None,
    exact_glossary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The same, for terms that take no other form.")
    ] = None,
    translation_memory: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="Known pairs: TSV, ||| or TMX. Repeat it for more. The latest wins."
        ),
    ] = None,
    columns: Columns = None,
    no_markup: Annotated[
        bool, typer.Option("--no-markup", help="Take the tags and Markdown in lines for words.")
    ] = False,
    glossary_encoding: Annotated[str, typer.Option(help="That of glossaries and memories.")] = "utf-8",
    device: Annotated[DeviceName, typer.Option(help="Where the reranker runs.")] = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Translate lines, or documents. After an interruption, lines go on where they stopped."""
    from f2s.documents import read_document
    from f2s.text.dictionaries import read_glossary
    from f2s.text.pairs import parse_columns, read_pairs
    from f2s.translate.batch import Batch, Formats
    from f2s.translate.model import InputFormat
    from f2s.translate.translator import Translator, open_model
    from f2s.workers import Workers

    if nbest > 1 and not nbest_out and format != "jsonl":
        raise UserError("--nbest needs --nbest-out, to name the file for the lists, or --format jsonl")
    opened = open_model(model)
    languages = (opened.manifest.src, opened.manifest.trg) if opened.manifest else None
    kinds = {
        path: kind
        for path in cast(list[Path | None], inputs or [None])
        if (kind := input_format or format_of(path)) in ENDINGS
    }
    if kinds and (not languages or format != "text" or nbest_out):
        raise UserError("a document takes a model's folder, and gives neither JSON Lines nor n-best lists")
    if kinds and len(inputs or ()) > 1 and not out_dir:
        raise UserError("documents cannot be joined in one output: name a folder with --out-dir")
    jobs = _jobs(inputs or [], output, out_dir, languages, format, kinds)
    outputs = [path for path in (*(path for _, path in jobs), nbest_out) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise UserError("two outputs would have the same name: rename an input, or --nbest-out")
    for path in outputs:
        check_output(path, *inputs or (), glossary, exact_glossary, *translation_memory or (), *opened.stored)
    for path in inputs or ():
        if not path.exists():
            raise UserError(f"cannot read {path}: no such file")
    folder = Folder(out_dir, TRANSLATIONS) if out_dir else None
    if folder:  # The user has not typed these files' names, and a reference may have one.
        folder.check_is_ours()
        folder.check_files(path for _, path in jobs if path)

    terms, exact = (
        dict(read_glossary(path, glossary_encoding, languages)) if path else None
        for path in (glossary, exact_glossary)
    )
    pair = languages or ("source", "target")
    memory = chain.from_iterable(
        read_pairs(path, pair, parse_columns(columns), glossary_encoding) for path in translation_memory or ()
    )
    formats = Formats(
        cast(InputFormat, opened.input if kinds else input_format or opened.input),
        encoding,
        format,
        nbest,
        nbest_format,
    )
    sizes = formats.check(path for path in inputs or () if path not in kinds)
    documents = {path: read_document(path, kind, pair, encoding) for path, kind in kinds.items()}
    translator = Translator(
        opened, Workers(threads), not no_rerank, device, terms, exact, memory, not no_markup
    )
    if folder:
        folder.adopt()
    batch = Batch(translator, formats, sizes, documents)
    start = time.perf_counter()
    batch.run(jobs, nbest_out, folder)
    seconds, counts = time.perf_counter() - start, batch.counts
    logger.info(
        "%d lines%s in %.1f s, %.1f a second, %d unknown words, %d fallback parses",
        *(
            counts["lines"],
            f" ({counts['resumed']} from an earlier run)" if counts["resumed"] else "",
            seconds,
        ),
        *((counts["lines"] - counts["resumed"]) / seconds, counts["unknown"], counts["fallbacks"]),
    )
    if counts["recalled"]:
        logger.info("A translation memory gave %d of them, in whole or in part", counts["recalled"])
    if batch.doubts:
        heading = (
            f"Check {len(batch.doubts)} of them, where a quantity or a negation may not have come through:"
        )
        logger.warning("%s", "\n  ".join([heading, *batch.doubts]))
    if counts["lost"]:
        logger.warning(
            "%d lines are empty, since (()) has no words to translate: give a flat tree", counts["lost"]
        )


def _jobs(
    inputs: list[Path],
    output: Path | None,
    folder: Path | None,
    languages: tuple[str, str] | None,
    format: str,
    documents: Container[Path | None],
) -> list[tuple[list[Path | None], Path | None]]:
    if not folder:
        return [([*inputs] or [None], output)]
    if output or not inputs:
        raise UserError("--out-dir takes the place of -o, and needs input files named with -i")
    src, trg = languages or ("", "out")

    def name(path: Path) -> str:
        plain = Path(path.stem if path.suffix in COMPRESSED else path.name)
        stem, ending = (
            (plain.stem, plain.suffix) if path in documents else (plain.name, ".jsonl" * (format == "jsonl"))
        )
        return f"{stem.removesuffix(f'.{src}').removesuffix(f'.{trg}' * (path in documents))}.{trg}{ending}"

    return [([path], folder / name(path)) for path in inputs]
