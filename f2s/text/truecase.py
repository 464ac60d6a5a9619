"""Sentences without their initial capitals, and with them again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import regex

from f2s.errors import UserError
from f2s.text.lines import batched, read_lines, write_lines
from f2s.text.punctuation import CLOSERS, LEADING, MARKED_BREAKS, QUOTES, SENTENCE_ENDS
from f2s.text.scripts import Script
from f2s.text.verbatim import is_verbatim_in

_GREEK = regex.compile(r"[\p{Greek}µ]")
_HEADER = "# f2s truecaser 1: {} words that are usually in lower case"


class Truecaser:
    """Takes the capital off a sentence's first word, if that word usually has none inside a sentence."""

    def __init__(self, lower_words: Iterable[str]) -> None:
        self.lower_words = frozenset(lower_words)

    @classmethod
    def train(cls, sentences: Iterable[Sequence[str]], eager: bool = False) -> Self:
        """If `eager`, a word that only ever starts a sentence is not taken for a name."""
        counts: Counter[str] = Counter()
        for batch in batched(sentences, 2000):
            counts.update(chain.from_iterable(batch))
            counts.subtract(tokens[at] for tokens in batch for at in _sentence_starts(tokens))
        words = {word[0].lower() + word[1:] for word in counts} if eager else +counts
        return cls(
            word
            for word in words
            if (capital := _capitalised(word)) != word and counts[word] >= counts[capital]
        )

    def save(self, path: Path) -> None:
        write_lines(path, [_HEADER.format(len(self.lower_words)), *sorted(self.lower_words)])

    @classmethod
    def load(cls, path: Path) -> Self:
        header, *words = list(read_lines(path)) or [""]
        if not header.startswith(_HEADER.partition("{")[0]):
            raise UserError(
                f"{path}, line 1: expected {_HEADER.format('N')!r}, as f2s train-truecaser writes"
            )
        if header != _HEADER.format(len(words)):
            raise UserError(
                f"{path} is truncated or altered: its first line does not count {len(words)} words"
            )
        return cls(words)

    def truecase(self, tokens: Sequence[str]) -> list[str]:
        result = list(tokens)
        for at in _sentence_starts(tokens):
            lower = tokens[at][0].lower() + tokens[at][1:]
            if lower in self.lower_words and _capitalised(lower) == tokens[at]:
                result[at] = lower
        return result


def recase(tokens: Sequence[str], capitals: Mapping[str, str] = {}) -> list[str]:
    """Give each sentence's first word a capital, unless it is verbatim. `capitals` overrule Unicode's."""
    result = list(tokens)
    for at in _sentence_starts(tokens):
        word = tokens[at]
        # Among Latin words, a Greek letter is a symbol.
        if not _GREEK.match(word) or 2 * sum(bool(_GREEK.match(token)) for token in tokens[at : at + 8]) > 3:
            result[at] = _capitalised(word, capitals)
    return result


def _capitalised(word: str, capitals: Mapping[str, str] = {}) -> str:
    if not word[0].islower() or is_verbatim_in(word, Script.LATIN):
        return word
    return capitals.get(word[0], word[0].title()) + word[1:]


def _sentence_starts(tokens: Sequence[str]) -> Iterator[int]:
    """The position of each sentence's first word. In `"Why?" he said`, the sentence goes on."""
    end, is_one = ".", SENTENCE_ENDS.isdisjoint(tokens[:-1])
    for at, token in enumerate(tokens):
        if is_one and not end:
            return
        if token in SENTENCE_ENDS:
            end = token
        elif token in MARKED_BREAKS:
            continue
        elif end and token not in LEADING and not (end in ".。" and (token in CLOSERS or token in QUOTES)):
            end = ""
            yield at
