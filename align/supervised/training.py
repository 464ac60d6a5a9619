"""Fitting the networks, and then the search's weights, to gold links."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from f2s._native import supervised as native
from f2s.align.links import Accuracy, Link, accuracy
from f2s.align.supervised.evidence import Evidence, Grid, Languages
from f2s.align.supervised.model import SupervisedModel, log_odds
from f2s.align.supervised.settings import AlignerTrainingSettings, SupervisedSettings
from f2s.progress import progress
from f2s.text.lines import batched
from f2s.workers import Workers

_BEAM = SupervisedSettings().beam
_SEARCH_EPOCHS, _SEARCH_BATCH, _SEARCH_RATE = 4, 32, 0.1
# AER is lowest where links of probability above about 0.4 are kept. These costs have that ratio.
_MISSED, _WRONG = 0.6, 0.4


@dataclass(frozen=True)
class Example:
    evidence: Evidence
    links: list[Link]
    number: int
    """The gold pair's. Its examples, with different word boundaries, stay in one fold."""


def fit(
    examples: Sequence[Example],
    languages: Languages,
    settings: AlignerTrainingSettings,
    workers: Workers = Workers(),
) -> tuple[SupervisedModel, Accuracy]:
    """The model, and its accuracy where each example is scored by the networks that did not see it.

    Later rounds, and the search, learn from such held-out probabilities, since new text will get no better.
    """
    beliefs, rounds = [example.evidence.posterior for example in examples], []
    for number in progress(range(settings.rounds), "Training the aligner", unit="rounds"):
        networks, beliefs = _fit_round(examples, beliefs, number, settings, workers)
        rounds.append(networks)
    pairs, scores = [example.evidence.pair for example in examples], list(map(log_odds, beliefs))
    weights = [_fit_search(examples, scores, side, settings.seed) for side in (0, 1)]
    found = native.search(pairs, scores, 0, weights[0], _BEAM)
    held_out = accuracy((links for links, _ in found), (example.links for example in examples))
    return SupervisedModel(languages, rounds, weights), held_out


def _fit_round(
    examples: Sequence[Example],
    beliefs: Sequence[Grid],
    number: int,
    settings: AlignerTrainingSettings,
    workers: Workers,
) -> tuple[list[native.Network], list[Grid]]:
    widely = number == 0
    pairs = [example.evidence.pair for example in examples]
    # Neighbouring pairs share names, so a fold is one stretch of them.
    size = max(example.number for example in examples) + 1
    folds = [example.number * settings.folds // size for example in examples]
    samples = [
        native.TrainingSample(pair, belief, widely, set(example.links))
        for pair, belief, example in zip(pairs, beliefs, examples, strict=True)
    ]

    def train_without(held_out: int) -> native.Network:
        return native.Network.train(
            [sample for sample, fold in zip(samples, folds, strict=True) if fold != held_out],
            settings.epochs,
            settings.rate,
            settings.dropout,
            settings.min_pairs,
            settings.seed << 16 | number << 8 | held_out,
        )

    # The first round has the most candidates, so it keeps just one network, which is trained on every fold.
    networks = list(workers.map(train_without, range(settings.folds + widely)))
    return networks[-1:] if widely else networks, [
        native.predict([networks[fold]], [pair], [belief], widely)[0]
        for fold, pair, belief in zip(folds, pairs, beliefs, strict=True)
    ]


def _fit_search(examples: Sequence[Example], scores: Sequence[Grid], side: int, seed: int) -> list[float]:
    """Ramp loss by AdaGrad: towards a high-scoring alignment with few errors, and away from one with many."""
    costs = [np.full_like(grid, _WRONG) for grid in scores]
    for cost, example in zip(costs, examples, strict=True):
        for link in example.links:
            cost[link] = -_MISSED
    weights, squares = np.zeros(native.SEARCH_FEATURES), np.ones(native.SEARCH_FEATURES)
    history, random = [], np.random.default_rng(seed)
    for _ in range(_SEARCH_EPOCHS):
        for batch in batched(random.permutation(len(examples)), _SEARCH_BATCH):
            pairs = [examples[n].evidence.pair for n in batch]
            gradient = np.zeros_like(weights)
            for sign in (1, -1):
                shifted = [scores[n] - sign * costs[n] for n in batch]
                found = native.search(pairs, shifted, side, weights.tolist(), _BEAM)
                gradient += sign * np.sum([features for _, features in found], axis=0)
            squares += gradient**2
            weights = weights + _SEARCH_RATE * gradient / np.sqrt(squares)
            history.append(weights)
    return [round(float(weight), 4) for weight in np.mean(history[len(history) // 2 :], axis=0)]
