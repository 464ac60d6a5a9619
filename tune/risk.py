"""Minimum risk training (Smith and Eisner 2006).

A few hundred sentences give a rugged surface whose peaks are luck. Here each list is a softmax distribution,
and the metric scores the expected statistics, which is smooth.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from f2s.decode.nbest import Weights
from f2s.decode.weights import COUNTED
from f2s.tune.mert import Optimum, normalise
from f2s.tune.metrics import Floats, Metric
from f2s.tune.pool import Pool

SHARPNESS = 1.0, 3.0
"""The spread of the model's scores among the best 50 of a list, in nats, for one step after another."""
PENALTY = 0.03
"""Points of the metric for a step that moves each list's distribution by half a nat."""
RIDGE = 0.05
"""Holds back the weight of a feature that hardly varies."""


class Expectation:
    def __init__(
        self,
        features: Sequence[Floats],
        statistics: Sequence[Floats],
        metric: Metric,
        dtype: type = np.float64,
    ) -> None:
        """No list may be empty."""
        self._sizes = [len(table) for table in features]
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.features = np.vstack([(table - table.mean(axis=0)).astype(dtype) for table in features])
        """In standard units, where a list's mean is 0."""
        self.spread = np.maximum(self.features.std(axis=0).astype(float), 1e-9)
        self.varies = self.spread > 1e-9
        self.features *= self.varies / self.spread
        self._counts, self._metric = np.vstack(statistics), metric

    def shares(self, weights: Floats) -> Floats:
        scores = (self.features @ weights.astype(self.features.dtype)).astype(float)
        shares = np.exp(scores - np.maximum.reduceat(scores, self._starts).repeat(self._sizes))
        return np.asarray(shares / np.add.reduceat(shares, self._starts).repeat(self._sizes))

    def covariance(self, weights: Floats) -> Floats:
        """Of the features within a list, on average."""
        weighted = self.shares(weights).astype(self.features.dtype)[:, None] * self.features
        means = np.add.reduceat(weighted, self._starts)
        return np.asarray((weighted.T @ self.features - means.T @ means) / len(means), float)

    def score(self, weights: Floats) -> tuple[float, Floats]:
        """The metric of the expected statistics, and its gradient."""
        shares, metric = self.shares(weights), self._metric
        totals = shares @ self._counts
        steps = np.diag(1e-3 * totals + 1e-9)
        slopes = (metric.score(totals + steps) - metric.score(totals - steps)) / (2 * steps.diagonal())
        gains = self._counts @ slopes
        gains -= np.add.reduceat(shares * gains, self._starts).repeat(self._sizes)
        return float(metric.score(totals)), (
            (shares * gains).astype(self.features.dtype) @ self.features
        ).astype(float)


def optimise(pool: Pool, initial: Weights, word_prior: float = 0) -> Optimum:
    """The step's end that scores best on the pool. A constant feature keeps its share of the weights.

    `word_prior` is the cost, in points of the metric, of a word whose weight is as large as that of lm.
    """
    start = normalise({**dict.fromkeys(pool.names, 0.0), **initial})
    weights, tables = np.array([start[name] for name in pool.names]), pool.tables()
    features, statistics = zip(*tables, strict=True)
    expectation, found = Expectation(features, statistics, pool.metric, np.float32), []
    free, is_word = expectation.varies, np.array([name.startswith(COUNTED) for name in pool.names])
    for sharpness in SHARPNESS:
        if (
            spread := np.mean([np.sort(table @ weights)[-50:].std() for table in features])
        ) > 0 and free.any():
            units = expectation.spread * sharpness / spread
            prior = word_prior * is_word / (units * (start.get("lm") or 1)) ** 2
            weights = weights + _step(expectation, weights * units * expectation.varies, free, prior) / units
        free = free & ~is_word  # A sharp step would fit them to dev's luck.
        named = normalise(start | dict(zip(pool.names, weights.tolist(), strict=True)))
        found.append(Optimum(named, pool.score(named)))
    return max(found, key=lambda optimum: optimum.score)


def _step(expectation: Expectation, centre: Floats, free: NDArray[np.bool_], prior: Floats) -> Floats:
    """Turn the weights as far as the lists can be trusted. `prior` is the cost of each one's square."""
    # In these coordinates, a step's squared length is twice the divergence of the new lists from the old.
    covariance = expectation.covariance(centre) + RIDGE * np.eye(len(centre))
    steps = np.zeros((len(centre), free.sum()))
    steps[free] = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(free, free)])).T
    pull = covariance @ centre
    steps -= np.outer(centre, pull @ steps) / (pull @ centre)  # None only sharpens them.

    def loss(point: Floats) -> tuple[float, Floats]:
        score, gradient = expectation.score(weights := centre + steps @ point)
        score, gradient = score - float(prior @ weights**2), gradient - 2 * prior * weights
        return float(PENALTY * point @ point - score), 2 * PENALTY * point - gradient @ steps

    point = minimize(loss, np.zeros(free.sum()), jac=True, method="L-BFGS-B", options={"maxfun": 25}).x
    return np.asarray(steps @ point)
