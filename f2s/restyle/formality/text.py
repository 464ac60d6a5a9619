"""Words of text in either style."""

from collections.abc import Container, Iterable, Sequence

import regex

from f2s.languages import language
from f2s.neural.sentences import RESERVED, UNKNOWN, Vocabulary
from f2s.restyle.formality.content import Edit
from f2s.restyle.settings import Style
from f2s.text.punctuation import SENTENCE_ENDS
from f2s.text.scripts import CJK
from f2s.text.tokenizer import Tokenizer

STYLES: tuple[Style, ...] = ("informal", "formal")
MAX_WORDS = 120
"""A longer sentence is left out of training, and rewritten in pieces."""
_OPENERS, _CLOSERS = '(["“«¿¡', '.,!?;:)]"”»…'
_DETACHED = regex.compile(r" [.,!?](?: |$)")
_RUN = regex.compile(rf"([{CJK}]+)|[^\W{CJK}]+(?:[!-~]+[0-9A-Za-z/])?|\X")


def split(line: str, lang: str, known: Container[str] = ()) -> list[str]:
    """Stretches of the line as typed. A word loses its punctuation, unless it is `known` with that."""
    if language(lang).spaced:
        return [token for chunk in line.split() for token in ([chunk] if chunk in known else _parts(chunk))]
    tokens = []
    for match in _RUN.finditer(line):
        words = Tokenizer(lang).tokenize(match[0]) if match[1] else []
        tokens += words if "".join(words) == match[0] else [match[0]]
    return tokens


def _parts(chunk: str) -> list[str]:
    rest = chunk.lstrip(_OPENERS)
    word = rest.rstrip(_CLOSERS)
    return [*chunk[: len(chunk) - len(rest)], *filter(None, (word, rest[len(word) :]))]


class Typed:
    """A line as the model reads it, and the way back. What is not edited comes out as it was typed."""

    def __init__(self, line: str, lang: str, known: Container[str]) -> None:
        self._line, self._space = line, " " * language(lang).spaced
        self._tokens, self._spans, end = split(line, lang, known), [], 0
        for token in self._tokens:
            self._spans.append((begin := line.index(token, end), end := begin + len(token)))
        starts = [True, *(token in SENTENCE_ENDS for token in self._tokens)]
        self.names = [
            token.istitle() and len(token) > 1 and not is_first
            for token, is_first in zip(self._tokens, starts, strict=False)
        ]
        self.words = [
            token.lower() if token not in known and token.lower() in known else token
            for token in self._tokens
        ]

    def edited(self, edits: Sequence[Edit]) -> str:
        is_detached = bool(_DETACHED.search(self._line))  # As in text that is tokenised already.
        parts, done = list[str](), 0
        for begin, end, words in [*edits, Edit(len(self._tokens), len(self._tokens), ())]:
            for at in range(done, begin):
                gap = self._line[self._spans[at - 1][1] if at else 0 : self._spans[at][0]]
                parts += [
                    gap or self._space * (at == done and self._tokens[at][0] not in _CLOSERS),
                    self._tokens[at],
                ]
            for at, word in enumerate(words):
                is_capital = not at and begin < end and self._tokens[begin].istitle()
                is_close = (word[0] in _CLOSERS and not is_detached) or (
                    not at and self._follows_opening(begin)
                )
                parts += ["" if is_close else self._space, word[0].upper() + word[1:] if is_capital else word]
            done = end
        return "".join(parts).strip()

    def _follows_opening(self, at: int) -> bool:
        is_joined = 0 < at < len(self._spans) and self._spans[at - 1][1] == self._spans[at][0]
        return is_joined and self._tokens[at][0] not in _CLOSERS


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
