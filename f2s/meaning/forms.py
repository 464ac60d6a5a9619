"""What the readers of quantities share: forms that are patterns over a line, and numbers in digits."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from f2s.meaning.word import Kind, Quantity, Spellings, digits

DIGITS = r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3}){1,5}|0|[1-9][0-9]{0,17})(?:\.[0-9]{1,9})?(?![0-9])"
"""These limits keep arithmetic exact. A longer number is copied."""
DIGIT_TOKEN = r"[-+]?[0-9]+(?:[-.,:/][0-9]+)*"

Reading = list[Quantity | str]
"""What takes the place of some text: quantities, and plain words."""


class Around(NamedTuple):
    """A little of the text on each side of a match."""

    before: str
    after: str


Action = Callable[[re.Match[str], Around], Reading | None]
"""None declines the match, and a shorter one is tried."""


@dataclass(frozen=True)
class Form:
    text: str
    read: Action
    flags: int = 0

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiling them all would take much of the time to a first line."""
        return re.compile(self.text, self.flags)


def value_of(digits: str) -> Decimal:
    return Decimal(digits.replace(",", ""))


def date(year: int | Decimal, month: int | Decimal, day: int | Decimal, soft: bool = False) -> Reading | None:
    if not 1 <= month <= 12 or day > 31 or year % 1 or month % 1 or day % 1:
        return None
    return [Quantity(Kind.DATE, (Decimal(year), Decimal(month), Decimal(day)), soft=soft)]


def with_scale(low: Decimal, high: Decimal, scales: Iterable[Decimal]) -> Decimal:
    """The start of a range whose end has scale words.

    2～3万 starts at 20,000. But 5000～3万 starts at 5,000, and 1～100万 at 1.
    """
    return next((low * scale for scale in scales if low * scale < high <= 10 * low * scale), low)


def _literal(match: re.Match[str], _: Around) -> Reading:
    return [Quantity(Kind.LITERAL, typed=re.sub("[^-+0-9.,:/]", "-", match[0]))]


PAIR: tuple[str, Action] = r"[0-9][0-9.,:/]*[-‐‑–−－][0-9][0-9.,:/]*", _literal
"""A score or a range, which must not be turned round."""
LITERAL: tuple[str, Action] = r"\+?[0-9]+(?:[-.,:/][0-9]+)*", _literal


class Numerals:
    """A language's way with quantities. By default it copies digits, and writes values in digits alone."""

    forms: Sequence[Form] = Form(*PAIR), Form(*LITERAL)
    """The first that reads something at a token wins."""
    numeral = re.compile(f"^(?:(?P<loose>1|%)|(?P<firm>{DIGIT_TOKEN}))$", re.MULTILINE)
    """Matches a line that is one token of a quantity. Its numeral is in the group `firm` or `loose`."""
    scale_words: tuple[str, ...] = ()
    counts_as_ordinal = False
    """Whether an ordinal is a plain number, beside another word."""

    def starts(self, tokens: list[str]) -> list[int]:
        """The places at which to try the forms."""
        return [at for at, token in enumerate(tokens) if token.lstrip("-+")[:1].isdigit()]

    def may_split(self, read: str, token: str, rest: str) -> bool:
        """Whether the text that was read may end inside a token, before `rest`."""
        return False

    def spellings(self, quantity: Quantity) -> Spellings:
        """Of any kind but LITERAL, and with no currency. With none, the quantity is left to the rules."""
        if typed := quantity.local or quantity.typed:
            return Spellings([typed + "%" * (quantity.kind is Kind.PERCENT)], [])
        numbers = [digits(value, commas=False) for value in quantity.values]
        if quantity.kind is Kind.DATE:
            numbers = [number.zfill(2) for number in numbers if number != "0"]
        text = ("/" if quantity.kind is Kind.FRACTION else "-").join(numbers)
        is_plain = quantity.kind not in (Kind.SEVERAL, Kind.MONTHS, Kind.DISCOUNT) and not quantity.soft
        return Spellings([text + "%" * (quantity.kind is Kind.PERCENT)] if is_plain else [], [])

    def of_literal(self, typed: str) -> list[str]:
        """Further spellings to offer."""
        return []

    def currency_words(self, symbol: str) -> list[str]:
        """What may follow a number in place of a symbol before it."""
        return []

    def also_given(self, tokens: Sequence[str]) -> list[Decimal]:
        """The numbers in a translation that reading it passes over."""
        return []
