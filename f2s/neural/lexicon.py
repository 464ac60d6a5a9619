"""What the word links of a corpus say about any two words."""

from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from f2s.neural.sentences import END, RESERVED, UNKNOWN, Indices, Vocabulary
from f2s.text.units import EDGE, RARE, UNITS, common_forms, units

_FORMS = 40_000
"""The most words of a language that have a row of their own."""
SENSES = 8
"""How many of a word's translations a network weighs by their context."""


class Words(NamedTuple):
    """A row for each of END, UNKNOWN and some words, which need not be in the vocabulary."""

    numbers: Indices
    units: Indices
    spellings: Indices
    """Equal for equal words, in any language."""


class Speller:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._words = vocabulary, [EDGE, RARE, *vocabulary.words]
        self._units = np.full((len(vocabulary), UNITS), -1)

    @cached_property
    def forms(self) -> dict[str, int]:
        counts = dict(zip(self.vocabulary.words, self.vocabulary.counts[RESERVED:], strict=True))
        return {form: at for at, form in enumerate(common_forms(counts, _FORMS))}

    def __call__(self, words: Sequence[str]) -> Words:
        spelled = [EDGE, RARE, *words]
        digests = (blake2b(word.encode(errors="surrogatepass"), digest_size=8).digest() for word in spelled)
        return Words(
            np.array([END, UNKNOWN, *self.vocabulary.numbers(words)], np.int64),
            units(spelled, self.forms),
            np.frombuffer(b"".join(digests), np.int64),
        )

    def units(self, numbers: Indices) -> Indices:
        """Of words of the vocabulary, along a new last axis. Each is worked out when first needed."""
        if len(new := np.unique(numbers[self._units[numbers].min(-1) < 0])):
            self._units[new] = units([self._words[number] for number in new], self.forms)
        return self._units[numbers]


class Evidence(NamedTuple):
    """Each has a value for a target word and each word of its source sentence, along the last axis."""

    translated: Tensor
    """The probability of the target word, given that one."""
    sense: Tensor
    """Its place among that one's translations, or SENSES if it is further down."""
    copied: Tensor
    linked: Tensor
    """How likely it is to come from that one. They add up to less than 1 if none is likely."""


class Lexicon(nn.Module):
    """How often each two words are linked.

    A pair that `is_counted` in it has 1 taken off each count, or its rare words would explain themselves.
    """

    pairs: Tensor
    counts: Tensor
    ranks: Tensor
    sources: Tensor
    targets: Tensor

    def __init__(self, pairs: Indices, counts: Indices, sizes: tuple[int, int]) -> None:
        """`pairs` has two rows: a source word's number, and a target word's. No pair is there twice."""
        super().__init__()
        self._links, self._sizes = (pairs, counts), sizes
        order, ranks = np.lexsort((-counts, pairs[0])), np.empty_like(counts)
        ranks[order] = (np.arange(len(order)) - pairs[0][order].searchsorted(pairs[0][order])).clip(
            max=SENSES
        )
        self._senses = np.zeros((2, sizes[0], SENSES + 1), np.int32)
        self._senses[:, pairs[0], ranks] = pairs[1], counts
        self._totals, targets = (
            np.bincount(own, counts, size) for own, size in zip(pairs, sizes, strict=True)
        )
        keys = pairs[0].astype(np.int64) << 32 | pairs[1]
        order = keys.argsort(kind="stable")
        arrays = {  # The last pair is beyond all others.
            "counts": np.append(counts[order], 0),
            "ranks": np.append(ranks[order], SENSES),
            "sources": self._totals,
            "targets": targets,
        }
        self.register_buffer("pairs", torch.tensor(np.append(keys[order], 2**62)), persistent=False)
        for name, values in arrays.items():
            self.register_buffer(name, torch.tensor(values.astype(np.int32)), persistent=False)

    @classmethod
    def of(cls, sources: Indices, targets: Indices, sizes: tuple[int, int]) -> Self:
        """From the two words of each link."""
        keys, counts = np.unique(sources.astype(np.int64) << 32 | targets, return_counts=True)
        return cls(np.stack(np.divmod(keys, 2**32)), counts, sizes)

    def inverted(self) -> Self:
        pairs, counts = self._links
        return type(self)(pairs[::-1], counts, self._sizes[::-1])

    def arrays(self) -> dict[str, Indices]:
        return {
            name: array.astype(np.int32) for name, array in zip(("pairs", "counts"), self._links, strict=True)
        }

    def senses(self, source: Indices, is_counted: bool) -> tuple[Indices, Tensor]:
        """The commonest translations of these words of the vocabulary, and their probabilities."""
        words, counts = self._senses[:, source, :SENSES]
        shares = (counts - is_counted).clip(0) / ((self._totals[source, None] - is_counted).clip(0) + 0.5)
        return words, torch.as_tensor(shares.astype(np.float32), device=self.pairs.device)

    def forward(self, sides: Sequence[Words], source: Indices, target: Indices, is_counted: bool) -> Evidence:
        """`source` and `target` are places in their Words, and broadcast against each other."""
        (ours, our_spellings), (theirs, their_spellings) = (
            [
                torch.as_tensor(column[places], device=self.pairs.device)
                for column in (side.numbers, side.spellings)
            ]
            for side, places in zip(sides, (source, target), strict=True)
        )
        keys = ours << 32 | theirs
        found = torch.searchsorted(self.pairs, keys)
        both = (self.counts[found] * (self.pairs[found] == keys) - int(is_counted)).clamp(min=0)
        sources, targets = (
            (own - int(is_counted)).clamp(min=0) + 0.5 for own in (self.sources[ours], self.targets[theirs])
        )
        translated, copied = both / sources, ((our_spellings == their_spellings) & (ours != END)).float()
        linked = ((translated * both / targets).sqrt() + copied / 2).square()
        return Evidence(
            translated, self.ranks[found], copied, linked / (linked.sum(-1, keepdim=True) + 0.003)
        )
