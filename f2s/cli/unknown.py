"""f2s train-unknown, f2s preprocess and f2s postprocess"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from f2s.cli.options import Encoding, Input, Output
from f2s.errors import UserError
from f2s.unknown.settings import UnknownSettings

commands = typer.Typer()

Source = Annotated[str, typer.Option(help="The source language, as a code such as ja or bzd.")]
Target = Annotated[str, typer.Option(help="The target language.")]
Dictionaries = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="EDICT, EIJIRO, TSV or CSV. Repeat it for more, the best first."),
]
Skip = Annotated[
    list[str] | None,
    typer.Option(
        metavar="STEP",
        help=f"Leave out a step: {', '.join(UnknownSettings.model_fields)}. Repeat it for more.",
    ),
]
_FOLDER = typer.Option(metavar="DIR", help="From f2s train-unknown, or a model's own: MODEL/unknown.")


@commands.command()
def train_unknown(
    source: Annotated[Path, typer.Argument(help="The corpus's source tokens.")],
    target: Annotated[Path, typer.Argument(help="Its target tokens.")],
    links: Annotated[Path, typer.Argument(help="Its links, in Pharaoh format.")],
    src: Source,
    trg: Target,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")],
    rules: Annotated[
        Path | None,
        typer.Option(help="The rule table. Without it, every word of the corpus counts as known."),
    ] = None,
    dictionary: Dictionaries = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Learn from an aligned corpus how to treat unknown words."""
    from f2s.unknown import train

    _check_languages(src, trg)
    entries = _entries(dictionary, src, trg, encoding)
    train.train_unknown(source, target, links, rules, entries, src, trg, output, encoding)


@commands.command()
def preprocess(
    src: Source,
    trg: Target,
    unknown: Annotated[Path | None, _FOLDER] = None,
    truecaser: Annotated[
        Path | None, typer.Option(help="For English: to undo sentences in capitals.")
    ] = None,
    skip: Skip = None,
    input: Input = None,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Respell source tokens, and make each quantity one. With --unknown, also treat unknown words."""
    from f2s.files import check_output
    from f2s.text.lines import read_lines, write_lines
    from f2s.translate.source import RawSource

    _check_languages(src, trg)
    check_output(output, input, truecaser, *(unknown.rglob("*") if unknown else ()))
    source = RawSource.load(src, trg, _settings(skip), truecaser, unknown)
    write_lines(output, source.stream(read_lines(input, encoding)))


@commands.command()
def postprocess(
    src: Source,
    trg: Target,
    unknown: Annotated[Path | None, _FOLDER] = None,
    dictionary: Dictionaries = None,
    skip: Skip = None,
    input: Input = None,
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Look up, transliterate, romanise, remove or convert the source words left in translations."""
    from f2s.files import check_output
    from f2s.text.lines import open_output, read_lines
    from f2s.unknown.lexicon import Lexicon, single_words
    from f2s.unknown.postprocess import postprocess_line
    from f2s.unknown.removal import report_removals
    from f2s.unknown.words import UnknownWords

    _check_languages(src, trg)
    check_output(output, input, *dictionary or (), *(unknown.rglob("*") if unknown else ()))
    settings = _settings(skip)
    steps = (
        UnknownWords.load(unknown, src, trg, settings)
        if unknown
        else UnknownWords(src, trg, settings, Lexicon())
    )
    steps.lexicon.dictionary.update(single_words(_entries(dictionary, src, trg, encoding)))
    with open_output(output) as file:
        for number, line in enumerate(read_lines(input, encoding), 1):
            text, removed = postprocess_line(line, steps)
            print(text, file=file)
            report_removals(number, removed, input)


def _check_languages(src: str, trg: str) -> None:
    from f2s.languages import check_language

    check_language(src)
    check_language(trg)
    if src == trg:
        raise UserError(f"--src and --trg are both {src}: they must differ")


def _settings(skip: list[str] | None) -> UnknownSettings:
    return UnknownSettings.from_user(dict.fromkeys(skip or (), False))


def _entries(paths: list[Path] | None, src: str, trg: str, encoding: str) -> Iterator[tuple[str, str]]:
    from f2s.text.dictionaries import read_dictionary

    for path in paths or ():
        yield from read_dictionary(path, src, trg, encoding)
