"""Finding the quantities among tokens, and making each one token."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from f2s.languages import language
from f2s.meaning.forms import Around, Reading
from f2s.meaning.word import Kind, Quantity, Spellings, Word, digits
from f2s.text.punctuation import MARKED, unmarked

_LONGEST, _CONTEXT = 200, 16
"""Characters."""


def join_quantities(words: Sequence[Word], lang: str, is_known: Callable[[str], bool] = bool) -> list[Word]:
    """A quantity of several tokens becomes one, in its usual spelling. Doing this again changes nothing.

    A token that also holds a counter is split, unless it is small and known, as 两个 is.
    """
    result, done = list[Word](), 0
    for begin, end, new in find_quantities(words, lang):
        small = next((word.quantity for word in new if word.quantity and word.quantity.soft), None)
        is_whole = small and end == begin + 1 and is_known(words[begin].text)
        result += [*words[done:begin], *([replace(words[begin], quantity=small)] if is_whole else new)]
        done = end
    return [*result, *words[done:]]


def find_quantities(words: Sequence[Word], lang: str) -> Iterator[tuple[int, int, list[Word]]]:
    """Each span of words that has a quantity, with the words that would take its place."""
    if starts := language(lang).numerals.starts([word.text for word in words]):
        line, end = _Line(words, lang), 0
        for begin in starts:
            if begin >= end and (found := line.read(begin)):
                new, end = found
                yield begin, end, new


@lru_cache(maxsize=1 << 12)
def spellings(quantity: Quantity, lang: str) -> Spellings:
    if quantity.kind is Kind.LITERAL:
        further = language(lang).numerals.of_literal(quantity.typed)
        return Spellings(
            [quantity.typed, *further], [quantity.typed.replace("-", link) for link in "–－～:対比"]
        )
    if symbol := quantity.currency:
        offered, accepted = spellings(replace(quantity, currency=""), lang)
        named = [one + name for one in offered for name in language(lang).numerals.currency_words(symbol)]
        return Spellings([*named, *(symbol + one for one in offered[:1])], [symbol + one for one in accepted])
    return language(lang).numerals.spellings(quantity)


def numeral_of(token: str, lang: str) -> str:
    """A token in lower case, and without any counter."""
    match = language(lang).numerals.numeral.fullmatch(token)
    return (match["firm"] or match["loose"] if match else token).lower()


def numerals_in(vocabulary: str, lang: str) -> Iterator[tuple[str, str, bool]]:
    """Of words that are a line each: those that may be part of a quantity, each with its numeral alone, and
    whether it is as often an ordinary word.
    """
    for match in language(lang).numerals.numeral.finditer(vocabulary):
        yield match[0], (match["firm"] or match["loose"]).lower(), not match["firm"]


class _Line:
    """Tokens as running text, so that the forms do not depend on a segmenter's choices."""

    def __init__(self, words: Sequence[Word], lang: str) -> None:
        self._words, self._lang = words, lang
        self._numerals = language(lang).numerals
        self._starts, self._ends, parts = list[int](), list[int](), list[str]()
        size, is_open = 0, False
        for word in words:
            text, left, right = _spacing(word.text if word.given is None else "\0", lang)
            if is_open and left:
                parts.append(" ")
                size += 1
            parts.append(text)
            self._starts.append(size)
            self._ends.append(size := size + len(text))
            is_open = right
        self._text = "".join(parts)

    def read(self, at: int) -> tuple[list[Word], int] | None:
        """The words that take the place of a quantity which starts at this token, and the next token."""
        text, start = self._text, self._starts[at]
        before = text[max(start - _CONTEXT, 0) : start]
        for form in self._numerals.forms:
            stop = start + _LONGEST
            while match := form.pattern.match(text, start, stop):
                end = match.end()
                last = bisect_left(self._ends, end)
                rest = text[end : self._ends[last]]
                fits = not rest or (
                    end > self._starts[last]
                    and self._numerals.may_split(match[0], self._words[last].text, rest)
                )
                if fits and (reading := form.read(match, Around(before, text[end : end + _CONTEXT]))):
                    return self._as_words(reading, match[0], at, last) + [Word(rest)] * bool(rest), last + 1
                if last == at:
                    break
                stop = self._ends[last - 1]
        return None

    def _as_words(self, reading: Reading, text: str, first: int, last: int) -> list[Word]:
        """A single token, or a short numeral in one, keeps the text that the rules know."""
        words = [
            Word(one) if isinstance(one, str) else Word(self._spell(one), quantity=one) for one in reading
        ]
        if reading[0] == unmarked(self._words[first].text):
            words[0] = self._words[first]
        elif reading[0] == "-":
            words[0] = Word("@-@")
        quantity = words[-1].quantity
        if quantity and first == last and len(words) == 1 and text == unmarked(self._words[first].text):
            return [replace(self._words[first], quantity=quantity)]
        if quantity and quantity.soft:
            words[-1] = Word(text.lstrip("第-−－–‐").replace(" ", "\xa0"), quantity=quantity)
        return words

    def _spell(self, quantity: Quantity) -> str:
        if quantity.local:
            return quantity.local.replace(" ", "\xa0")
        if quantity.currency:
            return quantity.currency + self._spell(replace(quantity, currency=""))
        is_whole = len(quantity.values) == 1 and quantity.kind in (Kind.NUMBER, Kind.LABEL)
        if is_whole or (self._numerals.counts_as_ordinal and quantity.kind is Kind.ORDINAL):
            return quantity.typed or digits(quantity.values[0])
        is_range = quantity.kind is Kind.NUMBER
        return spellings(quantity, self._lang).offered[-is_range].replace(" ", "\xa0")


@lru_cache(maxsize=1 << 16)
def _spacing(token: str, lang: str) -> tuple[str, bool, bool]:
    """A token's text, and whether it may have a space on its left and on its right."""
    text, left, right = MARKED.get(token, (unmarked(token), False, False))
    if language(lang).spaced:
        return text, not left, not right
    return text, not left and text[0].isascii() and text != "%", not right and text[-1].isascii()
