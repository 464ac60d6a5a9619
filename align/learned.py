"""A saved aligner: its counts, without the pairs that they came from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from f2s.errors import UserError
from f2s.files import atomic_path

_LINKED = 0.75
"""About the share of words that have a link."""


class Learned(NamedTuple):
    words: Sequence[str]
    """Of both sides."""
    seen: NDArray[np.float32]
    """How often each is in the source, and in the target."""
    links: NDArray[np.uint32]
    """A row has a source word's number and a target word's."""
    counts: NDArray[np.float32]
    """How often those were linked."""
    jumps: NDArray[np.int64]
    """As align/hmm.hpp counts them, or none."""

    @classmethod
    def of_links(cls, linked: Sequence[tuple[str, str, float]] = ()) -> Self:
        """From no more than source words, each with a target word and how often the two were linked."""
        numbers: dict[str, int] = {}
        pairs = [[numbers.setdefault(word, len(numbers)) for word in one[:2]] for one in linked]
        links = np.array(pairs, np.uint32).reshape(-1, 2)
        counts = np.array([count for _, _, count in linked], np.float32)
        seen = np.array([np.bincount(side, counts / _LINKED, len(numbers)) for side in links.T], np.float32)
        return cls(list(numbers), seen, links, counts, np.empty(0, np.int64))

    def save(self, path: Path) -> None:
        words = np.frombuffer(" ".join(self.words).encode(), np.uint8)
        with atomic_path(path) as partial:
            partial.write_bytes(save(self._asdict() | {"words": words}))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            arrays = load_file(path)
            return cls(arrays.pop("words").tobytes().decode().split(" "), **arrays)
        except (SafetensorError, KeyError, TypeError):
            raise UserError(f"{path} is not a whole aligner: f2s align --save writes one") from None
