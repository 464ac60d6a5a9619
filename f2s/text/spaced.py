"""Tokens of a language that has spaces, in the manner of Moses with hyphens and slashes split."""

from functools import cache, lru_cache

import regex

from f2s.text.chunks import chunks_of, split_term, stretches_of
from f2s.text.punctuation import mark
from f2s.text.verbatim import INITIALS

_INITIALS = regex.compile(INITIALS)
_MORE_ABBREVIATIONS = ["Mt", "Jr", "Co", "Inc", "Ltd", "etc", "approx", "cf", "ca", "al", "vol", "Vol", "Fig"]


def tokenize_spaced(line: str, lang: str) -> list[str]:
    tokens: list[str] = []
    chunks = chunks_of(line)
    for at, chunk in enumerate(chunks, 1):
        if chunk.isascii() and chunk.isalnum():
            tokens.append(chunk)
        elif chunk[-1] != ".":
            tokens += _split_chunk(chunk, "", lang)
        elif at == len(chunks):
            tokens += _split_chunk(chunk, "\n", lang)
        else:
            tokens += _split_chunk(chunk, "0" if chunks[at][0].isdigit() else "", lang)
    return tokens


@lru_cache(maxsize=1 << 17)
def _split_chunk(chunk: str, after: str, lang: str) -> tuple[str, ...]:
    """`after` is "\\n" at the end of the line, "0" before a number, and otherwise empty."""
    pieces = [piece for text, term in stretches_of(chunk) for piece in (split_term(text) if term else [text])]
    tokens: list[str] = []
    for piece, following in zip(pieces, [*pieces[1:], after], strict=True):
        if piece == "." and tokens and is_abbreviation(tokens[-1], following, lang):
            tokens[-1] += "."
            if following == "\n":  # This full stop also ends the sentence.
                tokens.append(".")
        else:
            tokens.append(piece)
    return tuple(mark(tokens))


def is_abbreviation(word: str, following: str, lang: str) -> bool:
    """Whether a full stop belongs to `word`, given the text that follows it: "\\n" if the line ends."""
    always, before_numbers = _abbreviations(lang)
    if word in before_numbers:
        return following[:1].isdigit()
    if word in always:
        return len(word) > 1 or following != "\n"
    return bool(_INITIALS.fullmatch(word))


@cache
def _abbreviations(lang: str) -> tuple[frozenset[str], frozenset[str]]:
    """Moses's lists of the words that keep a full stop: always, and only before a number."""
    from sacremoses.corpus import NonbreakingPrefixes

    entries = [entry.split() for entry in NonbreakingPrefixes().words(regex.split("[-_]", lang)[0])]
    always = [word for word, *note in entries if not note] + _MORE_ABBREVIATIONS
    return frozenset(always), frozenset(word for word, *note in entries if note)
