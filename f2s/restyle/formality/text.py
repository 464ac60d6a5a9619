"""Words of text in either style."""

from collections.abc import Iterable, Sequence

import regex

from f2s.languages import language
from f2s.neural.sentences import RESERVED, UNKNOWN, Vocabulary
from f2s.restyle.settings import Style
from f2s.text.scripts import CJK
from f2s.text.tokenizer import Tokenizer

STYLES: tuple[Style, ...] = ("informal", "formal")
MAX_WORDS = 120
"""A longer sentence is left out of training, and rewritten in pieces."""
_RUN = regex.compile(rf"([{CJK}]+)|[^\W{CJK}]+(?:[!-~]+[0-9A-Za-z/])?|\X")


def split(line: str, lang: str) -> list[str]:
    """In Japanese and Chinese nothing is lost or changed, so what is copied comes out as typed."""
    if language(lang).spaced:
        return line.split()
    tokens = []
    for match in _RUN.finditer(line):
        words = Tokenizer(lang).tokenize(match[0]) if match[1] else []
        tokens += words if "".join(words) == match[0] else [match[0]]
    return tokens


def join(words: Sequence[str], lang: str) -> str:
    return (" " if language(lang).spaced else "").join(words)


class Numbering:
    """The vocabulary's numbers, and one beyond them for each other word, so that it can be copied."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._others: dict[str, int] = {}

    def numbers(self, words: Sequence[str]) -> list[int]:
        return [
            self._others.setdefault(word, len(self._vocabulary) + len(self._others))
            if number == UNKNOWN
            else number
            for word, number in zip(words, self._vocabulary.numbers(words).tolist(), strict=True)
        ]

    def words(self, rows: Iterable[Sequence[int]]) -> list[list[str]]:
        spellings = [*self._vocabulary.words, *self._others]
        return [[spellings[number - RESERVED] for number in row] for row in rows]
