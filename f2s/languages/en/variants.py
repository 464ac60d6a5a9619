"""Other forms of an English word, which the corpus may have where it lacks the word itself."""

import re
from collections.abc import Iterator

from f2s.unknown.steps import Step

_LONG_SPELLING = re.compile(r"(?<=[ou])u|(?<=j)y|(?<=n)['’]", re.IGNORECASE)
_ROMANISED = re.compile(
    r"(?:(?:[kstp]?(?:[sc]h|ts|[kgsztdnhfbpmrj]y?|[wy]))?[aiueo]|n){1,20}+", re.IGNORECASE
)
_SHORTEST = 5


def english_variants(word: str) -> Iterator[str]:
    """The likeliest first. A word in capitals may be a keyword or an abbreviation, and so keeps them."""
    if len(word) < _SHORTEST:
        return
    if word.istitle():
        yield word.lower()
    if not word.islower():
        if _ROMANISED.fullmatch(short := _LONG_SPELLING.sub("", word)):
            yield short  # Man'yoshu, Ruijyu and MUSOU are also Manyoshu, Ruiju and MUSO.
    elif word.endswith("ies"):
        yield word[:-3] + "y"
    elif word.endswith("s") and not word.endswith(("ss", "us", "is")):
        yield word[:-1]


VARIANTS = Step(
    "variants",
    lambda unknown, word, _: list(filter(unknown.lexicon.counts.get, english_variants(word)))[:1],
    replaces=True,
)
