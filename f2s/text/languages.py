"""The languages, their scripts, and a check that text is in the language it is said to be in."""

from collections.abc import Iterable

import regex

from f2s.errors import UserError

LANGUAGES = ("en", "ja", "zh")

KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
CJK = rf"\p{{Han}}{KANA}〆"
"""The letters of Japanese and Chinese, as the inside of a character class."""

_NAMES = {"en": "English", "ja": "Japanese", "zh": "Chinese"}
CJK_LETTER = regex.compile(f"[{CJK}]")
_HAS_KANA = regex.compile(f"[{KANA}]")
_HAN = regex.compile(r"\p{Han}")
_LATIN_WORD = regex.compile(r"\p{Latin}{2,}")
_LATIN, _OTHER_LETTER = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}\p{Greek}]")
_PROSE_WORD = regex.compile(r"(?<!\S)(?:\p{Ll}{2,}|[^\P{L}\p{Latin}]+)(?!\S)")
_HIRAGANA = regex.compile(r"\p{Hiragana}")
_ENOUGH_LINES = 3


def check_language(lang: str) -> None:
    if lang not in LANGUAGES:
        raise UserError(f"unknown language {lang!r}: expected one of {', '.join(LANGUAGES)}")


def check_script(sample_lines: Iterable[str], lang: str, name: object) -> None:
    """Refuse a sample of the file `name` that is plainly in another of our languages than `lang`."""
    check_language(lang)
    possible = _possible_languages(list(sample_lines))
    if lang not in possible:
        found = " or ".join(_NAMES[other] for other in possible)
        raise UserError(
            f"{name} should be {_NAMES[lang]} ({lang}) but looks like {found}: "
            "check the languages, and that source and target are not swapped"
        )


def is_other_language(line: str, lang: str) -> bool:
    """Whether one line is plainly in another script than that of `lang`. Names and code are no evidence."""
    if lang == "en":
        return not line.isascii() and len(_OTHER_LETTER.findall(line)) > len(_LATIN.findall(line)) + 2
    if not CJK_LETTER.search(line):
        return len(_PROSE_WORD.findall(line)) >= 4
    if lang == "zh":
        return 4 * len(_HIRAGANA.findall(line)) > len(_HAN.findall(line)) + 4
    return not _HAS_KANA.search(line) and len(_HAN.findall(line)) >= 6 and _is_unlike_japanese(line)


def _possible_languages(lines: list[str]) -> tuple[str, ...]:
    """The languages that these lines could be in.

    Code and names put Latin words into any language, so only several lines of words alone show English.
    A list of Japanese names has no kana, so the lack of them is not enough to show Chinese.
    """
    cjk = [line for line in lines if CJK_LETTER.search(line)]
    latin = sum(len(_LATIN_WORD.findall(line)) >= 3 for line in lines if not CJK_LETTER.search(line))
    if latin >= _ENOUGH_LINES and latin > 10 * len(cjk):
        return ("en",)
    native = [line for line in cjk if len(CJK_LETTER.findall(line)) > 2 * len(_LATIN_WORD.findall(line))]
    if len(native) <= sum(bool(line.strip()) for line in lines) // 2:
        return LANGUAGES
    kana = sum(bool(_HAS_KANA.search(line)) for line in cjk)
    if kana > len(cjk) // 2:
        return ("ja",)
    chinese = sum(map(_is_unlike_japanese, native))
    return ("zh",) if chinese >= _ENOUGH_LINES and chinese > 10 * kana else ("ja", "zh")


def _is_unlike_japanese(line: str) -> bool:
    """Whether a line has the commonest words of Chinese, or characters that Japanese encodings lack."""
    han = "".join(_HAN.findall(line))
    return any(word in han for word in "的了是他") or b"?" in han.encode("cp932", "replace")
