"""What UniDic knows of a Japanese word that stands alone."""

import re
from functools import lru_cache
from typing import NamedTuple

from f2s.text.romanise import japanese_units
from f2s.text.segmenters import is_native

_LONGEST = 30
_ORIGINAL = re.compile(r"[^-]+-([A-Za-zÀ-ɏ][A-Za-zÀ-ɏ '-]*)")
"""A loan's lemma names its original, as in バイオリン-violin."""


class Entry(NamedTuple):
    kind: str
    """The part of speech in full, which tells surnames, given names and places apart."""
    lexeme: str
    """What the spellings of one form of one word share. Empty for names, whose lemmas are mere readings."""
    base: str
    """The dictionary form."""
    original: str
    """A loan's spelling in Latin letters, if UniDic has it."""

    @property
    def is_name(self) -> bool:
        return "固有名詞" in self.kind


@lru_cache(maxsize=1 << 16)
def entry(word: str) -> Entry:
    """All fields are empty unless the word is one of UniDic's."""
    units = japanese_units(word) if len(word) <= _LONGEST and word and all(map(is_native, word)) else []
    if len(units) != 1 or len(fields := units[0][1]) <= 10:
        return Entry("", "", "", "")
    form, reading, lemma, sound, base = fields[5], fields[6], fields[7], fields[9], fields[10]
    original = match[1] if (match := _ORIGINAL.fullmatch(lemma)) else ""
    is_native_name = fields[1] == "固有名詞" and not original
    lexeme = "" if is_native_name else " ".join([fields[0], lemma, reading, form, sound.rstrip("ー")])
    return Entry("-".join(field for field in fields[:4] if field != "*"), lexeme, base, original)
