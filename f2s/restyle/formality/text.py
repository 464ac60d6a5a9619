"""Words of text in either style."""

from collections.abc import Iterable, Sequence

from f2s.rerank.sentences import RESERVED, UNKNOWN, Vocabulary
from f2s.restyle.settings import Style
from f2s.text.tokenizer import Tokenizer

STYLES: tuple[Style, ...] = ("informal", "formal")
UNSPACED = ("ja", "zh")
MAX_WORDS = 120
"""A longer sentence is left out of training, and rewritten in pieces."""


def split(line: str, lang: str) -> list[str]:
    return Tokenizer(lang).tokenize(line) if lang in UNSPACED else line.split()


def join(words: Sequence[str], lang: str) -> str:
    return Tokenizer(lang).detokenize(words) if lang in UNSPACED else " ".join(words)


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
