"""The network's source side. It runs on torch's tensors in training, and on numpy's arrays afterwards."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

Array = Any

WIDTH, HIDDEN, KEY, HISTORY = 128, 192, 32, 3
DILATIONS = 1, 1, 3
FAR = 16
"""Words further apart count as this far."""
_HEADS = 2 * HIDDEN + 4 * KEY + 8
"""Of the last 8, which round it up, three are single scores."""

SHAPES = {
    **{f"layer{at}": (3 * WIDTH, WIDTH) for at in range(len(DILATIONS))},
    **{f"bias{at}": (WIDTH,) for at in range(len(DILATIONS))},
    "sentence": (WIDTH, WIDTH),
    "heads": (WIDTH, _HEADS),
    "head_bias": (_HEADS,),
    "jump": (2 * FAR + 1,),
    "order": (2 * FAR + 1,),
}


class Reading(NamedTuple):
    """Of sentences of one length. Place 0 stands for both their ends, and the words follow it."""

    own: Array
    """What each word adds to the hidden layer when it is translated."""
    last: Array
    """What it adds when it was translated just before."""
    dropped: Array
    """The logit that it has no link."""
    jumps: Array
    """For each word, the logits of the one that is translated next."""
    swaps: Array
    """For a word and a later one, the logit that their translations change places."""


def read(xp: ModuleType, weights: Mapping[str, Array], words: Array) -> Reading:
    """`xp` is numpy or torch, and `words` has a vector for each place of each sentence."""
    for at, step in enumerate(DILATIONS):
        window = xp.concatenate([xp.roll(words, step, 1), words, xp.roll(words, -step, 1)], axis=2)
        inner = window @ weights[f"layer{at}"] + weights[f"bias{at}"]
        if at == 1:
            inner = inner + (words.mean(1) @ weights["sentence"])[:, None]
        words = words + _positive(inner)
    heads = words @ weights["heads"] + weights["head_bias"]
    own, last, rest = heads[..., :HIDDEN], heads[..., HIDDEN : 2 * HIDDEN], heads[..., 2 * HIDDEN :]
    places = np.arange(words.shape[1])
    distances = (places - places[:, None]).clip(-FAR, FAR) + FAR
    passed = _positive(rest[..., -3:-1]).cumsum(1)  # Such as commas and verbs between two words.
    between = passed[:, None] - passed[:, :, None]

    def of_pairs(first: int, name: str) -> Array:
        ours, theirs = (rest[..., at * KEY : (at + 1) * KEY] for at in (first, first + 1))
        return ours @ theirs.swapaxes(1, 2) / KEY**0.5 + weights[name][distances] * 4  # So they learn faster.

    jumps, swaps = of_pairs(0, "jump"), of_pairs(2, "order")
    return Reading(own, last, rest[..., -1], jumps - abs(between[..., 0]), swaps + xp.tanh(between[..., 1]))


def closeness(size: int) -> Array:
    """How much the order of each pair of places counts."""
    places = np.arange(size, dtype=np.float32)
    found = np.triu(1 / np.maximum(places - places[:, None], 1), 1)
    found[0] = 0
    return found


def _positive(values: Array) -> Array:
    return values.clip(min=0) if isinstance(values, np.ndarray) else values.relu()
