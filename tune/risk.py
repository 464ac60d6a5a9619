"""Minimum risk training (Smith and Eisner 2006).

A few hundred sentences give a rugged surface whose peaks are luck. Here each list is a softmax distribution,
and the metric scores the expected statistics, which is smooth.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy.optimize import minimize

from f2s.decode.nbest import Weights
from f2s.decode.weights import COUNTED
from f2s.tune.mert import check_free, normalise
from f2s.tune.metrics import Floats, Metric
from f2s.tune.pool import Pool, spread_of

SHARPNESS = 1.5
"""The spread of the model's scores among the best 50 of a list, in nats."""
PENALTY = 0.25
"""Points of the metric for a step that moves each list's distribution by half a nat."""
RIDGE = 0.1
"""Holds back the weight of a feature that seldom varies."""
PRIOR, WORD_PRIOR = 300, 10
"""Points of the metric, times sentences, for straying from the start by the weights' own size, and how many
times more that costs a word's weight."""
STEP = 0.6
"""The share of a step that is taken. A list shows only about that much of what it does to the length."""
_DRAWS = 64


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
        spread = spread_of(features)
        self.varies, self.spread = spread > 0, np.maximum(spread, 1e-9)
        self.features *= self.varies / self.spread
        self._counts, self._metric = np.vstack(statistics), metric
        self._offset = np.zeros(metric.size)
        means = np.array([table.mean(axis=0) for table in statistics])
        signs = np.random.default_rng(0).choice([-0.9, 0.9], (_DRAWS // 2, len(means)))
        self._resamples = 1 + np.vstack([signs, -signs]) @ means / means.sum(axis=0).clip(1e-9)
        """How the totals would vary in other samples. It rounds off corners, such as BLEU's at length 1."""

    def pin(self, weights: Floats, totals: Floats) -> None:
        """Have these weights give these statistics, since a list's mean is not as long as its best."""
        self._offset = totals - self.shares(weights) @ self._counts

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
        shares = self.shares(weights)
        totals = (shares @ self._counts + self._offset).clip(0)
        steps = np.diag(1e-3 * totals + 1e-9)
        slopes = (self._mean(totals + steps) - self._mean(totals - steps)) / (2 * steps.diagonal())
        gains = self._counts @ slopes
        gains -= np.add.reduceat(shares * gains, self._starts).repeat(self._sizes)
        return float(self._mean(totals)), (
            (shares * gains).astype(self.features.dtype) @ self.features
        ).astype(float)

    def _mean(self, totals: Floats) -> Floats:
        return np.asarray(self._metric.score(totals[..., None, :] * self._resamples).mean(axis=-1))


def optimise(
    pool: Pool,
    current: Weights,
    initial: Weights | None = None,
    totals: Floats | None = None,
) -> dict[str, float]:
    """One step from `current`, as far as the lists can be trusted. A constant feature keeps its share.

    A prior holds the weights near `initial`. `totals` are the statistics of what `current` decodes to.
    """
    caution = 0.1 if pool.metric.is_smooth else 1
    start = normalise({**dict.fromkeys(pool.names, 0.0), **current})
    features, statistics = zip(*pool.tables(), strict=True)
    expectation = Expectation(features, statistics, pool.metric, np.float32)
    weights, anchor = (
        np.array([own.get(name, 0.0) for name in pool.names]) for own in (start, initial or start)
    )
    spread = np.mean([np.sort(table @ weights)[-50:].std() for table in features])
    check_free(start, list(compress(pool.names, expectation.varies)))
    if not (spread > 0 and expectation.varies.any()):
        return start
    units = expectation.spread * SHARPNESS / spread
    centre, anchor = (own * units * expectation.varies for own in (weights, anchor))
    if totals is not None:
        expectation.pin(centre, totals)
    is_word = np.array([name.startswith(COUNTED) for name in pool.names])
    prior = (
        caution
        * PRIOR
        / len(features)
        * np.where(is_word, max(caution * WORD_PRIOR, 1), 1)
        * bool(initial)
        / (centre @ centre or 1)
    )
    anchor *= abs(centre[~is_word]).sum() / (abs(anchor[~is_word]).sum() or 1)
    weights = weights + STEP * _step(expectation, centre, anchor, prior, caution * PENALTY) / units
    return normalise(start | dict(zip(pool.names, weights.tolist(), strict=True)))


def _step(expectation: Expectation, centre: Floats, anchor: Floats, prior: Floats, penalty: float) -> Floats:
    """`prior` is the cost of each weight's squared distance from `anchor`."""
    # In these coordinates, a step's squared length is twice the divergence of the new lists from the old.
    covariance, free = expectation.covariance(centre) + RIDGE * np.eye(len(centre)), expectation.varies
    steps = np.zeros((len(centre), free.sum()))
    steps[free] = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(free, free)])).T
    pull = covariance @ centre
    steps -= np.outer(centre, pull @ steps) / (pull @ centre)  # None only sharpens them.

    def loss(point: Floats) -> tuple[float, Floats]:
        score, gradient = expectation.score(weights := centre + steps @ point)
        score, gradient = (
            score - float(prior @ (weights - anchor) ** 2),
            gradient - 2 * prior * (weights - anchor),
        )
        return float(penalty * point @ point - score), 2 * penalty * point - gradient @ steps

    point = minimize(loss, np.zeros(free.sum()), jac=True, method="L-BFGS-B", options={"maxfun": 25}).x
    return np.asarray(steps @ point)
