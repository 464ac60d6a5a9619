"""An aligned corpus as arrays, and batches of it."""

from array import array
from collections import Counter, defaultdict
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from f2s.align.links import check_range, parse_links
from f2s.context.network import HISTORY
from f2s.errors import UserError, located
from f2s.text.lines import count_parallel_lines, read_lines, split_tokens
from f2s.text.units import EDGE

Numbers = NDArray[np.integer[Any]]

_LONGEST = 400


class Batch(NamedTuple):
    source: Numbers
    """A row for each sentence, after an EDGE. What follows has that shape too."""
    is_dropped: NDArray[np.bool_]
    ranks: Numbers
    """Where each word's translation stands."""
    target: Numbers
    """All the target words, with an EDGE after each sentence. What follows has an entry for each."""
    history: Numbers
    places: Numbers
    """Of the source word that it translates, counted through the batch."""
    last_places: Numbers


class Examples:
    """Both texts have an EDGE before each sentence."""

    def __init__(self, *paths: Path, encoding: str = "utf-8") -> None:
        """From the files of the source, the target and the links. It takes the pairs that have links."""
        count_parallel_lines(*paths, encoding=encoding)
        files = [read_lines(path, encoding) for path in paths]
        numbers = [defaultdict(count(1).__next__, {EDGE: 0}) for _ in range(2)]
        texts, links, sizes = (array("i"), array("i")), array("i"), array("i")
        for number, (*lines, pharaoh) in enumerate(zip(*files, strict=False), 1):
            pair = list(map(split_tokens, lines))
            with located(paths[2], number):
                check_range(own := parse_links(pharaoh), *pair)
            if own and max(map(len, pair)) <= _LONGEST:
                links.extend(chain.from_iterable(own))
                sizes.append(len(own))
                for text, known, tokens in zip(texts, numbers, pair, strict=True):
                    text.append(0)
                    text.extend(map(known.__getitem__, tokens))
        if not sizes:
            raise UserError(f"the context model has nothing to learn from: {paths[2]} links no words")
        self.source, self.target = (np.append(np.array(text, np.int32), np.int32(0)) for text in texts)
        self.counts = [
            Counter(dict(zip(words, np.bincount(text).tolist(), strict=True)))
            for words, text in zip(numbers, (self.source, self.target), strict=True)
        ]
        self.starts = [np.flatnonzero(text == 0) for text in (self.source, self.target)]
        ours, theirs = (
            np.array(links[side::2]) + self.starts[side][:-1].repeat(sizes) + 1 for side in (0, 1)
        )
        self.is_dropped = np.bincount(ours, minlength=len(self.source)) == 0
        self.ranks = _middles(ours, theirs, self.source, ahead=False)
        self.places = _middles(theirs, ours, self.target, ahead=True)

    def batches(self, words: int, random: np.random.Generator) -> list[Numbers]:
        """Sentences of one source length, with about so many target words."""
        lengths, sizes = map(np.diff, self.starts)
        order = random.permutation(len(lengths))
        found = []
        for length in np.unique(lengths):
            own = order[lengths[order] == length]
            found += np.array_split(own, min(-(-max(sizes[own].sum(), length * len(own)) // words), len(own)))
        return [found[at] for at in random.permutation(len(found))]

    def batch(self, sentences: Numbers) -> Batch:
        (begin, first), (end, last) = ([own[sentences + step] for own in self.starts] for step in (0, 1))
        length, sizes = end[0] - begin[0], last - first
        ours = begin[:, None] + np.arange(length)
        first = first.repeat(sizes)
        theirs = first + 1 + np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        rows, begin = (np.arange(len(sentences)) * length).repeat(sizes), begin.repeat(sizes)
        own, before = (
            rows + np.where(self.target[at], self.places[at] - begin, 0) for at in (theirs, theirs - 1)
        )
        history = self.target[np.maximum(theirs[:, None] - 1 - np.arange(HISTORY), first[:, None])]
        return Batch(
            self.source[ours],
            self.is_dropped[ours],
            self.ranks[ours],
            self.target[theirs],
            history,
            own,
            before,
        )


def _middles(ours: Numbers, theirs: Numbers, text: Numbers, ahead: bool) -> Numbers:
    """The place of each word's middle link. An unlinked word has that of the next linked one, or the last."""
    order, counts = np.lexsort((theirs, ours)), np.bincount(ours, minlength=len(text))
    middles = theirs[order][(counts.cumsum() - 1 - counts // 2).clip(0)]
    stops = np.where((counts > 0) | (text == 0), np.arange(len(text)), -1)
    before = np.maximum.accumulate(stops)
    after = np.minimum.accumulate(np.where(stops < 0, len(text), stops)[::-1])[::-1]
    first, second = (after, before) if ahead else (before, after)
    return np.asarray(middles[np.where(text[first], first, second)], np.int32)
