from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from f2s._native.forest import Forest

_Grid = NDArray[np.float32]

SEARCH_FEATURES: int

class Words:
    def add(self, token: str, form: str, shape: str, sound: str, consonants: str, count: int) -> None: ...

class Sentence:
    def __init__(self, words: Words, line: str, tree: Forest) -> None: ...

class Pair:
    def __init__(self, source: Sentence, target: Sentence, of_source: _Grid, of_target: _Grid) -> None: ...

class TrainingSample:
    def __init__(self, pair: Pair, belief: _Grid, widely: bool, gold: set[tuple[int, int]]) -> None: ...

class Network:
    def __init__(self, keys: Sequence[int], weights: Sequence[float]) -> None: ...
    @staticmethod
    def train(
        samples: Sequence[TrainingSample], epochs: int, rate: float, dropout: float, min_pairs: int, seed: int
    ) -> Network: ...
    @property
    def keys(self) -> NDArray[np.uint64]: ...
    @property
    def weights(self) -> NDArray[np.float32]: ...

def predict(
    networks: Sequence[Network], pairs: Sequence[Pair], beliefs: Sequence[_Grid], widely: bool
) -> list[_Grid]:
    """The networks' mean probability for each candidate link, and 0 for the other links."""

def search(
    pairs: Sequence[Pair],
    scores: Sequence[_Grid],
    side: int,
    weights: Sequence[float],
    beam: int,
) -> list[tuple[list[tuple[int, int]], list[float]]]:
    """Each pair's best links, and their features."""
