"""The user's own parses and links, in place of those that f2s would make."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice
from pathlib import Path
from typing import TypeVar

from f2s.align.links import check_range, format_links, read_links
from f2s.errors import UserError, located
from f2s.experiment.cleaning import BY_LENGTH, KEPT
from f2s.experiment.declaring import stage
from f2s.experiment.tokens import Sides
from f2s.lm import estimate
from f2s.rules.table import BINARY_SUFFIX, convert_rules, load_rules, rule_lines
from f2s.syntax.forests import Forest, ForestFormat, paired_with_lines, read_forests, write_forests
from f2s.text.lines import read_lines, split_tokens, write_lines
from f2s.translate.source import READING, SourceFiles, fitted

T = TypeVar("T")

_SAMPLE = 500
_ENOUGH = 0.9


def over_tokens(lines: Iterable[str], forests: Iterable[Forest], name: object) -> Iterator[Forest]:
    """The parses, with the case that their words have in the lines of tokens. Nothing else may differ."""
    for number, (line, forest) in enumerate(paired_with_lines(lines, forests, name), 1):
        tokens = split_tokens(line)
        for ours, theirs in zip(tokens, forest.words, strict=True):
            if ours.lower() != theirs.lower():
                raise UserError(f"{name}, sentence {number}: it has {theirs!r} where the text has {ours!r}")
        yield fitted(forest, tokens)


@stage("syntax", *READING)
def adopt_parses(
    path: Path,
    format: ForestFormat,
    tokens: Path,
    kept: Path,
    output: Path,
    written: ForestFormat,
    source: SourceFiles,
) -> dict[str, int]:
    """The parses may be over the tokeniser's tokens, or over those that `source` makes of them."""
    forests = _of_kept_lines(lambda: read_forests(path, format), path, kept)
    reader = source.load()
    respelt = (fitted(one, [word.text for word in reader.words(one.words)]) for one in forests)
    checked = over_tokens(read_lines(tokens), respelt, f"{path}, against {tokens}")
    return {"fallbacks": write_forests(output, checked, written)}


@stage("lm")
def adopt_lm(path: Path, output: Path) -> None:
    estimate.adopt_lm(path, output)


@stage("rules")
def adopt_rules(path: Path, output: Path) -> dict[str, int]:
    return {"rules": convert_rules(path, output)}


@stage("align")
def adopt_links(path: Path, train: Sides, kept: Path, output: Path, further: Path) -> None:
    """It leaves the folder of `further` alignments empty."""

    def checked() -> Iterator[str]:
        rows = _of_kept_lines(lambda: enumerate(read_links(path), 1), path, kept)
        for (number, links), pair in zip(rows, train.read(), strict=True):
            with located(path, number):
                check_range(links, *map(split_tokens, pair))
            yield format_links(links)

    write_lines(output, checked())


def _of_kept_lines(read: Callable[[], Iterable[T]], path: Path, kept: Path) -> Iterable[T]:
    """A file may have an item for each line of the corpus, each of a usable length, or each that was kept."""
    verdicts, size = list(read_lines(kept)), sum(1 for _ in read())
    for left_out in (), BY_LENGTH, set(verdicts) - {KEPT}:
        if size == len(flags := [verdict == KEPT for verdict in verdicts if verdict not in left_out]):
            return compress(read(), flags)
    raise UserError(
        f"{path} has {size:,} sentences: expected {len(verdicts):,}, as in the corpus, "
        f"or the {len(flags):,} that cleaning kept"
    )


def labels_of_trees(path: Path) -> list[str]:
    trees = islice(read_forests(path, "penn"), _SAMPLE)
    return [label for tree in trees if not tree.fallback for label, _, _, edges in tree.nodes if edges]


def labels_of_rules(path: Path) -> list[str]:
    lines = rule_lines(load_rules(path)) if path.suffix == BINARY_SUFFIX else read_lines(path)
    return [label for line in islice(lines, 20 * _SAMPLE) for label in split_tokens(line)[:1]]


def fits_grammar(labels: list[str], grammar: Iterable[str]) -> bool:
    """Whether rules with these labels would match the grammar's trees."""
    known = {label.rstrip("'") for label in grammar}
    labels = [label for label in labels if label not in ("X", "*")] or labels  # Those match under any.
    return sum(label.rstrip("'") in known for label in labels) >= _ENOUGH * len(labels)
