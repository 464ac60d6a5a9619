"""f2s align-supervised, f2s train-aligner and f2s score-links"""

import json
import logging
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from f2s.align.settings import AlignSettings
from f2s.align.supervised.settings import AlignerTrainingSettings, SupervisedSettings
from f2s.cli.options import ALL_CORES, Encoding, Output, Threads
from f2s.errors import UserError
from f2s.files import check_output
from f2s.languages import check_script
from f2s.text.lines import count_parallel_lines, read_parallel, split_tokens, write_lines
from f2s.workers import Workers

commands = typer.Typer()
logger = logging.getLogger(__name__)

_ALIGN, _SEARCH, _TRAINING = AlignSettings(), SupervisedSettings(), AlignerTrainingSettings()
_SCRIPT_SAMPLE = 1000

Source = Annotated[Path, typer.Argument(help="Tokenised source text, one sentence a line.")]
Target = Annotated[Path, typer.Argument(help="Its tokenised translation, line for line.")]
SourceLanguage = Annotated[str, typer.Option(help="The source's language: en, ja or zh.")]
TargetLanguage = Annotated[str, typer.Option(help="The target's language.")]
Trees = Annotated[Path | None, typer.Option(help="That side's Penn trees. Without them, it is parsed.")]
Grammar = Annotated[Path | None, typer.Option(help="A grammar's folder, in place of the one that ships.")]


@commands.command()
def align_supervised(
    source: Source,
    target: Target,
    src: SourceLanguage,
    trg: TargetLanguage,
    src_trees: Trees = None,
    trg_trees: Trees = None,
    model: Annotated[
        Path | None, typer.Option(help="A model from train-aligner. One for ja and en ships.")
    ] = None,
    link_bias: Annotated[
        float, typer.Option(help="Added to each link's log odds. Below 0 gives fewer and surer links.")
    ] = _SEARCH.link_bias,
    max_length: Annotated[
        int, typer.Option(help="A pair with more tokens on either side gets no links.")
    ] = _ALIGN.max_length,
    output: Output = None,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Align words with syntax and a model of gold links, and print Pharaoh links: source-target, from 0."""
    from f2s.align.links import format_links
    from f2s.align.supervised import aligner
    from f2s.align.supervised.model import SHIPPED_MODEL
    from f2s.syntax.forests import read_forests
    from f2s.syntax.parser import Parser

    model = model or SHIPPED_MODEL
    check_output(output, source, target, src_trees, trg_trees, model)
    unsupervised = AlignSettings.from_user({"max_length": max_length})
    settings = SupervisedSettings.from_user({"link_bias": link_bias})
    texts = _read_pair((source, target), (src, trg), encoding)
    source_trees, target_trees = (
        islice(read_forests(path, "penn", encoding), len(lines) if path.is_file() else None)
        if path
        else Parser.for_language(lang).stream(map(split_tokens, lines), workers=Workers(threads))
        for path, lang, lines in zip((src_trees, trg_trees), (src, trg), texts, strict=True)
    )
    for path in filter(None, (src_trees, trg_trees)):
        if path.is_file():  # A pipe can be read only once.
            count_parallel_lines(path, encoding=encoding, like=(source, len(texts[0])))
    links = aligner.align_supervised(
        *texts, source_trees, target_trees, (src, trg), unsupervised, model, Workers(threads), settings
    )
    write_lines(output, map(format_links, links))


@commands.command()
def train_aligner(
    source: Source,
    target: Target,
    links: Annotated[
        Path, typer.Argument(help="Their gold links, in Pharaoh format: source-target, from 0.")
    ],
    src: SourceLanguage,
    trg: TargetLanguage,
    corpus: Annotated[
        tuple[Path, Path],
        typer.Option(metavar="SOURCE TARGET", help="Token files like those that the model is to align."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's file.")],
    retokenized: Annotated[
        tuple[Path, Path] | None,
        typer.Option(
            metavar="SOURCE TARGET",
            help="The gold sentences, split as the corpus is. By default they are split by f2s's tokenisers.",
        ),
    ] = None,
    src_grammar: Grammar = None,
    trg_grammar: Grammar = None,
    epochs: Annotated[int, typer.Option(help="Passes over the gold pairs.")] = _TRAINING.epochs,
    seed: Annotated[int, typer.Option(help="Seeds the training.")] = _TRAINING.seed,
    threads: Threads = ALL_CORES,
    encoding: Encoding = "utf-8",
) -> None:
    """Train a supervised aligner on gold links."""
    from f2s.align.supervised import gold
    from f2s.syntax.parser import Parser, grammar_folder

    grammars = [src_grammar or grammar_folder(src), trg_grammar or grammar_folder(trg)]
    inputs = [source, target, links, *corpus, *(retokenized or ())]
    check_output(output, *inputs, *(file for folder in grammars for file in folder.glob("*")))
    settings = AlignerTrainingSettings.from_user({"epochs": epochs, "seed": seed})
    languages = src, trg
    texts = _read_pair((source, target), languages, encoding)
    pairs = gold.Gold(texts, gold.read_gold_links(links, texts, source, encoding))
    if retokenized:
        other = _read_pair(retokenized, languages, encoding)
        for side in (0, 1):
            gold.check_same_text((inputs[side], texts[side]), (retokenized[side], other[side]))
    model, held_out = gold.train_aligner(
        pairs,
        _read_pair(corpus, languages, encoding),
        languages,
        [Parser.load(folder) for folder in grammars],
        other if retokenized else None,
        settings,
        Workers(threads),
    )
    model.save(output)
    logger.info("Held out in training: %s", held_out)


@commands.command()
def score_links(
    links: Annotated[Path, typer.Argument(help="Pharaoh links, a line for each pair.")],
    gold: Annotated[Path, typer.Option(help="The gold links, line for line. 1?1 or 1p1 is a possible link.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Print the precision, recall and alignment error rate of word links."""
    from f2s.align.links import accuracy, parse_gold, parse_lines, parse_links

    ours, theirs = read_parallel(links, gold, encoding=encoding)
    found, wanted = list(parse_lines(parse_links, ours, links)), list(parse_lines(parse_gold, theirs, gold))
    if not any(one.sure for one in wanted):
        raise UserError(f"{gold} holds no sure links")
    result = accuracy(found, (one.sure for one in wanted), (one.possible for one in wanted))
    write_lines(None, [json.dumps(asdict(result)) if as_json else str(result)])


def _read_pair(
    paths: tuple[Path, Path], languages: tuple[str, str], encoding: str
) -> tuple[list[str], list[str]]:
    source, target = read_parallel(*paths, encoding=encoding)
    for path, lines, lang in zip(paths, (source, target), languages, strict=True):
        check_script(lines[:: len(lines) // _SCRIPT_SAMPLE + 1], lang, path)
    return source, target
