"""Finding negations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate


def any_of(alternatives: str) -> str:
    """A pattern from alternatives with white space between them. In one, `~` is the space between tokens."""
    return f"(?:{'|'.join(alternatives.split()).replace('~', ' ')})"


@dataclass(frozen=True)
class Negation:
    """Patterns over tokens that are joined by spaces."""

    plain: str = "(?!)"
    """A token that negates."""
    implied: str = "(?!)"
    """A token that holds a negation of its own, or that another language often says with one."""
    idioms: str = "(?!)"
    """Phrases whose plain negation another language may well do without."""
    usual: tuple[str, ...] = ()
    """What a negation is written as where no rule translates it."""
    invited_by: str = "(?!)"
    """Words that are no negation, but whose translations often have one, as "must" has in Japanese."""
    in_pieces: tuple[str, ...] = ()
    """Plain negations, as other segmenters cut them. The first piece counts."""
    begins: str = "(?!)"
    """A token that a plain one always follows."""


def negations(tokens: Sequence[str], own: Negation) -> dict[int, bool]:
    """The tokens whose translation may have a negation, and for each whether it must."""
    words, idioms = _patterns(own)
    text = " ".join(tokens)
    if not (matches := list(words.finditer(text))):
        return {}
    starts = accumulate((len(token) + 1 for token in tokens), initial=0)
    places = {start: at for at, start in enumerate(starts)}
    idiomatic = {start for match in idioms.finditer(text) for start in range(*match.span())}
    return {places[one.start()]: bool(one["plain"]) and one.start() not in idiomatic for one in matches}


@cache
def _patterns(own: Negation) -> tuple[re.Pattern[str], re.Pattern[str]]:
    pieces = (f"{first}(?= {second}(?![^ ]))" for first, second in map(str.split, own.in_pieces))
    plain = "|".join([own.plain, *pieces])
    return (
        re.compile(f"(?<![^ ])(?:(?P<plain>{plain})|{own.implied}|{own.invited_by})(?![^ ])"),
        re.compile(own.idioms),
    )
