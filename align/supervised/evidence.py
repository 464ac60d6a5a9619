"""Gathering each sentence pair's words, trees and unsupervised posteriors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2s._native import supervised as native
from f2s.align.aligner import Aligner
from f2s.align.settings import AlignSettings
from f2s.align.supervised.words import count_words, describe_words
from f2s.errors import UserError
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser
from f2s.text.lines import batched, split_tokens

Grid = NDArray[np.float32]
"""A number for each source word (row) and target word (column)."""

Languages = tuple[str, str]
Texts = tuple[Sequence[str], Sequence[str]]
"""Source and target lines of tokens."""


@dataclass(frozen=True)
class Evidence:
    pair: native.Pair
    posterior: Grid
    """The mean of both directions. It is empty for a pair that the unsupervised aligner left out."""


def parse_lines(parser: Parser, lines: Iterable[str], threads: int) -> Iterator[Forest]:
    """The best tree of each line of tokens."""
    for batch in batched(map(split_tokens, lines), 500 * threads):
        yield from parser.parse(batch, threads=threads)


def gather(
    texts: Texts,
    trees: tuple[Iterable[Forest], Iterable[Forest]],
    languages: Languages,
    settings: AlignSettings,
    threads: int,
) -> Iterator[Evidence]:
    """Train the unsupervised aligner on lines of tokens, and yield the evidence for each pair in turn."""
    aligner = Aligner(*texts, settings, threads)
    source_words, target_words = map(describe_words, map(count_words, texts), languages)
    sources, targets = map(_checked, texts, trees, languages)
    for posteriors, source, target in zip(aligner.posteriors(), sources, targets, strict=True):
        of_source, of_target = posteriors.of_source, posteriors.of_target
        if not of_source.size:
            source = target = "", Forest.flat([])
            of_source = of_target = np.zeros((0, 0), np.float32)
        sides = native.Sentence(source_words, *source), native.Sentence(target_words, *target)
        yield Evidence(native.Pair(*sides, of_source, of_target), (of_source + of_target) / 2)


def _checked(lines: Sequence[str], trees: Iterable[Forest], lang: str) -> Iterator[tuple[str, Forest]]:
    """Each line with its tree. Another parser's failure, which has no words, becomes the fallback tree."""
    rest = iter(trees)
    for number, line in enumerate(lines, 1):
        tree, words = next(rest, None), split_tokens(line)
        if tree is None:
            raise UserError(f"the {lang} text has {len(lines):,} lines but only {number - 1:,} trees")
        if tree.fallback:
            tree = Forest.flat(words)
        if len(tree.words) != len(words):
            raise UserError(
                f"the {lang} trees, line {number}: expected a tree over the line's {len(words)} tokens, "
                f"but it has {len(tree.words)}"
            )
        yield line, tree
    if next(rest, None) is not None:
        raise UserError(f"the {lang} text has {len(lines):,} lines but more trees")
