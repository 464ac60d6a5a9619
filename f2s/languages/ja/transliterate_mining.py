"""Finding the transliterations among linked words, by EM with a noise model (after Sajjad et al. 2012).

A pair is either a transliteration, in which each syllable of kana gives up to four letters, or noise, in
which the letters have nothing to do with the kana.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Spelling = list[tuple[str, str]]
"""Two words, cut into pieces that correspond."""

Floats = NDArray[np.float64]

_SYLLABLE = re.compile(".[ァィゥェォャュョヮ]?")
_LENGTH_PRIOR = np.array([0.1, 0.3, 0.45, 0.12, 0.03])
"""The chance that a syllable gives 0, 1, 2... letters, before anything is learned."""
_LENGTHS = len(_LENGTH_PRIOR)
_PRIOR_WEIGHT = 0.5
_DISCOUNT = 1
"""Taken from each count, so that a few pairs of noise cannot explain each other."""
_ITERATIONS = 12


def mine(pairs: Sequence[tuple[str, str]]) -> list[Spelling]:
    """Of (katakana, lower-case letters) pairs, the transliterations: at most one for each kana word."""
    if not pairs:
        return []
    noise = _Noise([word for _, word in pairs])
    shapes = defaultdict(list)
    for kana, word in pairs:
        syllables = _SYLLABLE.findall(kana)
        shapes[len(syllables), len(word)].append((syllables, word))
    ids: dict[str, int] = {}
    batches = [_Lattices(group, noise, ids) for group in shapes.values()]
    keys = np.unique(np.concatenate([batch.edges.ravel() for batch in batches]))
    for batch in batches:
        batch.edges = np.searchsorted(keys, batch.edges)
    syllable_of = keys >> 32
    counts, share = np.zeros(len(keys)), 0.5
    for _ in range(_ITERATIONS):
        totals = np.bincount(syllable_of, counts)[syllable_of]
        for batch in batches:
            batch.expect(counts, totals, share)
        edges = np.concatenate([batch.edges.ravel() for batch in batches])
        counts[:] = np.bincount(edges, np.concatenate([batch.used.ravel() for batch in batches]), len(keys))
        share = (sum(batch.posterior.sum() for batch in batches) + 1) / (len(pairs) + 2)
    return list(_best_for_each_word(batches))


class _Noise:
    """A word is a length, and then letters that each depend on the one before."""

    def __init__(self, words: list[str]) -> None:
        self._lengths = Counter(map(len, words))
        self._bigrams = Counter(bigram for word in words for bigram in pairwise(f"^{word}"))
        self._contexts = Counter("".join(f"^{word[:-1]}" for word in words))

    def length(self, letters: int) -> float:
        return self._lengths[letters] / self._lengths.total()

    def letters(self, word: str) -> list[float]:
        return [self._bigrams[bigram] / self._contexts[bigram[0]] for bigram in pairwise(f"^{word}")]


class _Lattices:
    """The ways to cut pairs that have the same lengths.

    Arrays are [pair, syllable, first letter, number of letters]. Scores are ratios to the noise model.
    """

    def __init__(self, pairs: list[tuple[list[str], str]], noise: _Noise, ids: dict[str, int]) -> None:
        def number(text: str) -> int:
            return ids.setdefault(text, len(ids))

        self.pairs, self.letters = pairs, len(pairs[0][1])
        self.noise_length = noise.length(self.letters)
        starts, lengths = range(self.letters + 1), range(_LENGTHS)
        syllables = np.array([[number(syllable) for syllable in kana] for kana, _ in pairs], np.int64)
        pieces = np.array([[[number(word[j : j + n]) for n in lengths] for j in starts] for _, word in pairs])
        self.edges = syllables[:, :, None, None] << 32 | pieces[:, None]
        prefix = np.cumprod([[1, *noise.letters(word)] for _, word in pairs], axis=1)
        ends = np.minimum(np.add.outer(starts, lengths), self.letters)
        self.noise = (prefix[:, ends] / prefix[:, :, None])[:, None]
        self.used = np.zeros(self.edges.shape)
        self.scores = self.used
        self.odds = self.posterior = np.zeros(len(pairs))

    def expect(self, counts: Floats, totals: Floats, share: float) -> None:
        """Find each edge's expected use. A pair's own counts are left out, or noise would explain itself."""
        others = np.maximum(counts[self.edges] - self.used - _DISCOUNT, 0)
        total = totals[self.edges] - self.posterior[:, None, None, None]
        self.scores = (others / self.noise + _PRIOR_WEIGHT * _LENGTH_PRIOR) / (total + _PRIOR_WEIGHT)
        pairs, syllables, starts, _ = self.edges.shape
        forward, backward = np.zeros((2, pairs, syllables + 1, starts + _LENGTHS))
        forward[:, 0, 0] = backward[:, syllables, self.letters] = 1
        for i in range(syllables):
            j = syllables - 1 - i
            for n in range(_LENGTHS):
                forward[:, i + 1, n : n + starts] += forward[:, i, :starts] * self.scores[:, i, :, n]
                backward[:, j, :starts] += backward[:, j + 1, n : n + starts] * self.scores[:, j, :, n]
        scale = share / (1 - share) / self.noise_length
        self.odds = scale * backward[:, 0, 0]
        self.posterior, weight = self.odds / (1 + self.odds), scale / (1 + self.odds)
        after = np.stack([backward[:, 1:, n : n + starts] for n in range(_LENGTHS)], axis=-1)
        self.used = forward[:, :-1, :starts, None] * self.scores * after * weight[:, None, None, None]

    def best_cut(self, index: int) -> Spelling:
        syllables, word = self.pairs[index]
        best: dict[int, tuple[float, Spelling]] = {0: (1, [])}
        for syllable, scores in zip(syllables, self.scores[index].tolist(), strict=True):
            before, best = best, {}
            for start, (score, pieces) in before.items():
                for end in range(start, min(start + _LENGTHS, len(word) + 1)):
                    extended = score * scores[start][end - start]
                    if end not in best or extended > best[end][0]:
                        best[end] = extended, [*pieces, (syllable, word[start:end])]
        return best[len(word)][1]


def _best_for_each_word(batches: list[_Lattices]) -> Iterator[Spelling]:
    """A word's other links are mostly to inflected forms, whose endings the kana do not spell."""
    likely = [(batch, index) for batch in batches for index in np.flatnonzero(batch.odds > 1).tolist()]
    seen = set()
    for batch, index in sorted(likely, key=lambda pair: -pair[0].odds[pair[1]]):
        if (kana := "".join(batch.pairs[index][0])) not in seen:
            seen.add(kana)
            yield batch.best_cut(index)
