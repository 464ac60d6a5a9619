"""The two ways in which the aligner sees a word: whole, and in pieces that rare words share with others."""

from collections.abc import Iterable

import regex

MAX_PIECES = 3

_KATAKANA = r"[\p{Katakana}ー]"
_LETTER = r"[^\W\d\p{Han}\p{Hiragana}\p{Katakana}]"
_PIECE = regex.compile(rf"(\p{{Han}}|\d+)|({_KATAKANA}{{1,3}}){_KATAKANA}*|({_LETTER}{{1,4}}){_LETTER}*")


def pieces(form: str) -> list[str]:
    """Chinese characters, numbers, and the start of each run of letters. Failing those, the word's start."""
    return ["".join(groups) for groups in _PIECE.findall(form)[:MAX_PIECES]] or [form[:2]]


def numbered(words: Iterable[Iterable[str]]) -> list[list[int]]:
    numbers: dict[str, int] = {}
    return [[numbers.setdefault(unit, len(numbers)) for unit in units] for units in words]
