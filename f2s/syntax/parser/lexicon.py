"""How a word, known or not, finds its scores: as a mixture of keys, which are words and signatures."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Protocol

import regex

from f2s.languages import language

Mixture = list[tuple[int, float]]
"""Numbers of keys, with their weights."""

# A key seen n times with t tags keeps n / (n + t * this) of the weight, and passes the rest on.
_WORD_BACKOFF = 0.5
_SIGNATURE_BACKOFF = 2.0
_NEGLIGIBLE = 2e-3

# Common words that a treebank may lack, by its own conventions. The commonest of a group stands in for them.
_ALIKE = (
    "“ ‘ 「 『 « `` \"@ '@",
    "” ’ 」 』 » '' \" '",
    "( [ { 【 〔 〈 《",
    ") ] } 】 〕 〉 》",
    "— – ― -- -",
    "can cannot",
    "你 您",
)
_STAND_INS = {
    f"={word}": [f"={other}" for other in group.split()] for group in _ALIKE for word in group.split()
}

_DIGIT = regex.compile(r"\d")
_CLASSES = regex.compile(
    r"(?<H>\p{Han})|(?<h>\p{Hiragana})|(?<K>[\p{Katakana}ー])|(?<A>\p{Lu})|(?<a>[\p{L}\p{M}])|(?<N>\p{N})"
    r"|(?<P>\p{P})|(?<S>.)",
    regex.DOTALL,
)


class TagLexicon(Protocol):
    def mixture(self, word: str, is_first: bool) -> Mixture: ...


def word_key(word: str) -> str:
    """Words that differ only in digits or in character width are one word to the grammar."""
    return "=" + _DIGIT.sub("0", unicodedata.normalize("NFKC", word))


def signatures(key: str, lang: str) -> list[str]:
    """The classes that a word's key falls in, each within the last: all words, its shape, and its endings."""
    word = key[1:]
    shape = "".join(str(kind) for kind, _ in groupby(match.lastgroup for match in _CLASSES.finditer(word)))
    if shape == "H":
        shape += str(min(len(word), 4))
    elif len(shape) > 3:
        shape = f"{shape[0]}*{shape[-1]}"
    chain = ["", shape]
    if word_class := language(lang).word_class(word):
        chain.append(f"{shape}/{word_class}")
    return chain + [f"{chain[-1]} {word[-size:].lower()}" for size in range(1, min(len(word), 4) + 1)]


def first_word_key(key: str, count: Callable[[str], int]) -> str:
    """A capital at the start of a sentence says nothing, so take the commoner of the two forms."""
    return key.lower() if count(key.lower()) > count(key) else key


class SignatureLexicon:
    """Backs off from a word to its forms in other cases, and then through its signatures."""

    def __init__(self, keys: Sequence[str], counts: Sequence[int], sizes: Sequence[int], lang: str) -> None:
        """A word's count is of tokens and a signature's of types. A key's size is its number of tags."""
        self.keys = {key: number for number, key in enumerate(keys)}
        self.counts, self._sizes, self._lang = counts, sizes, lang
        if not len(self.keys) == len(keys) == len(counts) == len(sizes) or min(counts) < 1 or min(sizes) < 1:
            raise ValueError("expected distinct keys, each with a count and a size")

    def mixture(self, word: str, is_first: bool) -> Mixture:
        key = first_word_key(word_key(word), self._count) if is_first else word_key(word)
        if key not in self.keys:
            key = max([key, *_STAND_INS.get(key, ())], key=self._count)
        mixture: Mixture = []
        rest = 1.0

        def draw(key: str, backoff: float, most: float = 1) -> None:
            nonlocal rest
            if rest > _NEGLIGIBLE and (number := self.keys.get(key)) is not None:
                count = self.counts[number]
                weight = rest * most * count / (count + backoff * self._sizes[number])
                mixture.append((number, weight))
                rest -= weight

        draw(key, _WORD_BACKOFF)
        # A known "japan" says less about "Japan" than the reverse, since any word can be part of a name.
        if key != key.lower():
            draw(key.lower(), _WORD_BACKOFF, 0.7 if is_first or key.isupper() else 0.3)
        elif key != key.upper():
            draw(max(key.title(), key.upper(), key=self._count), _WORD_BACKOFF, 0.5)
        for signature in reversed(signatures(key, self._lang)):
            draw(signature, _SIGNATURE_BACKOFF)
        return mixture

    def _count(self, key: str) -> int:
        return self.counts[self.keys[key]] if key in self.keys else 0
