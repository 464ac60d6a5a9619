"""Taking back the edits that would change what a sentence says."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex
from rapidfuzz.distance import Indel

from f2s._native.ngrams import Scorer
from f2s.languages import language
from f2s.meaning.negation import negations

_COMMON, _SKEW = -3.3, 0.05
"""In log10: a word that marks a style is this likely in it, and this much likelier than in the other."""
_ALIKE = 0.5
"""The least share of their letters that two spellings of a word have in common."""
_NUMBER = regex.compile(r"(?<!\p{Latin})\d+(?:[.,:]\d+)*")
_NO_CONTENT = regex.compile(r"[\p{P}\p{Z}]+|[\p{Hiragana}ー]{1,4}")
"""Marks, and the particles and endings of Japanese."""


class Edit(NamedTuple):
    begin: int
    end: int
    words: Sequence[str]
    """They take the place of the input's from `begin` up to `end`."""


def applied(edits: Sequence[Edit], given: Sequence[str]) -> list[str]:
    words = list(given)
    for begin, end, new in reversed(edits):
        words[begin:end] = new
    return words


class _Word(NamedTuple):
    text: str
    stem: str

    def is_like(self, other: "_Word") -> bool:
        """Whether the two may be forms or spellings of one word."""
        return self.stem == other.stem or Indel.normalized_similarity(self.text, other.text) >= _ALIKE


class Content:
    def __init__(self, lang: str, source: Scorer, target: Scorer) -> None:
        """From a language model of the style that is rewritten, and one of the style that is wanted."""
        self._language, self._styles = language(lang), (source, target)

    def edits(self, given: Sequence[str], written: Sequence[str], names: Sequence[bool]) -> list[Edit]:
        """Those of a rewriting that keep the `names`, the numbers, the negations and the words of content."""
        ours, theirs = (list(map(_Word, words, self._language.stems(words))) for words in (given, written))
        kept: list[Edit] = []
        for kind, begin, end, first, last in SequenceMatcher(None, given, written, False).get_opcodes():
            old, new, edit = slice(begin, end), slice(first, last), Edit(begin, end, written[first:last])
            if (
                kind != "equal"
                and not any(names[old])
                and _numbers(given[old]) == _numbers(edit.words)
                and self._explains(ours[old], theirs[new], 0)
                and self._explains(theirs[new], ours[old], 1)
                and all(self._negates_alike(given, applied(one, given)) for one in ([edit], [*kept, edit]))
            ):
                kept.append(edit)
        return kept

    def _explains(self, words: Sequence[_Word], others: Sequence[_Word], style: int) -> bool:
        """Whether each is like another, or marks its style. Only a common word may come or go."""
        is_swap = not all(_NO_CONTENT.fullmatch(other.text) for other in others)
        for word in words:
            own, other = (self._styles[at].score_phrases([[word.text]])[0] for at in (style, 1 - style))
            is_stylistic = own - other > _SKEW and (is_swap or own > _COMMON)
            is_negation = is_swap and negations([word.text], self._language.negation)
            if not (
                is_stylistic
                or is_negation
                or _NO_CONTENT.fullmatch(word.text)
                or any(map(word.is_like, others))
            ):
                return False
        return True

    def _negates_alike(self, first: Sequence[str], second: Sequence[str]) -> bool:
        """One in an idiom may come or go."""
        ours, theirs = (negations(words, self._language.negation) for words in (first, second))
        return sum(ours.values()) <= len(theirs) and sum(theirs.values()) <= len(ours)


def _numbers(words: Sequence[str]) -> list[str]:
    return _NUMBER.findall(" ".join(words))
