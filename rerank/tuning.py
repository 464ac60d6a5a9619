"""Weights for the reranker's features, by minimum risk training."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from f2s.decode.nbest import Weights
from f2s.rerank.candidates import OWN, Candidates
from f2s.tune.finish import Finish
from f2s.tune.metrics import Bleu, Floats, Metric, References, parse_metric
from f2s.tune.risk import Expectation

PENALTY = 2.0
"""Metric points lost for each unit of squared weight, in standard units, over the number of sentences."""
CAUTION = 100
"""How many times more that is for a change to one of the decoder's own weights."""
LEAST_GAIN = 0.03
"""The points of the smooth metric that a network must add to the others."""


class DevSet:
    def __init__(
        self,
        lists: Sequence[Candidates],
        references: Sequence[References],
        metric: str,
        finish: Finish | None,
    ) -> None:
        """The methods take what is left of these lists."""
        self._metric = parse_metric(metric, characters=bool(finish))
        firsts = [one.best({"decoder": 1}, 1).nbest.hypothesis(0) for one in lists]
        self._words = Bleu().corpus_statistics(firsts, references)[:, -1].sum()
        self._statistics = [
            self._metric.statistics(finish(one.nbest), finish.references(theirs))
            if finish
            else self._metric.statistics(one.nbest, theirs)
            for one, theirs in zip(lists, references, strict=True)
        ]
        self._own = sorted({name for one in lists for name in one.nbest.names if name.startswith(OWN)})
        self._first_words = sum(map(len, firsts))
        self.before = self.score(lists, {"decoder": 1})

    def score(self, lists: Sequence[Candidates], weights: Weights) -> float:
        chosen = (one.ranks[one.nbest.scores(weights).argmax()] for one in lists)
        totals = np.sum([own[rank] for own, rank in zip(self._statistics, chosen, strict=True)], axis=0)
        return float(self._metric.score(totals))

    def fit(
        self, lists: Sequence[Candidates], without: Collection[str] = (), jointly: bool = False
    ) -> dict[str, float]:
        """`jointly` lets the decoder's weights move too."""
        return self._fit(lists, without, jointly)[0]

    def useless(self, lists: Sequence[Candidates], networks: Sequence[str]) -> list[str]:
        """Those that add nothing to the rest. All do if the choices score no better than the decoder's."""
        dropped: list[str] = []
        weights, reached = self._fit(lists, dropped)
        while rest := {name: self._fit(lists, [*dropped, name]) for name in networks if name not in dropped}:
            weakest = max(rest, key=lambda name: rest[name][1])
            if reached - rest[weakest][1] >= LEAST_GAIN:
                break
            dropped.append(weakest)
            weights, reached = rest[weakest]
        return dropped if self.score(lists, weights) > self.before else list(networks)

    def _fit(
        self, lists: Sequence[Candidates], without: Collection[str], jointly: bool = False
    ) -> tuple[dict[str, float], float]:
        own = self._own if jointly else []
        names = ["decoder", "length", *own, *(name for name in lists[0].scorers if name not in without)]
        features = [one.table(names) for one in lists]
        statistics = [table[one.ranks] for table, one in zip(self._statistics, lists, strict=True)]
        vector, reached = tune_weights(features, statistics, self._metric, len(own))
        vector = keep_length(features, vector, (self._first_words, self._words))
        return dict(zip(names, vector.tolist(), strict=True)), reached


def tune_weights(
    features: Sequence[Floats],
    statistics: Sequence[Floats],
    metric: Metric,
    corrections: int = 0,
) -> tuple[Floats, float]:
    """Weigh the columns: the decoder's score, the length, so many of the decoder's features, then scorers.

    No scorer gets a weight below 0, so its dislike of a hypothesis never helps it. No list may be empty. Also
    give the smooth score that the weights reach.
    """
    expectation = Expectation(features, statistics, metric)
    spread, varies = expectation.spread, expectation.varies
    prior, penalty = np.eye(len(spread))[0], np.full(len(spread), PENALTY / len(features))
    penalty[2 : 2 + corrections] *= CAUTION

    def loss(weights: Floats) -> tuple[float, Floats]:
        (score, gradient), away = expectation.score(weights), weights - prior
        return penalty @ away**2 - score, 2 * penalty * away - gradient

    bounds = [
        (0.01, None),
        *[(None, None)] * (1 + corrections),
        *[(0, None)] * (len(spread) - 2 - corrections),
    ]
    with threadpool_limits(1):  # Sums would otherwise depend on the number of cores.
        found = minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxfun": 100})
    return np.where(varies, found.x / spread, prior), -found.fun


def keep_length(features: Sequence[Floats], weights: Floats, bounds: tuple[float, float]) -> Floats:
    """Move the length's weight until the output's words are within the bounds, which are in any order."""

    def words(weights: Floats) -> float:
        return float(sum(table[(table @ weights).argmax(), 1] for table in features))

    length, now = np.eye(len(weights))[1], words(weights)
    goal = sorted([*bounds, now])[1]
    if goal == now:
        return weights
    step = np.sign(goal - now) * length * max(float(np.ptp(table @ weights)) for table in features)
    low, high = 0.0, 2.0  # At 2, length outweighs everything else.
    for _ in range(20):
        middle = (low + high) / 2
        reached = (words(weights + middle * step) - goal) * (goal - now) >= 0
        low, high = (low, middle) if reached else (middle, high)
    return np.asarray(weights + high * step)
