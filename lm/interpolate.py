"""One language model from several corpora, mixed in the proportions that suit a dev text."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from f2s.errors import UserError
from f2s.lm.estimate import estimate, model_writer
from f2s.lm.settings import LMSettings
from f2s.text.lines import split_tokens
from f2s.workers import MEMORY

_MAX_ITERATIONS = 1000
_TOLERANCE = 1e-7


def train_interpolated(
    texts: Sequence[Iterable[str]],
    dev: Iterable[str],
    output: Path,
    settings: LMSettings = LMSettings(),
    memory: int = MEMORY,
) -> list[float]:
    """Train on each corpus's lines of tokens, write the model as `train_lm` does, and return the weights."""
    sentences = list(filter(split_tokens, dev))
    if not sentences:
        raise UserError("the dev text for the language model's weights has no words")
    with model_writer(output, settings) as write:
        mixture = estimate(texts, settings, output, memory)
        weights = fit_weights(mixture.probabilities(sentences).reshape(-1, len(texts)))
        write(mixture.mixed(weights))
    return weights


def fit_weights(probabilities: NDArray[np.float64]) -> list[float]:
    """Given each word's probability under each model, find the likeliest mixture by EM."""
    weights = np.full(probabilities.shape[1], 1 / probabilities.shape[1])
    for _ in range(_MAX_ITERATIONS):
        shares = probabilities * weights
        before, weights = weights, (shares / shares.sum(axis=1, keepdims=True)).mean(axis=0)
        if np.abs(weights - before).max() < _TOLERANCE:
            break
    return list(map(float, weights))
