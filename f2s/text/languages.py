"""The languages, their scripts, and a check that text is in the language it is said to be in."""

from collections.abc import Iterable

import regex

from f2s.errors import UserError

LANGUAGES = ("en", "ja", "zh")

KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
CJK = rf"\p{{Han}}{KANA}〆"
"""The letters of Japanese and Chinese, as the inside of a character class."""

_NAMES = {"en": "English", "ja": "Japanese", "zh": "Chinese"}
_HAS_CJK = regex.compile(f"[{CJK}]")
_HAS_KANA = regex.compile(f"[{KANA}]")
_HAN = regex.compile(r"\p{Han}")
_LATIN_WORD = regex.compile(r"\p{Latin}{2,}")
_ENOUGH_LINES = 3


def check_language(lang: str) -> None:
    if lang not in LANGUAGES:
        raise UserError(f"unknown language {lang!r}: expected one of {', '.join(LANGUAGES)}")


def check_script(sample_lines: Iterable[str], lang: str, name: object) -> None:
    """Refuse a sample of the file `name` that is plainly in another of our languages than `lang`."""
    check_language(lang)
    found = _plain_language(list(sample_lines))
    if found not in (None, lang):
        raise UserError(
            f"{name} should be {_NAMES[lang]} ({lang}) but looks like {_NAMES[found]}: "
            "check the languages, and that source and target are not swapped"
        )


def _plain_language(lines: list[str]) -> str | None:
    """The language of these lines, where there is no doubt.

    Code and names put Latin words into any language, and a Japanese title may have no kana. So only lines
    with a sentence's worth of words count as evidence of English or Chinese.
    """
    cjk = [line for line in lines if _HAS_CJK.search(line)]
    latin = sum(len(_LATIN_WORD.findall(line)) >= 3 for line in lines if not _HAS_CJK.search(line))
    if latin >= _ENOUGH_LINES and latin > 10 * len(cjk):
        return "en"
    native = [line for line in cjk if len(_HAS_CJK.findall(line)) > 2 * len(_LATIN_WORD.findall(line))]
    if len(native) <= len(lines) // 2:
        return None
    kana = sum(bool(_HAS_KANA.search(line)) for line in native)
    if kana > len(native) // 2:
        return "ja"
    han = sum(len(_HAN.findall(line)) >= 6 for line in native)
    return "zh" if han >= _ENOUGH_LINES and han > 20 * kana else None
