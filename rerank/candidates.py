"""A list as the reranker sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from f2s.decode.nbest import NBestList, Ranking, Weights
from f2s.neural.sentences import Indices
from f2s.tune.metrics import Floats

OWN = "decoder:"
"""Starts the name of one of the decoder's features. Its weight adds to what it has through `decoder`."""


@dataclass(frozen=True)
class Candidates:
    """What is left of one list. Its features are `decoder`, `length`, the decoder's own, and scorers'."""

    nbest: NBestList
    ranks: Indices
    """Their places in the decoder's list."""
    scorers: tuple[str, ...] = ()

    @classmethod
    def of(cls, nbest: NBestList, decoder_weights: Weights) -> "Candidates":
        if not len(nbest):
            nbest = NBestList.of([[]], (), [()])
        features = np.column_stack([nbest.scores(decoder_weights), np.diff(nbest.offsets), nbest.features])
        names = "decoder", "length", *(OWN + name for name in nbest.names)
        return cls(replace(nbest, names=names, features=features), np.arange(len(nbest)))

    def with_feature(self, name: str, values: Floats) -> "Candidates":
        return Candidates(with_feature(self.nbest, name, values), self.ranks, (*self.scorers, name))

    def table(self, names: Sequence[str]) -> Floats:
        """A feature that the list lacks is 0."""
        columns = {name: at for at, name in enumerate(self.nbest.names)}
        padded = np.column_stack([self.nbest.features, np.zeros(len(self.ranks))])
        return padded[:, [columns.get(name, -1) for name in names]]

    def ranking(self, weights: Weights) -> Ranking:
        scores = self.nbest.scores(weights)
        order = np.argsort(-scores, kind="stable")
        neural = zip(self.scorers, self.table(self.scorers)[order].T, strict=True)
        return Ranking(
            self.ranks[order], scores[order], {f"neural_{name}": values for name, values in neural}
        )

    def best(self, weights: Weights, count: int) -> "Candidates":
        kept = np.argsort(-self.nbest.scores(weights), kind="stable")[:count]
        return replace(self, nbest=self.nbest.chosen(kept), ranks=self.ranks[kept])


def with_feature(nbest: NBestList, name: str, values: Floats) -> NBestList:
    """The same list with one more feature, in place of any that had its name."""
    kept = [column for column, old in enumerate(nbest.names) if old != name]
    names = (*(nbest.names[column] for column in kept), name)
    return replace(nbest, names=names, features=np.column_stack([nbest.features[:, kept], values]))
