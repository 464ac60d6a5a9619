"""An unknown word as a sequence of known ones."""

import math
from collections.abc import Mapping

import regex

_LONGEST_WORD, _LONGEST_PART = 100, 20
_SOUND_ONLY = regex.compile(r"[\p{Hiragana}ー]+|[\p{Katakana}ー]{1,2}|[ァィゥェォッャュョンー].*")
"""Parts that match a known word by chance, since kana spell sounds."""


def split_word(word: str, counts: Mapping[str, int], total: int) -> list[str] | None:
    """The parts with the greatest product of unigram probabilities, if known words cover the word."""
    if len(word) > _LONGEST_WORD:
        return None
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for end in range(1, len(word) + 1):
        paths = [
            (best[begin][0] + math.log(counts[part] / total), [*best[begin][1], part])
            for begin in range(max(0, end - _LONGEST_PART), end)
            if begin in best and counts.get(part := word[begin:end]) and not _SOUND_ONLY.fullmatch(part)
        ]
        if paths:
            best[end] = max(paths)
    return best[len(word)][1] if len(word) in best else None
