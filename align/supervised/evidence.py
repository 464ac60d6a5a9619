"""Gathering each sentence pair's words, trees and unsupervised posteriors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from f2s._native import supervised as native
from f2s.align.aligner import Aligner
from f2s.align.settings import AlignSettings
from f2s.align.supervised.words import count_words, describe_words
from f2s.syntax.forests import Forest, paired_with_lines
from f2s.workers import Workers

Grid = NDArray[np.float32]
"""A number for each source word (row) and target word (column)."""

Languages = tuple[str, str]
Texts = tuple[Sequence[str], Sequence[str]]
"""Source and target lines of tokens."""
Parsed = tuple[tuple[str, Forest], tuple[str, Forest]]
"""Each side of a pair, as its line and its tree."""


@dataclass(frozen=True)
class Evidence:
    pair: native.Pair
    posterior: Grid
    """The mean of both directions. It is empty for a pair that the unsupervised aligner left out."""


class Gatherer:
    """Making one trains the unsupervised aligner on lines of tokens."""

    def __init__(self, texts: Texts, languages: Languages, settings: AlignSettings, workers: Workers) -> None:
        self._aligner = Aligner(*texts, settings, workers)
        self._counts, self._languages = list(map(count_words, texts)), languages

    @cached_property
    def _words(self) -> list[native.Words]:
        return list(map(describe_words, self._counts, self._languages))

    def gather(self, begin: int, pairs: Sequence[Parsed]) -> Iterator[Evidence]:
        """The evidence for the corpus's pairs from number `begin` on."""
        source_words, target_words = self._words
        found = self._aligner.posteriors(begin, begin + len(pairs))
        for posteriors, (source, target) in zip(found, pairs, strict=True):
            of_source, of_target = posteriors.of_source, posteriors.of_target
            if not of_source.size:
                source = target = "", Forest.flat([])
                of_source = of_target = np.zeros((0, 0), np.float32)
            sides = native.Sentence(source_words, *source), native.Sentence(target_words, *target)
            yield Evidence(native.Pair(*sides, of_source, of_target), (of_source + of_target) / 2)


def parsed_pairs(
    texts: Texts, trees: tuple[Iterable[Forest], Iterable[Forest]], languages: Languages
) -> Iterator[Parsed]:
    source, target = (
        paired_with_lines(lines, own, f"the {lang} trees")
        for lines, own, lang in zip(texts, trees, languages, strict=True)
    )
    return zip(source, target, strict=True)
