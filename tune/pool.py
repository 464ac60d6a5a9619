"""N-best lists merged for tuning."""

from collections.abc import Sequence

import numpy as np

from f2s.decode.nbest import NBestList, Weights
from f2s.errors import UserError
from f2s.tune.metrics import Floats, Metric, References

MAX_FEATURE = 1e30
"""Beyond this, products of feature values could overflow."""


def check_lists(lists: Sequence[NBestList], references: Sequence[References]) -> None:
    if len(lists) != len(references):
        raise UserError(
            f"there are {len(lists):,} n-best lists but references for {len(references):,} sentences"
        )


class Pool:
    """Each sentence's hypotheses, as features and statistics. Those alike in both are kept once."""

    def __init__(self, references: Sequence[References], metric: Metric) -> None:
        self.references = references
        self.metric = metric
        self.names: list[str] = []
        """Every feature seen so far. It is 0 in a list that lacks it."""
        self._rows = [np.empty((0, metric.size)) for _ in references]  # Statistics, then features.

    def __len__(self) -> int:
        return sum(map(len, self._rows))

    def add(self, lists: Sequence[NBestList], tables: Sequence[Floats] | None = None) -> int:
        """Merge in a list for each sentence, and return how many were new. `tables` are their statistics."""
        check_lists(lists, self.references)
        tables = tables or self.metric.tables(lists, self.references)
        before, size = len(self), self.metric.size
        self.names = list(dict.fromkeys([*self.names, *(name for nbest in lists for name in nbest.names)]))
        column = {name: size + index for index, name in enumerate(self.names)}
        for sentence, (nbest, old) in enumerate(zip(lists, self._rows, strict=True)):
            if not (abs(nbest.features) <= MAX_FEATURE).all():
                raise UserError(
                    f"n-best list {sentence} has a feature that is not a number within ±{MAX_FEATURE}"
                )
            rows = np.zeros((len(old) + len(nbest), size + len(self.names)))
            rows[: len(old), : old.shape[1]] = old
            rows[len(old) :, :size] = tables[sentence]
            rows[len(old) :, [column[name] for name in nbest.names]] = nbest.features
            # Single precision hides the order in which a decoder happened to add up a feature.
            keys = (rows.astype(np.float32) + 0).view(f"V{4 * rows.shape[1]}").ravel()
            self._rows[sentence] = rows[np.sort(np.unique(keys, return_index=True)[1])]
        return len(self) - before

    def check(self) -> None:
        if not len(self):
            raise UserError("there are no hypotheses to tune on: every n-best list is empty")

    def tables(self) -> list[tuple[Floats, Floats]]:
        """Each sentence's features and statistics, by hypothesis. A sentence with none has an empty one."""
        self.check()
        size, nothing = self.metric.size, NBestList.of([[]], (), [()])
        return [
            (rows[:, size:], rows[:, :size])
            if len(rows)
            else (np.zeros((1, len(self.names))), self.metric.statistics(nothing, references))
            for rows, references in zip(self._rows, self.references, strict=True)
        ]

    def score(self, weights: Weights) -> float:
        """The metric, where each sentence takes its best hypothesis under these weights."""
        vector = np.array([weights.get(name, 0.0) for name in self.names])
        best = [
            statistics[(features * vector).sum(axis=1).argmax()] for features, statistics in self.tables()
        ]
        return float(self.metric.score(np.sum(best, axis=0)))


def spread_of(tables: Sequence[Floats]) -> Floats:
    """Each feature's mean deviation within the lists in which it varies, or else 0.

    Taken over all lists, it would give a rare feature a huge weight.
    """
    spreads = np.array([table.std(axis=0) for table in tables])
    spreads[spreads <= 1e-6 * np.max([abs(table).max(axis=0) for table in tables], axis=0)] = 0
    return np.asarray(spreads.sum(axis=0) / np.count_nonzero(spreads, axis=0).clip(1))
