"""Beam search by networks over the decoder's hypergraphs, several sentences at once."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from f2s._native.decode import PrefixSearch
from f2s.neural.readers import Step
from f2s.neural.sentences import END, RESERVED, Indices

Gains = Callable[[Step, Indices, Indices], NDArray[np.float32]]
"""Reads a step. For each of some of its prefixes, gives what a word adds to the score."""


def run_searches(searches: Sequence[PrefixSearch], sizes: Sequence[int], gains: Gains) -> None:
    """The words are numbered through all the hypergraphs, which have `sizes` of them, from RESERVED."""
    firsts = RESERVED + np.cumsum(sizes) - sizes
    step = Step(np.arange(len(searches)), *np.full((2, len(searches), 1), END))
    while len(step.sentences):
        live, width = [searches[at] for at in step.sentences], step.words.shape[1]
        own = [search.words for search in live]
        counts, local = np.array(list(map(len, own))), np.concatenate(own)
        prefixes = np.concatenate([one.prefixes for one in live]) + (width * np.arange(len(live))).repeat(
            counts
        )
        words = np.where(local < 0, END, local + firsts[step.sentences].repeat(counts))
        found, starts = gains(step, prefixes, words), counts.cumsum() - counts
        taken = [
            start + search.advance(found[start : start + count])
            for search, start, count in zip(live, starts, counts, strict=True)
        ]
        lengths = np.array(list(map(len, taken)))
        ways = np.zeros((np.count_nonzero(lengths), lengths.max()), np.int64)
        ways[np.arange(lengths.max()) < lengths[lengths > 0, None]] = np.concatenate(taken)
        step = Step(step.sentences[lengths > 0], prefixes[ways], words[ways])
