"""Which differences between systems are real, given the luck of both the test set and the tuning seed.

One tuning run is a poor sample of a system (Clark et al. 2011). So a system's score is its mean over seeds,
and each draw of the paired bootstrap (Koehn 2004) adds the doubt about that mean.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from f2s.tune.metrics import Floats

SAMPLES = 2000
_CELLS = 1 << 20
"""Sentences times draws that are held at once."""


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
    tables = np.stack([table for runs in systems.values() for table in runs], axis=1)
    ends = np.cumsum(list(map(len, systems.values())))[:-1]
    parts = (
        np.split(scores, ends, axis=-1)
        for scores in (score(tables.sum(axis=0)), _resampled(tables, score, samples, random))
    )
    estimates: dict[str, Estimate] = {}
    for name, runs, drawn in zip(systems, *parts, strict=True):
        mean, means, spread = float(runs.mean()), drawn.mean(axis=1), None
        if len(runs) > 1:
            # A few runs say little of their spread. Student's t allows for that, as drawing them would not.
            spread = float(runs.std(ddof=1))
            means += spread / len(runs) ** 0.5 * random.standard_t(len(runs) - 1, samples)
        alone = mean, runs.tolist(), spread, _middle(means)
        if not estimates:
            estimates[name], first, baseline = Estimate(*alone), mean, means
            continue
        differences = np.round(means - baseline, 12)
        tail = min(np.count_nonzero(differences <= 0), np.count_nonzero(differences >= 0))
        p = min(2 * (int(tail) + 1) / (samples + 1), 1)
        estimates[name] = Estimate(*alone, mean - first, _middle(differences), p)
    return estimates


def _resampled(
    tables: Floats, score: Callable[[Floats], Floats], samples: int, random: np.random.Generator
) -> Floats:
    """From [sentence, run, statistic] to [draw, run]."""
    size, parts = len(tables), []
    for start in range(0, samples, step := max(_CELLS // size, 1)):
        draws = min(step, samples - start)
        cells = random.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
        counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        parts.append(score(np.tensordot(counts.astype(float), tables, 1)))
    return np.concatenate(parts)


def _middle(values: Floats) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
