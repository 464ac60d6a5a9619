"""N-best lists, as arrays and as Travatar or Moses files."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, float]


@dataclass(frozen=True)
class NBestList:
    """One sentence's translations, best first."""

    words: Sequence[str]
    """The list's own vocabulary, without repeats."""
    tokens: NDArray[np.int32]
    """All hypotheses end to end, as indices into `words`."""
    offsets: NDArray[np.int64]
    """Hypothesis i is tokens[offsets[i] : offsets[i + 1]]."""
    names: tuple[str, ...]
    features: NDArray[np.float64]
    """A row for each hypothesis, and a column for each of `names`."""

    @classmethod
    def of(
        cls, hypotheses: Iterable[Sequence[str]], names: Sequence[str], features: Sequence[Sequence[float]]
    ) -> "NBestList":
        ids, lines = defaultdict[str, int](itertools.count().__next__), list(hypotheses)
        offsets = np.fromiter(accumulate(map(len, lines), initial=0), np.int64)
        tokens = np.fromiter(map(ids.__getitem__, chain.from_iterable(lines)), np.int32)
        matrix = np.array(features, np.float64).reshape(len(lines), len(names))
        return cls(list(ids), tokens, offsets, tuple(names), matrix)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def hypothesis(self, index: int) -> list[str]:
        return [
            self.words[token] for token in self.tokens[self.offsets[index] : self.offsets[index + 1]].tolist()
        ]

    def first(self, count: int) -> "NBestList":
        offsets = self.offsets[: count + 1]
        return replace(
            self, tokens=self.tokens[: offsets[-1]], offsets=offsets, features=self.features[:count]
        )

    def chosen(self, ranks: NDArray[np.int64]) -> "NBestList":
        lengths = np.diff(self.offsets)[ranks]
        offsets = np.append(0, np.cumsum(lengths))
        tokens = self.tokens[np.arange(offsets[-1]) + np.repeat(self.offsets[ranks] - offsets[:-1], lengths)]
        return replace(self, tokens=tokens, offsets=offsets, features=self.features[ranks])

    def merged(self, other: "NBestList") -> tuple["NBestList", list[int]]:
        """These hypotheses, and then the other's that are new. Also give the places of those in its list."""
        ours = [tuple(self.hypothesis(at)) for at in range(len(self))]
        known = set(ours)
        new = {at: own for at in range(len(other)) if (own := tuple(other.hypothesis(at))) not in known}
        features = np.vstack([self.features, other.features[list(new)]])
        return NBestList.of([*ours, *new.values()], self.names, features.tolist()), list(new)

    def reversed(self) -> "NBestList":
        """Each hypothesis from right to left."""
        mirrors = np.repeat(self.offsets[:-1] + self.offsets[1:] - 1, np.diff(self.offsets))
        return replace(self, tokens=self.tokens[mirrors - np.arange(len(mirrors))])

    def without(self, names: Sequence[str]) -> "NBestList":
        """Those features are 0."""
        return (
            replace(self, features=self.features * [name not in names for name in self.names])
            if names
            else self
        )

    def followed_by(self, other: "NBestList", weights: Weights, count: int) -> "NBestList":
        """The best ways to go on from one of these hypotheses with one of the other's."""
        # A pair at places i and j is beaten by all those above it, so (i + 1)(j + 1) is within the count.
        ours, theirs = np.array(
            [(i, j) for i in range(len(self)) for j in range(min(len(other), count // (i + 1)))]
        ).T
        scores = self.scores(weights)[ours] + other.scores(weights)[theirs]
        best = np.argsort(-scores, kind="stable")[:count]
        ours, theirs = ours[best], theirs[best]
        hypotheses = (self.hypothesis(i) + other.hypothesis(j) for i, j in zip(ours, theirs, strict=True))
        return NBestList.of(hypotheses, self.names, (self.features[ours] + other.features[theirs]).tolist())

    def scores(self, weights: Weights) -> NDArray[np.float64]:
        """A feature with no weight counts for nothing."""
        vector: NDArray[np.float64] = np.array([weights.get(name, 0.0) for name in self.names])
        return self.features @ vector


@dataclass(frozen=True)
class Ranking:
    """Some of a list's hypotheses, best first."""

    ranks: NDArray[np.int64]
    """Their places in the list."""
    scores: NDArray[np.float64]
    added: Mapping[str, NDArray[np.float64]]
    """Features that the list lacks."""

    @classmethod
    def of(cls, nbest: NBestList, weights: Weights) -> "Ranking":
        """The list's own order."""
        return cls(np.arange(len(nbest)), nbest.scores(weights), {})

    def without_empty(self, nbest: NBestList) -> "Ranking":
        """Unless all are empty."""
        kept = np.diff(nbest.offsets)[self.ranks] > 0
        return self.where(kept) if kept.any() else self

    def where(self, kept: NDArray[np.bool_]) -> "Ranking":
        return Ranking(
            self.ranks[kept], self.scores[kept], {k: values[kept] for k, values in self.added.items()}
        )

    def followed_by(self, other: "Ranking") -> "Ranking":
        """The best of this one, and then those of the other that score no better."""
        rest = (other.ranks != self.ranks[0]) & (other.scores <= self.scores[0])
        return Ranking(
            np.append(self.ranks[0], other.ranks[rest]),
            np.append(self.scores[0], other.scores[rest]),
            {name: np.append(values[0], other.added[name][rest]) for name, values in self.added.items()},
        )

    def features(self, at: int, nbest: NBestList) -> dict[str, float]:
        own = dict(zip(nbest.names, nbest.features[self.ranks[at]].tolist(), strict=True))
        return own | {name: float(values[at]) for name, values in self.added.items()}
