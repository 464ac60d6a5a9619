"""A network reads a word as the sum of a few units, so that rare words and cased forms learn together."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

BUCKETS, UNITS = 8192, 4
_HAN = "\u3400"
EDGE = ""
"""Stands for the ends of a sentence."""
RARE = " "
"""Stands for the target words that a network lacks."""


def form(word: str) -> str:
    """The word without case or width."""
    return unicodedata.normalize("NFKC", word).casefold()


def _shape(word: str) -> str:
    letter = word[:1]
    if letter.isupper():
        return " AA" if word.isupper() else " A"
    block = ord(letter or " ") >> 7 if letter < _HAN else ""
    return " 0" if letter.isdigit() else f" u{block}"


def common_forms(counts: Mapping[str, int], most: int) -> list[str]:
    pooled = Counter[str]()
    for word, count in counts.items():
        pooled[form(word)] += count
    return [word for word, count in pooled.most_common(most) if count > 1]


def units(words: Sequence[str], forms: Mapping[str, int]) -> NDArray[np.int64]:
    """A word's shape, beginning and end are hashed into BUCKETS rows. Those of `forms` follow."""
    rows = []
    for word in words:
        plain, size = form(word), 1 if word >= _HAN else 3
        parts = _shape(word), "<" + plain[: size + size // 3], plain[-size:] + ">"
        hashes = [crc32(part.encode(errors="replace")) % BUCKETS for part in parts]
        rows.append([*hashes, BUCKETS + forms.get(plain, len(forms))])
    return np.array(rows, np.int64)
