from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

def space_13a(line: str) -> str: ...
def numbered(lines: Sequence[str]) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]: ...
