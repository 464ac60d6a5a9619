from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

class Corpus:
    def add(self, source: Sequence[str], target: Sequence[str], max_length: int) -> None: ...
    @property
    def skipped(self) -> int: ...
    def words(self) -> list[str]: ...

class Model:
    def __init__(
        self, corpus: Corpus, forms: Sequence[Sequence[int]], pieces: Sequence[Sequence[int]], threads: int
    ) -> None:
        """For each of the corpus's words, the number of its one form, and those of its pieces."""
    def train(self, hmm: bool) -> None: ...
    def links(self, begin: int, end: int, method: str, threshold: float) -> list[list[tuple[int, int]]]: ...
    def posteriors(self, begin: int, end: int) -> list[tuple[NDArray[np.float32], NDArray[np.float32]]]:
        """For each pair, source words by their choices, and target words by theirs."""
