from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

class Text:
    def add(self, lines: Sequence[str]) -> int:
        """Add lines of tokens, and return how many of them were not blank."""
    def end_corpus(self) -> None: ...

class Mixture:
    """A Kneser-Ney model of each corpus of a text. See lm/mixture.hpp."""

    def __init__(self, text: Text, order: int, memory: int, folder: bytes) -> None:
        """Counts beyond `memory` bytes go to files in the folder. It empties the text."""
    @property
    def fallback_orders(self) -> list[list[int]]: ...
    def probabilities(self, lines: Sequence[str]) -> NDArray[np.float64]: ...
    def mixed(self, weights: Sequence[float]) -> BackoffModel:
        """It empties the mixture."""

class BackoffModel:
    """See lm/backoff.hpp."""

    @staticmethod
    def read_trie(path: bytes) -> BackoffModel | None: ...
    def __len__(self) -> int:
        """The number of n-grams."""
    def prune(self, size: int) -> None: ...
    def write_trie(self, path: bytes, bits: int) -> None: ...
    def write_arpa(self, write: Callable[[bytes], object]) -> None: ...

class Scorer:
    def __init__(self, path: bytes) -> None:
        """Open an ARPA file or a KenLM binary."""
    def score(self, lines: Sequence[str]) -> list[float]:
        """The log10 probability of each line of tokens, with its end."""
    def score_phrases(self, phrases: Sequence[Sequence[str]]) -> list[float]:
        """The same with no sentence boundaries."""

def build_binary(arpa: bytes, binary: bytes) -> None:
    """Given two paths, turn an ARPA file into KenLM's probing format."""

def check_model(path: bytes) -> None:
    """Raise UserError unless KenLM can open it."""
