"""Weights for a handful of features, by minimum risk training."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from f2s.tune.metrics import Floats, Metric
from f2s.tune.risk import Expectation

PENALTY = 2.0
"""Metric points lost for each unit of squared weight, in standard units, over the number of sentences."""


def tune_weights(
    features: Sequence[Floats], statistics: Sequence[Floats], metric: Metric, reference_words: float
) -> Floats:
    """Weigh the columns: the decoder's score, the length, then log probabilities. No list may be empty.

    Only the length may get a weight below 0, so a model's dislike of a hypothesis never helps it.
    """
    expectation = Expectation(features, statistics, metric)
    spread, varies = expectation.spread, expectation.varies
    prior, penalty = np.eye(len(spread))[0], PENALTY / len(features)

    def loss(weights: Floats) -> tuple[float, Floats]:
        (score, gradient), away = expectation.score(weights), weights - prior
        return penalty * away @ away - score, 2 * penalty * away - gradient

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
