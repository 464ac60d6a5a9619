"""PRO and k-best MIRA: optimisers that learn from how hypotheses rank within each list.

Both need a score for one hypothesis, which BLEU and its like do not give. Here it is the whole set's score
with that hypothesis in place of its sentence's present best. So they work for any metric, and see its
brevity penalty as it is.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from f2s.decode.nbest import Weights
from f2s.tune.mert import Optimum, normalise
from f2s.tune.metrics import Floats, Metric
from f2s.tune.pool import Pool, spread_of

ROUNDS = 20
"""How often an optimiser goes through the lists."""
PRO_DRAWN, PRO_KEPT, PRO_STEP = 2000, 50, 0.1
"""Pairs drawn from a list; those kept, for differing most; and how far a round moves the weights."""
MIRA_STEP = 0.01
"""The most that one update adds of a difference in features."""


class Lists:
    """A pool with its features in standard units, and a choice from each list."""

    def __init__(self, tables: Sequence[tuple[Floats, Floats]], metric: Metric) -> None:
        centred = [features - features.mean(axis=0) for features, _ in tables]
        spread = spread_of([features for features, _ in tables])
        self.varies = np.flatnonzero(spread)
        self.spread = spread[self.varies]
        self.features = [features[:, self.varies] / self.spread for features in centred]
        self._statistics, self._metric = [statistics for _, statistics in tables], metric
        self._chosen = np.zeros((len(tables), metric.size))
        self._total = self._chosen.sum(axis=0)

    def choose(self, sentence: int, hypothesis: int) -> None:
        self._total += self._statistics[sentence][hypothesis] - self._chosen[sentence]
        self._chosen[sentence] = self._statistics[sentence][hypothesis]

    def choose_all(self, weights: Floats) -> None:
        for sentence, features in enumerate(self.features):
            self.choose(sentence, int((features @ weights).argmax()))

    def gains(self, sentence: int) -> Floats:
        """Each hypothesis's worth, on the scale of one sentence's own score."""
        others = self._total - self._chosen[sentence]
        return len(self.features) * self._metric.score(others + self._statistics[sentence])

    def scaled(self, weights: Floats) -> Floats:
        """The same direction, where the mean spread of model scores in a list is 1."""
        return weights / max(float(np.mean([(table @ weights).std() for table in self.features])), 1e-12)


Method = Callable[[Lists, Floats, np.random.Generator], Iterator[Floats]]


def optimise_ranking(method: Method, pool: Pool, initial: Weights, seed: int) -> Optimum:
    """The best weights on the pool that the method passes through. A constant feature keeps its share."""
    start = normalise({**dict.fromkeys(pool.names, 0.0), **initial})
    lists, best = Lists(pool.tables(), pool.metric), Optimum(start, pool.score(start))
    names = [pool.names[column] for column in lists.varies]
    current = np.array([start[name] for name in names])
    if not current.any():
        return best
    for found in method(lists, current * lists.spread, np.random.default_rng(seed)):
        found = found / lists.spread
        found *= abs(current).sum() / abs(found).sum()
        weights = start | dict(zip(names, found.tolist(), strict=True))
        best = max(best, Optimum(weights, pool.score(weights)), key=lambda optimum: optimum.score)
    return best


def pro(lists: Lists, weights: Floats, random: np.random.Generator) -> Iterator[Floats]:
    """Pairwise ranking (Hopkins and May 2011): logistic regression on pairs where one is much better."""
    for _ in range(ROUNDS):
        lists.choose_all(weights)
        differences = []
        for sentence, features in enumerate(lists.features):
            first, second = random.integers(len(features), size=(2, PRO_DRAWN))
            gains = lists.gains(sentence)
            margins = gains[first] - gains[second]
            kept = np.argpartition(-abs(margins), PRO_KEPT)[:PRO_KEPT]
            differences.append(
                np.sign(margins[kept, None]) * (features[first[kept]] - features[second[kept]])
            )
        found = _fit_logistic(np.vstack(differences))
        weights = (1 - PRO_STEP) * lists.scaled(weights) + PRO_STEP * lists.scaled(found)
        yield weights


def _fit_logistic(differences: Floats) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = differences @ weights
        return np.logaddexp(0, -margins).sum() + weights @ weights / 2, weights - expit(
            -margins
        ) @ differences

    return np.asarray(minimize(loss, np.zeros(differences.shape[1]), jac=True, method="L-BFGS-B").x)


def mira(lists: Lists, weights: Floats, random: np.random.Generator) -> Iterator[Floats]:
    """Batch k-best MIRA (Cherry and Foster 2012): towards a hope and away from a fear, with averaging."""
    lists.choose_all(weights)
    unit = np.mean([lists.gains(n).std() for n in range(len(lists.features))]) or 1
    weights = lists.scaled(weights)
    total = np.zeros_like(weights)
    for _ in range(ROUNDS):
        for sentence in random.permutation(len(lists.features)):
            features, gains = lists.features[sentence], lists.gains(sentence) / unit
            scores = features @ weights
            hope, fear = (scores + gains).argmax(), (scores - gains).argmax()
            difference = features[hope] - features[fear]
            loss = gains[hope] - gains[fear] - difference @ weights
            if loss > 0 and difference.any():
                weights = weights + min(MIRA_STEP, loss / (difference @ difference)) * difference
            lists.choose(sentence, int(scores.argmax()))
            total += weights
        yield total.copy()
