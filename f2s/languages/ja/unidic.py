"""What UniDic knows of a Japanese word that stands alone."""

import re
from functools import lru_cache
from typing import NamedTuple

from f2s.languages.ja.romanise import japanese_units
from f2s.text.scripts import is_native

_LONGEST = 30
_ORIGINAL = re.compile(r"[^-]+-([A-Za-zÀ-ɏ][A-Za-zÀ-ɏ '-]*)")
"""A loan's lemma names its original, as in バイオリン-violin."""


class Entry(NamedTuple):
    is_name: bool = False
    is_noun: bool = True
    lexemes: tuple[str, ...] = ()
    """What the spellings of this form share and then, for a verb or adjective, what all its forms share.

    A Japanese name has none, since its lemma is a mere reading.
    """
    base: str = ""
    """The dictionary form."""
    original: str = ""
    """A loan's spelling in Latin letters, if UniDic has it."""
    person: str = ""
    """姓 for a surname, and 名 for a given name."""


@lru_cache(maxsize=1 << 16)
def entry(word: str) -> Entry:
    units = japanese_units(word) if 0 < len(word) <= _LONGEST and all(map(is_native, word)) else []
    if len(units) != 1 or len(fields := units[0][1]) <= 10:
        return Entry()
    part, kind, _, person, _, form, reading, lemma, _, sound, base, *_ = fields
    original = match[1] if (match := _ORIGINAL.fullmatch(lemma)) else ""
    is_name, inflects = kind == "固有名詞", part in ("動詞", "形容詞")
    lexemes = [f"{lemma} {reading} {part} {sound.rstrip('ー')} {form}", *[f"{lemma} {reading}"] * inflects]
    is_noun = not inflects and part not in ("助詞", "助動詞", "副詞", "連体詞", "接続詞")
    return Entry(
        is_name,
        is_noun,
        () if is_name and not original else tuple(lexemes),
        base,
        original,
        person * (person in "姓名"),
    )
