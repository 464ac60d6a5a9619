"""The outer loop of tuning: decode, merge the lists, optimise, and again."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from f2s.decode.nbest import NBestList, Weights
from f2s.tune.mert import Optimum, normalise, optimise
from f2s.tune.metrics import References, length_ratio, parse_metric
from f2s.tune.pool import Pool
from f2s.tune.settings import TuneSettings

logger = logging.getLogger(__name__)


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
    """Those of the iteration with the best score. Their absolute values add up to 1."""
    history: list[Iteration]


def tune(
    decode: Callable[[Weights], Sequence[NBestList]],
    references: Sequence[References],
    initial: Weights,
    settings: TuneSettings = TuneSettings(),
    threads: int = 1,
) -> TuneResult:
    """`decode` returns a list of up to `settings.nbest` hypotheses for each sentence, best first."""
    pool = Pool(references, parse_metric(settings.metric))
    weights = normalise(initial)
    history: list[Iteration] = []
    for number in range(1, settings.iterations + 1):
        lists = decode(weights)
        added = pool.add(lists)
        pooled = pool.score(weights)
        history.append(last := _evaluate(weights, lists, pool))
        logger.info(
            "Tuning, iteration %d: %s %.2f, length ratio %.3f, %d hypotheses",
            *(number, settings.metric, last.score, last.length_ratio, last.pool_size),
        )
        if not added or number == settings.iterations:
            break
        # An unlucky first search must not leave the system untuned.
        seeds = range(number, number + 3000, 1000) if number == 1 else [number]
        optima = (_optimise(pool, weights, settings, seed, threads) for seed in seeds)
        if not (optimum := next((one for one in optima if one.score - pooled > settings.tolerance), None)):
            break
        weights = optimum.weights
    return TuneResult(max(history, key=lambda iteration: iteration.score).weights, history)


def _optimise(pool: Pool, weights: Weights, settings: TuneSettings, iteration: int, threads: int) -> Optimum:
    seed = settings.seed + iteration
    if settings.optimiser == "mert":
        return optimise(pool, weights, settings.model_copy(update={"seed": seed}), threads)
    from f2s.tune import ranking  # Here, since scipy is slow to load.

    return ranking.optimise_ranking(
        ranking.pro if settings.optimiser == "pro" else ranking.mira, pool, weights, seed
    )


def _evaluate(weights: dict[str, float], lists: Sequence[NBestList], pool: Pool) -> Iteration:
    output = [nbest.hypothesis(0) if len(nbest) else [] for nbest in lists]
    score = pool.metric.score(pool.metric.corpus_statistics(output, pool.references).sum(axis=0))
    return Iteration(weights, float(score), length_ratio(output, pool.references), len(pool))
