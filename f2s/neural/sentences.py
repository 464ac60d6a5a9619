"""Words as numbers, and many sentences as two arrays."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]

END = 0
"""Ends a sentence, stands before its first word, and pads."""
UNKNOWN = 1
RESERVED = 2


@dataclass(frozen=True)
class Sentences:
    """Sentence i is tokens[starts[i] : starts[i] + lengths[i]]. END is not stored."""

    tokens: NDArray[np.int32]
    starts: Indices
    lengths: Indices

    @classmethod
    def packed(cls, tokens: NDArray[np.int32], lengths: Sequence[int] | Indices) -> "Sentences":
        sizes = np.asarray(lengths, np.int64)
        return cls(tokens, np.cumsum(sizes) - sizes, sizes)

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Sentences":
        return cls.packed(np.fromiter(chain.from_iterable(rows), np.int32), list(map(len, rows)))

    @classmethod
    def numbered(cls, lengths: Sequence[int]) -> "Sentences":
        """Each token is a word of its own."""
        return cls.packed(np.arange(RESERVED, RESERVED + sum(lengths), dtype=np.int32), lengths)

    def rows(self) -> list[list[int]]:
        return [
            self.tokens[start : start + length].tolist()
            for start, length in zip(self.starts, self.lengths, strict=True)
        ]

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, chosen: Indices | slice) -> "Sentences":
        return Sentences(self.tokens, self.starts[chosen], self.lengths[chosen])

    def reversed(self) -> "Sentences":
        """The same sentences, each from right to left."""
        return Sentences(self.tokens[::-1], len(self.tokens) - self.starts - self.lengths, self.lengths)

    def padded(self) -> Indices:
        """A row for each sentence, with at least one END after it."""
        columns = np.arange(self.lengths.max(initial=0) + 1)
        inside = columns < self.lengths[:, None]
        matrix = np.full(inside.shape, END)
        matrix[inside] = self.tokens[(self.starts[:, None] + columns)[inside]]
        return matrix

    def count(self, token: int) -> Indices:
        """How often each sentence holds `token`."""
        before = np.concatenate([[0], np.cumsum(self.tokens == token)])
        return before[self.starts + self.lengths] - before[self.starts]  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Vocabulary:
    """The commonest words, numbered from RESERVED. No spelling is special, not even `<unk>`."""

    words: list[str]
    counts: list[int]
    """Of each number in the training text, END and UNKNOWN included."""
    left_out: int
    """How many different words of the training text became UNKNOWN."""

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]], size: int, least: int = 2) -> "Vocabulary":
        """Keep at most `size` words, seen `least` times or more. The rest teach models about UNKNOWN."""
        seen: Counter[str] = Counter()
        ends = 0
        for sentence in sentences:
            seen.update(sentence)
            ends += 1
        kept = {word: count for word, count in seen.most_common(size) if count >= least}
        unknown = seen.total() - sum(kept.values())
        return cls(list(kept), [ends, unknown, *kept.values()], len(seen) - len(kept))

    def commonest(self, size: int) -> "Vocabulary":
        """As if it had been made with this size, and the default for `least`."""
        end = RESERVED + sum(count > 1 for count in self.counts[RESERVED : RESERVED + size])
        counts = [self.counts[END], self.counts[UNKNOWN] + sum(self.counts[end:]), *self.counts[RESERVED:end]]
        return Vocabulary(self.words[: end - RESERVED], counts, self.left_out + len(self) - end)

    def __len__(self) -> int:
        return RESERVED + len(self.words)

    @property
    def unknown_cost(self) -> float:
        """UNKNOWN stands for many words, which share its probability: this is the log of their number.

        They count as no fewer than the known words, so an unknown word never beats a uniform guess.
        """
        return math.log(max(self.left_out, len(self)))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, RESERVED)}

    def numbers(self, words: Iterable[str]) -> NDArray[np.int32]:
        return np.fromiter((self._numbers.get(word, UNKNOWN) for word in words), np.int32)

    def encode(self, sentences: Iterable[Sequence[str]]) -> Sentences:
        parts = [self.numbers(sentence) for sentence in sentences]
        return Sentences.packed(np.concatenate([self.numbers([]), *parts]), [len(part) for part in parts])


def batches(sizes: Indices, limit: int) -> list[slice]:
    """Cut items into runs whose number times their greatest size is within `limit`. No run is empty."""
    runs, start, greatest = [], 0, 0
    for index, size in enumerate(sizes.tolist()):
        greatest = max(greatest, size)
        if index > start and greatest * (index + 1 - start) > limit:
            runs.append(slice(start, index))
            start, greatest = index, size
    return [*runs, slice(start, len(sizes))] if len(sizes) else []
