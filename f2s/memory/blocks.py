"""Bytes that are compressed in small blocks, so that any stretch of them can be read at once."""

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from f2s.errors import UserError

_SIZE = 1 << 15


def compress(text: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """The blocks end to end, and where each ends, after a 0."""
    blocks = [zlib_ng.compress(text[at : at + _SIZE].data) for at in range(0, len(text), _SIZE)]
    return np.frombuffer(b"".join(blocks), np.uint8), np.cumsum([0, *map(len, blocks)])


def stretch(blocks: NDArray[np.uint8], ends: NDArray[np.int64], begin: int, end: int) -> bytes:
    first, last = begin // _SIZE, min(-(-end // _SIZE), len(ends) - 1)
    try:
        text = b"".join(
            zlib_ng.decompressobj().decompress(blocks[ends[at] : ends[at + 1]].data, _SIZE)
            for at in range(first, last)
        )
    except zlib_ng.error:  # type: ignore[misc]
        raise UserError("the model's memory is damaged: copy it again") from None
    return text[begin - first * _SIZE : end - first * _SIZE]
