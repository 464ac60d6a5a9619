"""Weights for a handful of features, by minimum risk training.

A few hundred sentences give a rugged BLEU surface whose peaks are luck. Here each list is a softmax
distribution, and the metric scores the expected statistics, which is smooth.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from f2s.tune.metrics import Floats, Metric

PENALTY = 2.0
"""Metric points lost for each unit of squared weight, in standard units, over the number of sentences."""


def tune_weights(
    features: Sequence[Floats], statistics: Sequence[Floats], metric: Metric, reference_words: float
) -> Floats:
    """Weigh the columns: the decoder's score, the length, then log probabilities. No list may be empty.

    Only the length may get a weight below 0, so a model's dislike of a hypothesis never helps it.
    """
    sizes = [len(table) for table in features]
    starts = np.cumsum(sizes) - sizes
    centred = np.vstack([table - table.mean(axis=0) for table in features])
    spread = np.maximum(centred.std(axis=0), 1e-9)
    varies = spread > 1e-9
    centred *= varies / spread
    counts = np.vstack(statistics)
    prior = np.eye(len(spread))[0]
    penalty = PENALTY / len(features)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = centred @ weights
        shares = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        shares /= np.add.reduceat(shares, starts).repeat(sizes)
        totals = shares @ counts
        steps = np.diag(1e-3 * totals + 1e-9)
        slopes = (metric.score(totals + steps) - metric.score(totals - steps)) / (2 * steps.diagonal())
        gains = counts @ slopes
        gains -= np.add.reduceat(shares * gains, starts).repeat(sizes)
        away = weights - prior
        return penalty * away @ away - float(metric.score(totals)), 2 * penalty * away - (
            shares * gains
        ) @ centred

    bounds = [(0.01, None), (None, None), *[(0, None)] * (len(spread) - 2)]
    found = minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxfun": 100}).x
    return _keep_length(features, np.where(varies, found / spread, prior), reference_words)


def _keep_length(features: Sequence[Floats], weights: Floats, reference_words: float) -> Floats:
    """Move the length's weight until the output's length is between the decoder's and the references'."""

    def words(weights: Floats) -> float:
        return float(sum(table[(table @ weights).argmax(), 1] for table in features))

    decoder, length = np.eye(len(weights))[:2]
    now = words(weights)
    goal = sorted([words(decoder), now, reference_words])[1]
    if goal == now:
        return weights
    step = np.sign(goal - now) * length * max(float(np.ptp(table @ weights)) for table in features)
    low, high = 0.0, 2.0  # At 2, length outweighs everything else.
    for _ in range(20):
        middle = (low + high) / 2
        reached = (words(weights + middle * step) - goal) * (goal - now) >= 0
        low, high = (low, middle) if reached else (middle, high)
    return np.asarray(weights + high * step)
