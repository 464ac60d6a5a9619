"""Readings that stand beside their words."""

from difflib import SequenceMatcher

import jaconv
import regex

from f2s.languages.ja.segmenter import analyse_japanese, segment_japanese

_KANA = "[ぁ-ゖァ-ヺーゝゞ・ ]{1,60}"
_AOZORA = regex.compile(rf"[｜|] ?([^｜|《》]{{1,40}})《{_KANA}》|(?<=[\p{{Han}}々ヶ])《{_KANA}》")
_BRACKETED = regex.compile(
    rf"(?<=([\p{{Han}}々ヶ][\p{{Han}}々ヶの]{{0,15}}[ぁ-ゖ]{{0,4}})) ?[（(]({_KANA})[）)]"
)
_READING = 17
"""UniDic's field."""


def without_readings(text: str) -> str:
    text = _AOZORA.sub(lambda match: match[1] or "", text)
    return _BRACKETED.sub(lambda match: "" if _is_reading(match[2], match[1]) else match[0], text)


def _is_reading(kana: str, before: str) -> bool:
    """Whether it is close to the dictionary's reading of the last words. Names are often read otherwise."""
    words = segment_japanese([before])
    kana, reading = jaconv.hira2kata(regex.sub("[・ ]", "", kana)), ""
    for fields in reversed(analyse_japanese(words)):
        reading = (fields[_READING] if len(fields) > _READING else "") + reading
        if SequenceMatcher(None, kana, reading).ratio() >= 0.7:
            return True
    return False
