"""The outer loop of tuning: decode, merge the lists, optimise, and again."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from threadpoolctl import threadpool_limits

from f2s.decode.nbest import NBestList, Weights
from f2s.tune.finish import Finish
from f2s.tune.judge import Judge, Originals
from f2s.tune.mert import Optimum, normalise, optimise
from f2s.tune.metrics import References, length_ratio
from f2s.tune.pool import Pool
from f2s.tune.settings import TuneSettings
from f2s.tune.terms import title_of

logger = logging.getLogger(__name__)

Decode = Callable[[Weights], Sequence[NBestList]]

_LAST = 2
"""The iterations that search as translation will."""


@dataclass(frozen=True)
class Iteration:
    weights: dict[str, float]
    score: float
    """The metric, on what the decoder made of the development set with these weights."""
    length_ratio: float
    pool_size: int


@dataclass(frozen=True)
class TuneResult:
    weights: dict[str, float]
    """Those of one of the iterations. Their absolute values add up to 1."""
    history: list[Iteration]


def tune(
    decode: Decode,
    references: Sequence[References],
    initial: Weights,
    settings: TuneSettings = TuneSettings(),
    threads: int = 1,
    finish: Finish | None = None,
    quickly: Decode | None = None,
    originals: Originals | None = None,
) -> TuneResult:
    """`decode` returns a list of up to `settings.nbest` hypotheses for each sentence, best first.

    `quickly` is a narrower search, for all but the last iterations. `finish` and `originals` are for `Judge`.
    """
    tuner = _Tuner(Judge(settings.metric, references, finish, originals, threads), initial, settings, threads)
    weights, early = tuner.start(), max(settings.iterations - _LAST, 0) if quickly else 0
    if quickly and early:
        best = tuner.run(quickly, weights, early)
        weights = tuner.improved(best) or best.weights
    return TuneResult(tuner.run(decode, weights, settings.iterations - early).weights, tuner.history)


class _Tuner:
    def __init__(self, judge: Judge, initial: Weights, settings: TuneSettings, threads: int) -> None:
        self._settings, self._threads, self._judge = settings, threads, judge
        self._initial = normalise(
            {name: value * (name not in settings.leave_out) for name, value in initial.items()}
        )
        self._pool = Pool(judge.references, judge.metric)
        self.history: list[Iteration] = []

    def start(self) -> dict[str, float]:
        """Nothing in minimum risk is random, so its further seeds start from other places."""
        if self._settings.optimiser != "risk" or self._settings.seed == 1:
            return self._initial
        random = np.random.default_rng(self._settings.seed)
        return normalise({name: value * random.uniform(0.8, 1.2) for name, value in self._initial.items()})

    def run(self, decode: Decode, weights: dict[str, float], iterations: int) -> Iteration:
        """The best of these iterations. Minimum risk settles, so it gives its last, unless that is astray."""
        first = len(self.history)
        for left in reversed(range(iterations)):
            has_grown = self._decode(decode, weights)
            if not (left and has_grown and (found := self.improved(self.history[-1]))):
                break
            weights = found
        own = self.history[first:]
        if self._settings.optimiser == "risk" and own[-1].score > own[0].score - 1 / self._pool.metric.scale:
            return own[-1]
        return max(own, key=lambda iteration: iteration.score)

    def improved(self, last: Iteration) -> dict[str, float] | None:
        settings, number = self._settings, len(self.history)
        if settings.optimiser == "risk":
            from f2s.tune import risk  # Here, since scipy is slow to load.

            totals = self._totals if last is self.history[-1] else None
            with threadpool_limits(1):  # Sums would otherwise depend on the number of cores.
                return risk.optimise(self._pool, last.weights, self._initial, totals)
        # An unlucky first search must not leave the system untuned.
        seeds = range(number, number + 3000, 1000) if number == 1 else [number]
        optima = (self._optimum(last.weights, settings.seed + seed) for seed in seeds)
        enough = self._pool.score(last.weights) + settings.tolerance
        return next((one.weights for one in optima if one.score > enough), None)

    def _optimum(self, weights: Weights, seed: int) -> Optimum:
        if self._settings.optimiser == "mert":
            return optimise(
                self._pool, weights, self._settings.model_copy(update={"seed": seed}), self._threads
            )
        from f2s.tune import ranking  # Here, since scipy is slow to load.

        method = ranking.pro if self._settings.optimiser == "pro" else ranking.mira
        return ranking.optimise_ranking(method, self._pool, weights, seed)

    def _decode(self, decode: Decode, weights: dict[str, float]) -> bool:
        """Whether it found anything new."""
        pool, lists = self._pool, decode(weights)
        nothing = NBestList.of([[]], (), [()])
        sizes = list(map(len, lists))
        lists, tables = self._judge([nbest if len(nbest) else nothing for nbest in lists])
        added = pool.add(
            [
                nbest.first(size).without(self._settings.leave_out)
                for nbest, size in zip(lists, sizes, strict=True)
            ],
            [table[:size] for table, size in zip(tables, sizes, strict=True)],
        )
        pool.check()
        self._totals = np.sum([table[0] for table in tables], axis=0)
        score = float(pool.metric.score(self._totals)) / pool.metric.scale
        ratio = length_ratio(
            [nbest.hypothesis(0) for nbest in lists], pool.references, self._judge.in_characters
        )
        self.history.append(Iteration(weights, score, ratio, len(pool)))
        logger.info(
            "Tuning, iteration %d: %s %#.4g, length ratio %.3f, %d hypotheses",
            *(len(self.history), title_of(self._settings.metric), score, ratio, len(pool)),
        )
        return bool(added)
