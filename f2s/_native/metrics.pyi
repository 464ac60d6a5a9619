"""A row of statistics for each hypothesis of an NBestList, whose fields are the first three arguments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def bleu(
    words: Sequence[str],
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    references: Sequence[Sequence[str]],
) -> NDArray[np.float64]: ...
def ribes(
    words: Sequence[str],
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    references: Sequence[Sequence[str]],
) -> NDArray[np.float64]: ...
def ter(
    words: Sequence[str],
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    references: Sequence[Sequence[str]],
) -> NDArray[np.float64]: ...
def chrf(
    words: Sequence[str], tokens: NDArray[np.int32], offsets: NDArray[np.int64], references: Sequence[str]
) -> NDArray[np.float64]:
    """A space ends each word that a string holds."""

def chrf_with_words(
    words: Sequence[str], tokens: NDArray[np.int32], offsets: NDArray[np.int64], references: Sequence[str]
) -> NDArray[np.float64]: ...
