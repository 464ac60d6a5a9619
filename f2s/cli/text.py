"""Raw text to tokens and back, and the truecaser."""

from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import ALL_CORES, Encoding, Input, Output, Threads
from f2s.errors import UserError
from f2s.workers import Workers

commands = typer.Typer()

Language = Annotated[str, typer.Option(help="Language of the text: en, ja or zh.")]


@commands.command()
def tokenize(
    lang: Language,
    truecaser: Annotated[
        Path | None, typer.Option(help="Also truecase English, with this file from f2s train-truecaser.")
    ] = None,
    source: Input = None,
    output: Output = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Split raw text into tokens, line for line."""
    from f2s.files import check_output
    from f2s.progress import progress
    from f2s.text.lines import read_lines, split_tokens, write_lines
    from f2s.text.tokenizer import Tokenizer
    from f2s.text.truecase import Truecaser

    check_output(output, source, truecaser)
    lines = Tokenizer(lang).stream(progress(read_lines(source, encoding), "Tokenising"), Workers(threads))
    if truecaser:
        _check_cased(lang, "--truecaser")
        lines = map(" ".join, map(Truecaser.load(truecaser).truecase, map(split_tokens, lines)))
    write_lines(output, lines)


@commands.command()
def detokenize(
    lang: Language,
    recase: Annotated[
        bool, typer.Option("--recase", help="Also start English sentences with capitals, to undo truecasing.")
    ] = False,
    source: Input = None,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Join tokens into ordinary text, line for line."""
    from f2s.files import check_output
    from f2s.text import truecase
    from f2s.text.lines import read_lines, split_tokens, write_lines
    from f2s.text.tokenizer import Tokenizer

    check_output(output, source)
    tokenizer = Tokenizer(lang)
    sentences = map(split_tokens, read_lines(source, encoding))
    if recase:
        _check_cased(lang, "--recase")
        sentences = map(truecase.recase, sentences)
    write_lines(output, map(tokenizer.detokenize, sentences))


@commands.command()
def train_truecaser(
    text: Annotated[Path, typer.Argument(help="English text, as f2s tokenize writes it.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The file to write.")],
    encoding: Encoding = "utf-8",
) -> None:
    """Learn which English words have a capital only because they start a sentence."""
    from f2s.files import check_output
    from f2s.text.lines import read_lines, split_tokens
    from f2s.text.truecase import Truecaser

    check_output(output, text)
    Truecaser.train(map(split_tokens, read_lines(text, encoding))).save(output)


def _check_cased(lang: str, option: str) -> None:
    from f2s.languages import language

    if not language(lang).cased:
        raise UserError(f"{option} is for a language that has capitals: leave it out for --lang {lang}")
