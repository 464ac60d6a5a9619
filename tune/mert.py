"""Minimum error rate training on fixed lists.

Only the direction of the weights matters, so the search moves on a sphere. Its coordinates are whitened: the
angle between two points says how differently they rank the hypotheses, whatever the features' units.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from f2s._native.mert import LineSearch
from f2s.decode.nbest import Weights
from f2s.errors import UserError
from f2s.tune.metrics import Floats, Metric
from f2s.tune.pool import Pool
from f2s.tune.settings import TuneSettings

_ROUNDS = 0.2, 0.1, 0.1, 0.05, 0.05
"""Without smoothing, how far from the best points the search starts again each time."""

_GRID = np.linspace(-1, 1, 65)[1:-1] ** 3 * math.pi / 2


@dataclass(frozen=True)
class Optimum:
    weights: dict[str, float]
    """Their absolute values add up to 1."""
    score: float
    """Their score on the pool."""


def normalise(weights: Weights) -> dict[str, float]:
    total = sum(map(abs, weights.values()))
    if not 0 < total < math.inf:
        raise UserError("the weights must be finite and not all zero")
    return {name: weight / total for name, weight in weights.items()}


def optimise(
    pool: Pool,
    initial: Weights,
    settings: TuneSettings = TuneSettings(),
    threads: int = 1,
) -> Optimum:
    """Find weights that score no worse on the pool than `initial`, where a missing weight is 0.

    A feature that is constant within every list keeps its share of the weights.
    """
    start = normalise({**dict.fromkeys(pool.names, 0.0), **initial})
    unchanged = Optimum(start, pool.score(start))
    tables = pool.tables()
    varying = np.mean([_varies(features) for features, _ in tables], axis=0)
    free = np.flatnonzero(varying)
    if not free.size:
        return unchanged
    names = [pool.names[index] for index in free]
    current = np.array([start[name] for name in names])
    check_free(start, names)
    if free.size == 1:
        found = -current  # The only other choice.
    else:
        tables = [(features[:, free] - features[0, free], statistics) for features, statistics in tables]
        search = _Search(tables, varying[free], current, settings, threads)
        # A term for the length makes a ridge too narrow to climb along. So that is put right afterwards.
        found = search.run(relaxed := pool.metric.relaxed())
        if relaxed is not pool.metric:
            found = search.adjust(found, pool.metric)
    found *= abs(current).sum() / abs(found).sum()
    weights = start | dict(zip(names, found.tolist(), strict=True))
    return max(unchanged, Optimum(weights, pool.score(weights)), key=lambda optimum: optimum.score)


def check_free(weights: Weights, varying: Sequence[str]) -> None:
    if varying and not any(map(weights.get, varying)):
        raise UserError(f"the weights are zero for every feature that varies in a list: {', '.join(varying)}")


def _varies(features: Floats) -> NDArray[np.bool_]:
    """Which columns differ between hypotheses by more than rounding."""
    return np.asarray(np.ptp(features, axis=0) > 1e-6 * abs(features).max(axis=0))


def _whitening(covariance: Floats, inflation: Floats | float) -> Floats:
    """A matrix that takes weights to coordinates where length is the spread of model scores in a list."""
    inflated = covariance.copy()
    # The extra thousandth keeps apart features that are copies of each other.
    np.fill_diagonal(inflated, 1.001 * inflation * covariance.diagonal())
    return np.asarray(np.linalg.cholesky(inflated).T)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


class _Search:
    """Climbs from every starting point in step, so that one native call serves them all."""

    def __init__(
        self,
        tables: Sequence[tuple[Floats, Floats]],
        varying: Floats,
        current: Floats,
        settings: TuneSettings,
        threads: int,
    ) -> None:
        """`varying` is the share of the lists in which each feature varies."""
        self.settings, self.threads = settings, threads
        self.lines = LineSearch([features.T for features, _ in tables], [rows for _, rows in tables])
        covariance = np.mean([np.cov(features.T, bias=True) for features, _ in tables], axis=0)
        self.whiten = _whitening(covariance, 1)
        self.unwhiten = np.linalg.inv(self.whiten)
        self.centre = _unit(self.whiten @ current)
        # A huge weight on a rare feature hardly turns a point. So the penalty and the random choices measure
        # a move in other coordinates, as if each feature varied in every list.
        self.stiffen = _whitening(covariance, 1 / varying) @ self.unwhiten
        self.random = np.random.default_rng(settings.seed)

    def run(self, metric: Metric) -> Floats:
        """The mean of the end points, which does better on new text. Without smoothing, the best of them."""
        smoothing, noise = self.settings.smoothing, self._random_moves(self.settings.restarts + 1)
        noise[0] = 0  # The others turn the current weights by up to about 45 degrees.
        points, scores = self._sweep(_unit(self.centre + noise), metric)
        if smoothing:
            return np.asarray(self.unwhiten @ self._sweep(points, metric)[0].mean(axis=0))
        for size in _ROUNDS:  # The highest peaks stand near each other, so it starts again around them.
            best = points[np.argsort(-scores, kind="stable")[: -(-len(noise) // 10)]]
            points, scores = self._sweep(
                _unit(np.vstack([best, best + size * self._random_moves(len(best))])), metric
            )
        return np.asarray(self.unwhiten @ points[scores.argmax()])

    def _sweep(self, points: Floats, metric: Metric) -> tuple[Floats, Floats]:
        """From each point, it tries each coordinate and as many random directions."""
        coordinates = np.broadcast_to(np.arange(len(self.centre)), points.shape)
        for axes in self.random.permuted(coordinates, axis=1).T:
            for directions in self.whiten.T[axes], self._random_moves(len(points)):
                points, scores = self._climb(points, directions, metric, self.settings.smoothing)
        return points, scores

    def adjust(self, weights: Floats, metric: Metric) -> Floats:
        """Change the one weight that gains most."""
        points = np.tile(_unit(self.whiten @ weights), (len(weights), 1))
        points, scores = self._climb(points, self.whiten.T, metric, self.settings.smoothing / 10)
        return np.asarray(self.unwhiten @ points[scores.argmax()])

    def _random_moves(self, count: int) -> Floats:
        moves = _unit(self.random.normal(size=(count, len(self.centre))))
        return np.asarray(np.linalg.solve(self.stiffen, moves.T).T)

    def _climb(
        self, points: Floats, directions: Floats, metric: Metric, smoothing: float
    ) -> tuple[Floats, Floats]:
        """The best place on each point's line, and its score."""
        directions = _unit(directions)
        tangents = directions - points * (points * directions).sum(axis=1, keepdims=True)
        lengths = np.linalg.norm(tangents, axis=1, keepdims=True)
        tangents /= np.where(lengths > 1e-9, lengths, np.inf)  # A direction along the point leads nowhere.
        functions = self.lines.search(points @ self.unwhiten.T, tangents @ self.unwhiten.T, self.threads)
        moved, best = np.empty_like(points), np.empty(len(points))
        for i, (steps, totals) in enumerate(functions):
            angles, scores = candidates(np.arctan(steps), metric.score(totals), smoothing)
            places = np.array([np.cos(angles), np.sin(angles)]).T @ np.array([points[i], tangents[i]])
            moves = (places - self.centre) @ self.stiffen.T
            scores -= self.settings.penalty / 2 * np.einsum("ij,ij->i", moves, moves)
            moved[i], best[i] = places[scores.argmax()], scores.max()
        return _unit(moved), best


def candidates(boundaries: Floats, scores: Floats, smoothing: float) -> tuple[Floats, Floats]:
    """Given a step function of the angle, return angles to try, and its mean within `smoothing` of each.

    They are the middle of every interval and, since an interval may be wide, a grid that is finest around 0.
    """
    edges = np.concatenate([[-math.pi / 2], boundaries, [math.pi / 2]])
    angles = np.concatenate([(edges[:-1] + edges[1:]) / 2, _GRID])
    width = max(smoothing, 1e-7)  # Narrower intervals are artefacts of rounding.
    low, high = np.maximum(angles - width, edges[0]), np.minimum(angles + width, edges[-1])
    area = np.concatenate([[0], np.cumsum(np.diff(edges) * scores)])
    return angles, (np.interp(high, edges, area) - np.interp(low, edges, area)) / (high - low)
