"""Weights for the reranker's features, by minimum risk training."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from f2s.decode.nbest import Weights
from f2s.rerank.candidates import OWN, Candidates
from f2s.tune.judge import Judge
from f2s.tune.metrics import Bleu, Floats, Metric, References
from f2s.tune.risk import Expectation

PENALTY = 2.0
"""Metric points lost for each unit of squared weight, in standard units, over the number of sentences."""
USUAL, _SHARPNESS, _TRUST = 0.7, 3, 20
"""A network's usual weight, against the decoder's for its language model. The decoder was tuned on the same
sentences, and looks better there than it is. So _TRUST times the penalty holds a network near that."""
_CAUTION = 500
"""The same factor for a change to one of the decoder's own weights."""
LEAST_GAIN = 0.03
"""The points of the smooth metric that a network must add."""


class DevSet:
    def __init__(
        self,
        lists: Sequence[Candidates],
        references: Sequence[References],
        judge: Judge,
        usual: Weights,
    ) -> None:
        """The methods take what is left of these lists. `usual` has a weight for each network, or 0."""
        self._usual, self._metric = usual, judge.metric
        firsts = [one.best({"decoder": 1}, 1).nbest.hypothesis(0) for one in lists]
        self._words = Bleu().corpus_statistics(firsts, references)[:, -1].sum()
        _, self._statistics = judge([one.nbest for one in lists])
        self._own = sorted({name for one in lists for name in one.nbest.names if name.startswith(OWN)})
        self._first_words = sum(map(len, firsts))
        self.before = self.score(lists, {"decoder": 1})

    def score(self, lists: Sequence[Candidates], weights: Weights) -> float:
        chosen = (one.ranks[one.nbest.scores(weights).argmax()] for one in lists)
        totals = np.sum([own[rank] for own, rank in zip(self._statistics, chosen, strict=True)], axis=0)
        return float(self._metric.score(totals)) / self._metric.scale

    def fit(
        self, lists: Sequence[Candidates], without: Collection[str] = (), jointly: bool = False
    ) -> dict[str, float]:
        """`jointly` lets the decoder's weights move too."""
        own, bounds = self._own if jointly else [], (self._first_words, self._words)
        names = ["decoder", "length", *own, *(name for name in lists[0].scorers if name not in without)]
        features, statistics = self._tables(lists, names)
        usual = np.array([1, *(self._usual.get(name, 0.0) for name in names[1:])])
        start = keep_length(features, usual, (bounds[0], bounds[0])) if usual[1:].any() else None
        vector, _ = tune_weights(features, statistics, self._metric, len(own), start)
        return dict(zip(names, keep_length(features, vector, bounds).tolist(), strict=True))

    def useless(self, lists: Sequence[Candidates]) -> list[str]:
        """The networks that add nothing to those before. All, if the choices do not beat the decoder's."""
        names = ["decoder", "length", *(name for name in lists[0].scorers if name not in self._usual)]
        reached, dropped = tune_weights(*self._tables(lists, names), self._metric)[1], []
        for name in sorted(self._usual, key="forward".__ne__):
            score = tune_weights(*self._tables(lists, [*names, name]), self._metric)[1]
            if score >= reached + LEAST_GAIN:
                names, reached = [*names, name], score
            else:
                dropped.append(name)
        return dropped if self.score(lists, self.fit(lists, dropped)) > self.before else list(self._usual)

    def _tables(self, lists: Sequence[Candidates], names: Sequence[str]) -> tuple[list[Floats], list[Floats]]:
        statistics = [table[one.ranks] for table, one in zip(self._statistics, lists, strict=True)]
        return [one.table(names) for one in lists], statistics


def tune_weights(
    features: Sequence[Floats],
    statistics: Sequence[Floats],
    metric: Metric,
    corrections: int = 0,
    usual: Floats | None = None,
) -> tuple[Floats, float]:
    """Weigh the columns: the decoder's score, the length, so many of the decoder's features, then scorers.

    The weights stay near those that are `usual`. No scorer gets one below 0, so its dislike of a hypothesis
    never helps it. No list may be empty. Also give the smooth score that the weights reach.
    """
    expectation = Expectation(features, statistics, metric)
    spread, varies = expectation.spread, expectation.varies
    prior, penalty = np.eye(len(spread))[0], np.full(len(spread), PENALTY / len(features))
    if usual is not None and varies[0]:
        prior = _SHARPNESS * usual * spread / spread[0]
        penalty *= np.where(usual != 0, _TRUST, 1)
        penalty[1] = PENALTY / len(features)
    penalty[2 : 2 + corrections] *= _CAUTION

    def loss(weights: Floats) -> tuple[float, Floats]:
        (score, gradient), away = expectation.score(weights), weights - prior
        return penalty @ away**2 - score, 2 * penalty * away - gradient

    scorers = len(spread) - 2 - corrections
    bounds = [(0.01, None), *[(None, None)] * (1 + corrections), *[(0, None)] * scorers]
    with threadpool_limits(1):  # Sums would otherwise depend on the number of cores.
        found = minimize(loss, prior, jac=True, bounds=bounds, method="L-BFGS-B", options={"maxfun": 100})
    return np.where(varies, found.x / spread, np.eye(len(spread))[0]), -found.fun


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
