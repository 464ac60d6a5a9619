"""Pairs of raw text in a few arrays, with an index of their sources. A stored one is memory-mapped."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from f2s.errors import UserError
from f2s.markup.inline import without_tags
from f2s.memory.blocks import compress, stretch
from f2s.text.lines import batched
from f2s.text.pairs import Pair

NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")

EXACT_FILES = "text.npy", "blocks.npy", "ends.npy", "keys.npy", "places.npy"
NEAR_FILES = "near-keys.npy", "near-places.npy"
"""Without these, a store finds no near matches."""

_MULTIPLIERS = np.random.RandomState(0).randint(0, 2**31, 20).astype(np.uint32) * 2 + 1
_BUCKET, _CANDIDATES = 100, 12


def key_of(source: str) -> str:
    """What sentences share that differ only in numbers, tags, spacing and the width of characters."""
    return " ".join(NUMBER.sub("0", unicodedata.normalize("NFKC", without_tags(source))).split())


@dataclass(frozen=True)
class Store:
    text: NDArray[np.uint8]
    ends: NDArray[np.int64]
    """Where each source and each target ends, after a 0."""
    keys: Sequence[NDArray[np.uint32]]
    """Sorted rows of hashes: first of whole keys, and then their MinHash values (Broder 1997)."""
    places: Sequence[NDArray[np.uint32]]
    """The pair that each hash is from. Of equal hashes, the latest is last."""
    blocks: NDArray[np.int64] | None = None
    """If the text is compressed, as it is in files from format 3 on."""

    @classmethod
    def of(cls, pairs: Iterable[Pair]) -> Self:
        text, sizes, hashes = bytearray(), [0], [np.empty((len(_MULTIPLIERS) + 1, 0), np.uint32)]
        for batch in batched((pair for pair in pairs if pair[0].strip() and pair[1].strip()), 2000):
            encoded = [side.encode(errors="replace") for side in chain.from_iterable(batch)]
            text += b"".join(encoded)
            sizes += map(len, encoded)
            hashes.append(_hashes([key_of(source) for source, _ in batch]))
        keys = np.hstack(hashes)
        places = np.empty_like(keys)
        for row, order in zip(keys, places, strict=True):
            order[:] = row.argsort(kind="stable")
            row[:] = row[order]
        return cls(np.frombuffer(text, np.uint8), np.cumsum(sizes), list(keys), list(places))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        arrays = (
            *compress(self.text),
            self.ends.astype(np.min_scalar_type(len(self.text))),
            self.keys[:1],
            self.places[:1],
            self.keys[1:],
            self.places[1:],
        )
        for name, array in zip(EXACT_FILES + NEAR_FILES, arrays, strict=True):
            np.save(folder / name, np.asarray(array))

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            paths = filter(Path.exists, map(folder.joinpath, EXACT_FILES + NEAR_FILES))
            found = {path.stem: np.asarray(np.load(path, "r")) for path in paths}
            keys, places = ([*found[name], *found.get(f"near-{name}", ())] for name in ("keys", "places"))
            return cls(found["text"], found["ends"], keys, places, found.get("blocks"))
        except (OSError, ValueError, EOFError, KeyError):
            raise UserError(f"{folder} is truncated or damaged: copy the model again") from None

    def __len__(self) -> int:
        return len(self.ends) // 2

    def __iter__(self) -> Iterator[Pair]:
        return map(self._pair, range(len(self)))

    def alike(self, source: str) -> list[Pair]:
        """Those with the same key, the latest first."""
        key = key_of(source)
        found = map(self._pair, self._bucket(0, np.uint32(_crc(key)), 100 * _BUCKET))
        return [pair for pair in found if key_of(pair[0]) == key]

    def near(self, source: str) -> list[Pair]:
        """A few that share many of its n-grams of characters."""
        hashes = _hashes([key_of(source)])[: len(self.keys), 0]
        votes = Counter(
            chain.from_iterable(self._bucket(row, one, _BUCKET) for row, one in enumerate(hashes))
        )
        return [self._pair(place) for place, count in votes.most_common(_CANDIDATES) if count > 1]

    def _bucket(self, row: int, key: np.uint32, most: int) -> list[int]:
        begin, end = self.keys[row].searchsorted(key), self.keys[row].searchsorted(key, "right")
        return list(self.places[row][max(begin, end - most) : end].tolist()[::-1])

    def _pair(self, place: int) -> Pair:
        begin, middle, end = self.ends[2 * place : 2 * place + 3].tolist()
        text = (
            self.text[begin:end].tobytes()
            if self.blocks is None
            else stretch(self.text, self.blocks, begin, end)
        )
        return text[: middle - begin].decode(errors="replace"), text[middle - begin :].decode(
            errors="replace"
        )


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _hashes(keys: list[str]) -> NDArray[np.uint32]:
    """A column for each key. An n-gram is 8 bytes: about an English word, or three kanji."""
    encoded = [key.lower().encode(errors="replace").ljust(8) for key in keys]
    sizes = np.fromiter(map(len, encoded), np.int64)
    text = b"".join(encoded) + bytes(7)
    ngrams = np.ndarray(len(text) - 7, "<u8", text, strides=(1,)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = ((ngrams ^ ngrams >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) >> np.uint64(32)).astype(
        np.uint32
    )
    ends = np.cumsum(sizes)
    bounds = np.column_stack([ends - sizes, ends - 7]).ravel()
    least = [np.minimum.reduceat(mixed * multiplier, bounds)[::2] for multiplier in _MULTIPLIERS]
    return np.array([list(map(_crc, keys)), *least], np.uint32)
