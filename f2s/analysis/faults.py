"""Lines that are plainly wrong, whatever they score."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache

from rapidfuzz.fuzz import ratio

from f2s.meaning.keeper import has_unread_spelling
from f2s.meaning.quantities import join_quantities
from f2s.meaning.word import Word, plain
from f2s.text.tokenizer import Tokenizer

FAULTS = {
    "empty": "Empty",
    "copied": "Copied from the source",
    "short": "Under half the reference's length",
    "long": "Over twice the reference's length",
    "numbers": "With a changed number",
}
_DIGITS = re.compile(r"\d+")
_ALIKE, _SLACK = 90, 10
"""The percentage of characters that a copy shares, and the characters by which any length may be off."""


def faults_of(source: str, references: Sequence[str], output: str, lang: str) -> Iterator[str]:
    given, ours, *theirs = ("".join(text.casefold().split()) for text in (source, output, *references))
    shortest, longest = min(map(len, theirs)), max(map(len, theirs))
    if not ours:
        yield from ["empty"] * bool(shortest)
        return
    if ratio(ours, given) >= _ALIKE and all(ratio(one, given) < _ALIKE for one in theirs):
        yield "copied"
    if len(ours) < min(shortest / 2, shortest - _SLACK):
        yield "short"
    if len(ours) > max(2 * longest, longest + _SLACK):
        yield "long"
    if _changes_a_number(source, references, output, lang):
        yield "numbers"


def _changes_a_number(source: str, references: Sequence[str], output: str, lang: str) -> bool:
    """It lacks digits that source and references agree on, or has some that none of them has.

    Then the values decide, since "3" may be "three", and "1,500,000" may be "1.5 million".
    """
    given, ours, theirs = _digits(source), _digits(output), list(map(_digits, references))
    lost = set.intersection(*theirs, *[given] * bool(source)) - ours
    added = ours.difference(given, *theirs)
    return any(
        _digits(word.text) & doubtful and not any(_has(other, word, lang) for other in others)
        for text, doubtful, others in ((references[0], lost, [output]), (output, added, references))
        if doubtful
        for word in _read(text, lang)[1]
    )


def _digits(text: str) -> set[str]:
    return {run.lstrip("0") for run in _DIGITS.findall(unicodedata.normalize("NFKC", text))} - {""}


def _has(text: str, number: Word, lang: str) -> bool:
    tokens, words = _read(text, lang)
    if _values(number) <= set().union(*map(_values, words)):
        return True
    return bool(number.quantity and has_unread_spelling(tokens, number.quantity, lang))


def _values(word: Word) -> set[object]:
    return set(word.quantity.parts if word.quantity else map(Decimal, _digits(word.text)))


@lru_cache(1 << 10)
def _read(text: str, lang: str) -> tuple[list[str], list[Word]]:
    """Its tokens, and its words with their quantities. With no language, there are only digits."""
    tokens = Tokenizer(lang).tokenize(text) if lang else text.split()
    words = list(map(plain, tokens))
    return tokens, join_quantities(words, lang) if lang else words
