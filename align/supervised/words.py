"""What the supervised aligner knows of a word by itself: its form, its script and its sound."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain

import regex

from f2s._native import supervised as native
from f2s.languages import language
from f2s.text.lines import split_tokens
from f2s.text.punctuation import unmarked
from f2s.text.units import form

_SCRIPTS = regex.compile(
    r"(?<H>\p{Han})|(?<h>\p{Hiragana})|(?<K>[\p{Katakana}ー])|(?<a>[\p{L}\p{M}])|(?<N>\p{N})|(?<P>.)",
    regex.DOTALL,
)
_DIGITS = re.compile(r"\d")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Long vowels and ん are spelt in several ways, and a compound's second part may be voiced: kawa, gawa.
_VARIANTS = re.compile(r"(?<=o)u|(?<=\w)[-']|(?<=([a-z]))\1")
_UNVOICED = str.maketrans("gzdbpfm", "ksthhhn")
_ALIKE = str.maketrans("lcqxvj", "rkkkhs", "aeiouyw")


def count_words(lines: Iterable[str]) -> Counter[str]:
    return Counter(chain.from_iterable(map(split_tokens, lines)))


def describe_words(counts: Mapping[str, int], lang: str) -> native.Words:
    forms = {token: form(unmarked(token)) for token in counts}
    totals: Counter[str] = Counter()
    for token, plain in forms.items():
        totals[plain] += counts[token]
    words = native.Words()
    for token, plain in forms.items():
        spoken = sound(plain, lang)
        words.add(
            token, _DIGITS.sub("0", plain), shape(plain), spoken, spoken.translate(_ALIKE), totals[plain]
        )
    return words


def shape(form: str) -> str:
    """The scripts of the first and last characters, and whether those are one and the same."""
    return "".join(str(match.lastgroup) for match in _SCRIPTS.finditer(form[:1] + form[1:][-1:]))


def sound(form: str, lang: str) -> str:
    """The word in Latin letters, without the differences between one romanisation and another."""
    latin = language(lang).romanised(form) or _ACCENTS.sub("", unicodedata.normalize("NFD", form))
    return _VARIANTS.sub("", latin).translate(_UNVOICED)
