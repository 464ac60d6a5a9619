"""The outer loop of tuning: decode, merge the lists, optimise, and again."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from f2s.decode.nbest import NBestList, Weights
from f2s.tune.finish import Finish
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
    finish: Finish | None = None,
) -> TuneResult:
    """`decode` returns a list of up to `settings.nbest` hypotheses for each sentence, best first.

    With `finish`, the metric sees finished text, and length is counted in characters.
    """
    references = list(map(finish.references, references)) if finish else references
    pool = Pool(references, parse_metric(settings.metric, characters=bool(finish)))
    weights = normalise(initial)
    history, steps = list[Iteration](), _RiskSteps(pool, settings)
    for number in range(1, settings.iterations + 1):
        lists = list(map(finish, decode(weights))) if finish else decode(weights)
        added = pool.add(lists)
        pooled = pool.score(weights)
        history.append(last := _evaluate(weights, lists, pool, bool(finish)))
        logger.info(
            "Tuning, iteration %d: %s %.2f, length ratio %.3f, %d hypotheses",
            *(number, settings.metric, last.score, last.length_ratio, last.pool_size),
        )
        if not added or number == settings.iterations:
            break
        if settings.optimiser == "risk":
            if not (turned := steps.after(history)):
                break
            weights = turned
            continue
        # An unlucky first search must not leave the system untuned.
        seeds = range(number, number + 3000, 1000) if number == 1 else [number]
        optima = (_optimise(pool, weights, settings, seed, threads) for seed in seeds)
        if not (optimum := next((one for one in optima if one.score - pooled > settings.tolerance), None)):
            break
        weights = optimum.weights
    return TuneResult(max(history, key=lambda iteration: iteration.score).weights, history)


class _RiskSteps:
    """A list shows little of other lengths, so some steps only set the length, by the weight of w."""

    def __init__(self, pool: Pool, settings: TuneSettings) -> None:
        self._pool, self._tolerance = pool, settings.tolerance
        # One word moves BLEU by much, so its weight would follow dev's luck. That was not seen with chrF.
        self._word_prior = 0 if "chrf" in settings.metric.lower() else 0.1
        self._fitted: list[int] = []  # The iterations whose weights came from the lists.

    def after(self, history: Sequence[Iteration]) -> dict[str, float] | None:
        from f2s.tune import risk  # Here, since scipy is slow to load.

        last, best = history[-1], max(history, key=lambda iteration: iteration.score)
        errors = [math.log(max(iteration.length_ratio, 0.1)) for iteration in history]
        has_gone_too_far = last.score < best.score - 0.25
        if last.weights.get("lm", 0) > 0 and "w" in last.weights:
            scaled = {name: weight / last.weights["lm"] for name, weight in last.weights.items()}
            if not self._fitted and len(history) <= 3 and abs(errors[-1]) > 0.03:
                step = 2.0
                if len(history) > 1 and errors[-1] != errors[-2]:
                    before = history[-2].weights
                    step = min(
                        max((scaled["w"] - before["w"] / before["lm"]) / (errors[-1] - errors[-2]), 0.5), 8
                    )
                return normalise(scaled | {"w": scaled["w"] - step * errors[-1]})
            if has_gone_too_far and self._fitted[-1:] == [len(history) - 1] and abs(errors[-1]) > 0.1:
                return normalise(scaled | {"w": scaled["w"] - 2 * errors[-1]})
        if (
            len(self._fitted) > 4
            and best.score - max(one.score for one in history[: self._fitted[-3]]) <= self._tolerance
        ):
            return None
        self._fitted.append(len(history))
        return risk.optimise(
            self._pool, (best if has_gone_too_far else last).weights, self._word_prior
        ).weights


def _optimise(pool: Pool, weights: Weights, settings: TuneSettings, iteration: int, threads: int) -> Optimum:
    seed = settings.seed + iteration
    if settings.optimiser == "mert":
        return optimise(pool, weights, settings.model_copy(update={"seed": seed}), threads)
    from f2s.tune import ranking  # Here, since scipy is slow to load.

    return ranking.optimise_ranking(
        ranking.pro if settings.optimiser == "pro" else ranking.mira, pool, weights, seed
    )


def _evaluate(
    weights: dict[str, float], lists: Sequence[NBestList], pool: Pool, characters: bool
) -> Iteration:
    output = [nbest.hypothesis(0) if len(nbest) else [] for nbest in lists]
    score = pool.metric.score(pool.metric.corpus_statistics(output, pool.references).sum(axis=0))
    return Iteration(weights, float(score), length_ratio(output, pool.references, characters), len(pool))
