from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

class LineSearch:
    def __init__(
        self, features: Sequence[NDArray[np.float64]], statistics: Sequence[NDArray[np.float64]]
    ) -> None:
        """For each sentence, features by hypotheses, and hypotheses by statistics."""
    def search(
        self, origins: NDArray[np.float64], directions: NDArray[np.float64], threads: int
    ) -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
        """For each row, the steps at which a best hypothesis changes, and the totals in each interval."""
