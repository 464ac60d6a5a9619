"""Japanese words in Latin letters."""

import re
from functools import lru_cache

import jaconv

from f2s.languages.ja.segmenter import analyse_japanese, segment_japanese
from f2s.text.scripts import is_native

_PRONUNCIATION, _KANA = 9, 17
"""UniDic's fields: 東京 is pronounced トーキョー, and written トウキョウ in kana."""

_LONGEST = 100
_ALL_KANA = re.compile("[ぁ-ゖゝゞァ-ヺー-ヾ]+")
_REPEATED = re.compile("(.)[ゝゞ]")
_SPELT_LONG = re.compile("(?<=[おこごそぞとどのほぼぽもよょろくぐすずつふぶぷむゆゅる])う|(?<=[おと])お")
_BEFORE_JACONV = str.maketrans(
    {"ー": "", "ゕ": "か", "ゖ": "が", "ゐ": "い", "ゑ": "え", "ゔ": "vu", "ぢ": "じ"}
    | dict(zip("ヷヸヹヺ", ["va", "vi", "ve", "vo"], strict=True))
    | dict(zip("ぁぃぅぇぉ", ["<a", "<i", "<u", "<e", "<o"], strict=True))
)
# jaconv spells what one would type. A small vowel, marked with <, replaces the vowel before it: ティ is ti.
_AFTER_JACONV = [(r"xtsu", ""), (r"(?<![^aiueo])u<(?!u)", "w"), (r"^i<e", "ye"), (r"[aiueo]?<", "")]


@lru_cache(maxsize=1 << 18)
def romanise(word: str) -> str:
    """Hepburn in lower case, without marks for long vowels. It is empty if any part has no reading."""
    return romanise_kana(reading(word))


def japanese_units(word: str) -> list[tuple[str, list[str]]]:
    """MeCab's parts of a word that stands alone, each with UniDic's fields."""
    units = segment_japanese([word])
    return list(zip(units, analyse_japanese(units), strict=True))


def reading(word: str) -> str:
    """A word in kana, with ー for its long vowels where UniDic knows them. Empty if any part has none."""
    if not 0 < len(word) <= _LONGEST or not all(map(is_native, word)):
        return ""
    units = japanese_units(word)
    if _ALL_KANA.fullmatch(word) and (len(units) > 1 or not is_hiragana(word) or len(units[0][1]) <= _KANA):
        return _SPELT_LONG.sub("ー", word)
    parts = [_unit_reading(surface, fields) for surface, fields in units]
    return "".join(parts) if all(parts) else ""


def is_hiragana(word: str) -> bool:
    return all("ぁ" <= char <= "ゞ" for char in word)


def romanise_kana(kana: str) -> str:
    kana = _REPEATED.sub(r"\1\1", jaconv.kata2hira(kana)).translate(_BEFORE_JACONV)
    text: str = jaconv.kana2alphabet(re.sub("(?<=[てでふ])ゅ", "<yu", kana))
    for pattern, replacement in _AFTER_JACONV:
        text = re.sub(pattern, replacement, text)
    return re.sub("[^a-z]", "", text)


def _unit_reading(surface: str, fields: list[str]) -> str:
    if len(fields) > _KANA and _ALL_KANA.fullmatch(sound := fields[_PRONUNCIATION]):
        if len(sound) != len(fields[_KANA]):
            return sound
        # Hepburn keeps the i of ei and ii.
        return "".join(
            "イ" if kana == "イ" else said for said, kana in zip(sound, fields[_KANA], strict=True)
        )
    if _ALL_KANA.fullmatch(surface):
        return surface
    parts = [reading(char) for char in surface] if len(surface) > 1 else [""]
    return "".join(parts) if all(parts) else ""
