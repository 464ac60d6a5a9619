"""f2s parse and f2s train-parser"""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from f2s.cli.options import ALL_CORES, Encoding, Input, Output, Threads, Tokenized
from f2s.errors import UserError
from f2s.files import check_output
from f2s.folders import Folder
from f2s.languages import check_language
from f2s.progress import progress
from f2s.syntax.settings import GrammarSettings, ParseSettings, shipped_grammar
from f2s.text.lines import read_lines, split_tokens
from f2s.workers import Workers

commands = typer.Typer()
logger = logging.getLogger(__name__)

_PARSE, _GRAMMAR = ParseSettings(), GrammarSettings()


@commands.command()
def parse(
    lang: Annotated[
        str | None, typer.Option(help="Use its grammar. With none, trees are flat, for --binarize spans.")
    ] = None,
    grammar: Annotated[
        Path | None, typer.Option(help="A folder from train-parser, or one of Egret's.")
    ] = None,
    tokenized: Tokenized = False,
    format: Annotated[Literal["penn", "egret"], typer.Option(help="Best trees, or packed forests.")] = "penn",
    forest_size: Annotated[
        float, typer.Option(help="About how many edges a forest may have for each word.")
    ] = _PARSE.forest_size,
    first_threshold: Annotated[
        float, typer.Option(help="The posterior that an edge needs to outlive the first pass.")
    ] = _PARSE.first_threshold,
    forest_threshold: Annotated[
        float, typer.Option(help="The posterior that an edge needs to be in a forest.")
    ] = _PARSE.forest_threshold,
    input: Input = None,
    output: Output = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Parse one sentence a line."""
    from f2s.syntax.forests import Forest, write_forests
    from f2s.syntax.parser import Parser

    check_output(output, input, *(grammar.glob("*") if grammar else ()))
    settings = ParseSettings.from_user(
        {"forest_size": forest_size, "first_threshold": first_threshold, "forest_threshold": forest_threshold}
    )
    if grammar is None:
        if lang is None:
            raise UserError("name a language with --lang, or a grammar's folder with --grammar")
        grammar = shipped_grammar(check_language(lang))
    parser = Parser.load(grammar, settings) if grammar else None
    lines = read_lines(input, encoding)
    if tokenized:
        sentences = map(split_tokens, lines)
    elif lang := lang or (parser.lang if parser else None):
        from f2s.text.tokenizer import Tokenizer

        sentences = map(Tokenizer(lang).tokenize, lines)
    else:
        raise UserError(f"{grammar} does not name its language: add --tokenized, or --lang to tokenise")
    if not parser:
        logger.info("No grammar ships for %s, so the trees are flat: extract with --binarize spans", lang)
        write_forests(output, map(Forest.flat, sentences), format)
        return
    parses = parser.stream(
        progress(sentences, "Parsing"), forests=format == "egret", workers=Workers(threads)
    )
    if fallbacks := write_forests(output, parses, format):
        logger.info("Sentences that had no parse, and got the fallback tree: %d", fallbacks)


@commands.command()
def train_parser(
    treebanks: Annotated[list[Path], typer.Argument(help="Penn or CoNLL-U files.")],
    lang: Annotated[str, typer.Option(help="Their language, as a code.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the grammar.")],
    cycles: Annotated[int, typer.Option(help="Rounds of splitting and merging.")] = _GRAMMAR.cycles,
    grammars: Annotated[
        int, typer.Option(help="How many grammars to train, and to multiply in parsing.")
    ] = _GRAMMAR.grammars,
    seed: Annotated[int, typer.Option(help="Seeds the random starts.")] = _GRAMMAR.seed,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a latent-annotation grammar on treebanks."""
    from f2s.syntax.parser.grammar import GRAMMAR, save_grammar
    from f2s.syntax.parser.training import train_grammar
    from f2s.syntax.treebank import training_trees

    settings = GrammarSettings.from_user({"cycles": cycles, "grammars": grammars, "seed": seed})
    Folder(output, GRAMMAR).check()
    for path in treebanks:
        if not path.exists():
            raise UserError(f"cannot read {path}: no such file")
    trees = progress(
        training_trees(treebanks, lang := check_language(lang), encoding), "Reading", unit="trees"
    )
    notes = {"treebanks": [path.name for path in treebanks], "settings": settings.model_dump()}
    save_grammar(train_grammar(trees, lang, settings), output, notes)
