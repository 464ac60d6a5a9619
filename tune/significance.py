"""Which differences between systems are real, given the luck of both the test set and the tuning seed.

One tuning run is a poor sample of a system (Clark et al. 2011). So a system's score is its mean over seeds,
and the paired bootstrap (Koehn 2004) draws seeds as well as sentences.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from f2s.tune.metrics import Floats

SAMPLES = 2000
_AT_ONCE = 100


@dataclass(frozen=True)
class Estimate:
    mean: float
    runs: list[float]
    spread: float | None
    """The standard deviation over seeds, if there are several."""
    interval: tuple[float, float]
    """The middle 95% of the bootstrap's means."""
    difference: float | None = None
    """From the baseline."""
    difference_interval: tuple[float, float] | None = None
    p: float | None = None
    """Two-sided, of the difference."""


def estimate(
    systems: Mapping[str, Sequence[Floats]],
    score: Callable[[Floats], Floats],
    samples: int = SAMPLES,
    seed: int = 1,
) -> dict[str, Estimate]:
    """A system has a table for each of its runs, with a row of statistics for each sentence.

    The first system is the baseline.
    """
    random = np.random.default_rng(seed)
    tables = [np.array(runs) for runs in systems.values()]
    sentences = tables[0].shape[1]
    parts: list[list[Floats]] = [[] for _ in tables]
    for start in range(0, samples, _AT_ONCE):
        counts = random.multinomial(
            sentences, np.full(sentences, 1 / sentences), min(_AT_ONCE, samples - start)
        )
        for table, own in zip(tables, parts, strict=True):
            scores = score(counts.astype(float) @ table)  # [run, sample]
            # Drawing n - 1 of n seeds gives their mean the right variance. Drawing n would give too little.
            drawn = random.integers(len(table), size=(max(len(table) - 1, 1), len(counts)))
            own.append(np.take_along_axis(scores, drawn, axis=0).mean(axis=0))

    estimates, baseline = {}, np.concatenate(parts[0])
    for name, table, own in zip(systems, tables, parts, strict=True):
        runs, means = score(table.sum(axis=1)), np.concatenate(own)
        alone = (
            float(runs.mean()),
            runs.tolist(),
            float(runs.std(ddof=1)) if len(runs) > 1 else None,
            _middle(means),
        )
        if own is parts[0]:
            estimates[name], first = Estimate(*alone), alone[0]
            continue
        differences = np.round(means - baseline, 9)
        tail = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
        p = min(2 * (int(tail) + 1) / (samples + 1), 1)
        estimates[name] = Estimate(*alone, alone[0] - first, _middle(differences), p)
    return estimates


def _middle(values: Floats) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
