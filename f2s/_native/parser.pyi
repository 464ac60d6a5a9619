from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from f2s._native.forest import Forest

MAX_SUBSTATES: int
MAX_SYMBOLS: int

class Level:
    def __init__(self, rules: int, rows: ArrayLike, weights: ArrayLike, lexicon: ArrayLike) -> None: ...

class Parser:
    def __init__(
        self,
        labels: Sequence[str],
        rules: ArrayLike,
        first_entry: ArrayLike,
        entry_tags: ArrayLike,
        levels: Sequence[Level],
        judges: int,
    ) -> None: ...
    def parse(
        self,
        sentences: Sequence[tuple[Sequence[str], Sequence[bytes], Sequence[tuple[int, int]]]],
        first_threshold: float,
        threshold: float,
        edges_per_word: float,
        is_hidden: Sequence[bool],
    ) -> list[Forest]:
        """Each sentence is its words, their mixtures, and its brackets.

        A mixture is keys of the lexicon with weights, packed as ints and floats.
        """

def join(pieces: Sequence[Forest]) -> Forest:
    """The forests of a sentence's pieces, side by side under a new root."""

class TrainingTrees:
    def __init__(
        self, rules: ArrayLike, entry_tags: ArrayLike, steps: ArrayLike, ends: ArrayLike
    ) -> None: ...
    def count(self, level: Level) -> tuple[float, NDArray[np.float32], NDArray[np.float32]]:
        """The log likelihood, and expected counts for rows and entries, padded with columns of zeros."""
    def merge_losses(self, level: Level, shares: ArrayLike) -> NDArray[np.float64]: ...
