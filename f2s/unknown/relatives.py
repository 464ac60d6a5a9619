"""For an unknown word, a known one that is probably another form of it."""

import unicodedata
from bisect import bisect_left
from collections.abc import Mapping
from os.path import commonpath

_SHORTEST_STEM, _LONGEST_ENDING = 4, 5


class Relatives:
    def __init__(self, counts: Mapping[str, int]) -> None:
        """Words with a count of 0 have no rule."""
        self._words = sorted(
            (_folded(word), -count, word) for word, count in counts.items() if count and word[0].isalpha()
        )

    def of(self, word: str) -> str | None:
        """The one that shares the longest beginning, and then has the shortest ending. A name has none."""
        key = _folded(word)
        at = bisect_left(self._words, (key,))
        shared = max(
            (len(commonpath([key, near])) for near, _, _ in self._words[max(at - 1, 0) : at + 1]), default=0
        )
        least = (
            len(key) if word[0].isupper() else max(min(_SHORTEST_STEM, len(key)), len(key) - _LONGEST_ENDING)
        )
        if shared < least:
            return None
        family = self._words[
            bisect_left(self._words, (key[:shared],)) : bisect_left(
                self._words, (key[:shared] + "\U0010ffff",)
            )
        ]
        near, _, found = min(family, key=lambda entry: (len(entry[0]), entry[1]))
        is_short = word[0].isupper() or shared < _SHORTEST_STEM
        return found if len(near) - shared <= (0 if is_short else _LONGEST_ENDING) else None


def _folded(word: str) -> str:
    """Without case or accents."""
    return "".join(
        char for char in unicodedata.normalize("NFD", word.lower()) if not "\u0300" <= char <= "\u036f"
    )
