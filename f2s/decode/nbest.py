"""N-best lists, as arrays and as Travatar or Moses files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Weights = Mapping[str, float]


@dataclass(frozen=True)
class NBestList:
    """One sentence's translations, best first."""

    words: Sequence[str]
    """The list's own vocabulary, without repeats."""
    tokens: NDArray[np.int32]
    """All hypotheses end to end, as indices into `words`."""
    offsets: NDArray[np.int64]
    """Hypothesis i is tokens[offsets[i] : offsets[i + 1]]."""
    names: tuple[str, ...]
    features: NDArray[np.float64]
    """A row for each hypothesis, and a column for each of `names`."""

    @classmethod
    def of(
        cls, hypotheses: Iterable[Sequence[str]], names: Sequence[str], features: Sequence[Sequence[float]]
    ) -> "NBestList":
        ids: dict[str, int] = {}
        tokens: list[int] = []
        offsets = [0]
        for hypothesis in hypotheses:
            tokens += (ids.setdefault(word, len(ids)) for word in hypothesis)
            offsets.append(len(tokens))
        matrix = np.array(features, np.float64).reshape(len(offsets) - 1, len(names))
        return cls(list(ids), np.array(tokens, np.int32), np.array(offsets, np.int64), tuple(names), matrix)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def hypothesis(self, index: int) -> list[str]:
        return [
            self.words[token] for token in self.tokens[self.offsets[index] : self.offsets[index + 1]].tolist()
        ]

    def scores(self, weights: Weights) -> NDArray[np.float64]:
        """A feature with no weight counts for nothing."""
        vector: NDArray[np.float64] = np.array([weights.get(name, 0.0) for name in self.names])
        return self.features @ vector
