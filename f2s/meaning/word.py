"""A source token, and the quantity that it may stand for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple


class Kind(Enum):
    NUMBER = auto()
    LABEL = auto()
    """A number that English may make an ordinal, as in 3代."""
    ORDINAL = auto()
    DECADE = auto()
    PERCENT = auto()
    DISCOUNT = auto()
    """The percentage that is taken off."""
    FRACTION = auto()
    SCORE = auto()
    SEVERAL = auto()
    """Several times a power of ten, as in "hundreds"."""
    MONTHS = auto()
    """So many. Left to the rules, "five months" might become 5月, which is May."""
    DATE = auto()
    """Year, month and day. The year or the day may be 0, for none."""
    LITERAL = auto()
    """Digits that are not one number, such as 10:30 or 007."""


@dataclass(frozen=True)
class Quantity:
    kind: Kind
    values: tuple[Decimal, ...] = ()
    """A number or a percentage with two values is a range."""
    typed: str = ""
    """Its digits, if they can stand in any language as they are."""
    soft: bool = False
    """Whether it may belong to a name or an idiom, as one word such as 三 or "second" may."""
    currency: str = ""
    """A symbol that stood before a number. Japanese and Chinese have a word after it."""
    local: str = ""
    """As the source has it, if that is not `typed`. It serves a target whose conventions are unknown."""

    @property
    def parts(self) -> list[object]:
        """The same in any spelling, however a language groups the numbers."""
        match self.kind:
            case Kind.LITERAL:
                pieces = re.split("[-:/]", self.typed)
                return [
                    Decimal(one) if one.replace(".", "", 1).isdigit() else one
                    for one in pieces
                    if not one.isalpha()
                ]
            case Kind.DATE:
                year, month, day = self.values
                return [*filter(None, (year, day)), (Kind.DATE, month)]
            case Kind.PERCENT | Kind.DISCOUNT:
                return [(Kind.PERCENT, value) for value in self.values]
            case Kind.SEVERAL:
                return [(self.kind, *self.values)]
        return list(self.values)


@dataclass(frozen=True)
class Word:
    text: str
    given: Sequence[str] | None = None
    """The target tokens that must stand for it, unless that is left to the rules."""
    term: str | None = None
    """Those tokens as the glossary spells them."""
    quantity: Quantity | None = None
    guesses: Mapping[tuple[str, ...], Sequence[float]] | None = None
    """Target tokens that compete with its rules, each with the values of their features."""
    inflects: bool = False
    """Whether the term may take the form that its place asks for."""


plain = lru_cache(maxsize=1 << 16)(Word)
"""A word that is only its text. Making one anew takes ten times as long."""


class Spellings(NamedTuple):
    """Of a quantity, as raw text."""

    offered: list[str]
    """For the language model to choose from. The first is the most usual."""
    accepted: list[str]
    """Others, which a rule may write."""


def digits(value: Decimal, commas: bool = True) -> str:
    return format(value.normalize(), ",f" if commas else "f")
