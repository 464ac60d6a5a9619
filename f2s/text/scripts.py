"""Telling scripts apart."""

from collections.abc import Sequence
from enum import Enum, auto

import regex

KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
CJK = rf"\p{{Han}}{KANA}〆"
"""The letters of Japanese and Chinese, as the inside of a character class."""

CJK_LETTER = regex.compile(f"[{CJK}]")
_HAS_KANA = regex.compile(f"[{KANA}]")
_HAN = regex.compile(r"\p{Han}")
_LATIN_WORD = regex.compile(r"\p{Latin}{2,}")
_LATIN, _OTHER_LETTER = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}\p{Greek}]")
_PROSE_WORD = regex.compile(r"(?<!\S)(?:\p{Ll}{2,}|[^\P{L}\p{Latin}]+)(?!\S)")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_UNSPACED = regex.compile(rf"[{CJK}\p{{Line_Break=Complex_Context}}\p{{Tibetan}}\p{{Yi}}\p{{Javanese}}]")
_ENOUGH_LINES = 3


class Script(Enum):
    LATIN = auto()
    KANA = auto()
    """With Chinese characters too."""
    HAN = auto()
    OTHER = auto()
    """Any other, or one that is not known."""


def has_spaces(lines: Sequence[str]) -> bool:
    """Whether spaces part the words, and not only the phrases."""
    chunks = [chunk for line in lines for chunk in line.split()]
    return 2 * sum(bool(_UNSPACED.search(chunk)) * len(chunk) for chunk in chunks) <= sum(map(len, chunks))


def is_native(piece: str) -> bool:
    """Whether a piece of text starts with a Japanese or Chinese letter."""
    return not piece.isascii() and CJK_LETTER.match(piece) is not None


def is_other_script(line: str, script: Script) -> bool:
    """Whether one line is plainly in another script. Names and code are no evidence."""
    if script is Script.OTHER:
        return False
    if script is Script.LATIN:
        return not line.isascii() and len(_OTHER_LETTER.findall(line)) > len(_LATIN.findall(line)) + 2
    if not CJK_LETTER.search(line):
        return len(_PROSE_WORD.findall(line)) >= 4
    if script is Script.HAN:
        return 4 * len(_HIRAGANA.findall(line)) > len(_HAN.findall(line)) + 4
    return not _HAS_KANA.search(line) and len(_HAN.findall(line)) >= 6 and _is_unlike_japanese(line)


def possible_scripts(lines: list[str]) -> set[Script]:
    """The scripts that these lines could be in.

    Code and names put Latin words into any language, so only several lines of words alone show English.
    A list of Japanese names has no kana, so the lack of them is not enough to show Chinese.
    """
    cjk = [line for line in lines if CJK_LETTER.search(line)]
    other = sum(is_other_script(line, Script.LATIN) for line in lines if not CJK_LETTER.search(line))
    if other >= _ENOUGH_LINES and 2 * other > len(lines):
        return {Script.OTHER}
    latin = sum(len(_LATIN_WORD.findall(line)) >= 3 for line in lines if not CJK_LETTER.search(line))
    if latin >= _ENOUGH_LINES and latin > 10 * len(cjk):
        return {Script.LATIN}
    native = [line for line in cjk if len(CJK_LETTER.findall(line)) > 2 * len(_LATIN_WORD.findall(line))]
    if len(native) <= sum(bool(line.strip()) for line in lines) // 2:
        return set(Script)
    kana = sum(bool(_HAS_KANA.search(line)) for line in cjk)
    if kana > len(cjk) // 2:
        return {Script.KANA}
    chinese = sum(map(_is_unlike_japanese, native))
    return {Script.HAN} if chinese >= _ENOUGH_LINES and chinese > 10 * kana else {Script.KANA, Script.HAN}


def _is_unlike_japanese(line: str) -> bool:
    """Whether a line has the commonest words of Chinese, or characters that Japanese encodings lack."""
    han = "".join(_HAN.findall(line))
    return any(word in han for word in "的了是他") or b"?" in han.encode("cp932", "replace")
