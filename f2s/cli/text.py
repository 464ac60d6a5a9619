"""Raw text to tokens and back, and the truecaser."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Input, Output, Threads
from f2s.errors import UserError
from f2s.workers import Workers

commands = typer.Typer()

Language = Annotated[str, typer.Option(help="Language of the text, as a code such as ja or bzd.")]
Learned = Annotated[
    Path | None, typer.Option("--orthography", help="From f2s train-orthography, or a model's own.")
]


@commands.command()
def tokenize(
    lang: Language,
    truecaser: Annotated[
        Path | None, typer.Option(help="Also truecase, with this file from f2s train-truecaser.")
    ] = None,
    orthography: Learned = None,
    source: Input = None,
    output: Output = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Split raw text into tokens, line for line."""
    from f2s.files import check_output
    from f2s.languages import check_language
    from f2s.progress import progress
    from f2s.text.lines import read_lines, split_tokens, write_lines
    from f2s.text.orthography import Orthography
    from f2s.text.tokenizer import Tokenizer
    from f2s.text.truecase import Truecaser

    check_output(output, source, truecaser, orthography)
    learned = Orthography.load(orthography)
    lines = Tokenizer(check_language(lang), learned).stream(
        progress(read_lines(source, encoding), "Tokenising"), Workers(threads)
    )
    if truecaser:
        _check_cased(lang, "--truecaser")
        lines = map(" ".join, map(Truecaser.load(truecaser).truecase, map(split_tokens, lines)))
    write_lines(
        output, map(" ".join, map(learned.split, map(split_tokens, lines))) if learned.subwords else lines
    )


@commands.command()
def detokenize(
    lang: Language,
    recase: Annotated[
        bool, typer.Option("--recase", help="Also start sentences with capitals, to undo truecasing.")
    ] = False,
    orthography: Learned = None,
    source: Input = None,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Join tokens into ordinary text, line for line."""
    from f2s.files import check_output
    from f2s.languages import check_language, language
    from f2s.text import truecase
    from f2s.text.lines import read_lines, split_tokens, write_lines
    from f2s.text.orthography import Orthography
    from f2s.text.subwords import joined
    from f2s.text.tokenizer import Tokenizer

    check_output(output, source, orthography)
    tokenizer = Tokenizer(check_language(lang), Orthography.load(orthography))
    sentences = map(joined, map(split_tokens, read_lines(source, encoding)))
    if recase:
        _check_cased(lang, "--recase")
        sentences = map(partial(truecase.recase, capitals=language(lang).capitals), sentences)
    write_lines(output, map(tokenizer.detokenize, sentences))


@commands.command()
def train_truecaser(
    text: Annotated[Path, typer.Argument(help="Text, as f2s tokenize writes it.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    encoding: Encoding = "utf-8",
) -> None:
    """Learn which words have a capital only because they start a sentence."""
    from f2s.files import check_output
    from f2s.text.lines import read_lines, split_tokens
    from f2s.text.truecase import Truecaser

    check_output(output, text)
    Truecaser.train(map(split_tokens, read_lines(text, encoding))).save(output)


@commands.command()
def train_orthography(
    text: Annotated[Path, typer.Argument(help="Raw text.")],
    lang: Language,
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    subwords: Annotated[str, typer.Option(help="How many to learn: a number, 0 for none, or auto.")] = "auto",
    encoding: Encoding = "utf-8",
) -> None:
    """Learn which marks are letters in a language, and its subwords."""
    from collections import Counter

    from f2s.experiment.spelling import SAMPLE, report, with_subwords
    from f2s.files import check_output
    from f2s.languages import check_language
    from f2s.text.lines import read_lines
    from f2s.text.orthography import Orthography
    from f2s.text.settings import TextSettings
    from f2s.text.tokenizer import Tokenizer

    check_output(output, text)
    pieces, lines = (
        TextSettings.from_user({"target_subwords": subwords}).target_subwords,
        list(read_lines(text, encoding)),
    )
    tokenizer = Tokenizer(
        lang, Orthography.learn(lines[:: len(lines) // SAMPLE + 1], [], check_language(lang))
    )
    counts = Counter(token for line in lines for token in tokenizer.tokenize(line))
    (learned := with_subwords(tokenizer.orthography, counts, pieces, is_source=False)).save(output)
    report(lang, learned, [])


def _check_cased(lang: str, option: str) -> None:
    from f2s.languages import language

    if not language(lang).cased:
        raise UserError(f"{option} is for a language that has capitals: leave it out for --lang {lang}")
