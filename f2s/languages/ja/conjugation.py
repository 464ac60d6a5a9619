"""The forms of Japanese verbs, for glossaries."""

from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

from f2s.languages.ja.romanise import japanese_units
from f2s.languages.ja.segmenter import analyse_japanese

_PART, _TYPE, _FORM, _BASE = 0, 4, 5, 10
_ROWS = dict(
    zip(
        "うくぐすつぬぶむる",
        [
            "わいえおっ",
            "かきけこい",
            "がぎげごい",
            "さしせそし",
            "たちてとっ",
            "なにねのん",
            "ばびべぼん",
            "まみめもん",
            "らりれろっ",
        ],
        strict=True,
    )
)
_VOICED = {"て": "で", "た": "だ", "たら": "だら", "たり": "だり"}
_POLITE = {"ます", "まし", "ませ", "ましょう", "ましょ", "たい", "たく", "たかっ", "ながら", "、"}
_NEGATIVE = {"ない", "なかっ", "なけれ", "なく", "ず"}


class _Verb(NamedTuple):
    negative: str
    polite: str
    past: str
    conditional: str
    volitional: str
    passive: str
    causative: str
    is_voiced: bool = False


def dictionary_forms(tokens: Sequence[str]) -> list[str]:
    return [
        fields[_BASE] if len(fields) > _BASE and fields[_PART] in ("動詞", "形容詞") else token.lower()
        for token, fields in zip(tokens, analyse_japanese(tokens), strict=True)
    ]


def conjugated(tokens: list[str], terms: Container[str]) -> list[str]:
    """Rules take a term for a noun, and add する. A verb takes the form of that する, and its place."""
    result, at = list[str](), 0
    while at < len(tokens):
        token, used = tokens[at], 0
        if token in terms and (verb := _verb(token)):
            token, used = _fitted(token, verb, tokens[at + 1 : at + 4])
        result.append(token)
        at += 1 + used
    return result


def _fitted(term: str, verb: _Verb, after: list[str]) -> tuple[str, int]:
    """Its form, and how many of the tokens after it that stands for."""
    skipped = after[:1] == ["を"] and after[1:2] in (["し"], ["する"])
    first, second, *_ = *after[skipped:], "", ""
    whole = {"する": term, "すれ": verb.conditional, "しよう": verb.volitional, "せ": verb.negative}
    whole |= {one: f"{term}ことが{one}" for one in ("でき", "できる") if not term.endswith("する")}
    if first in whole:
        return whole[first], skipped + 1
    if first in ("でき", "できる"):
        return term.removesuffix("する"), 0
    if first == "さ":
        return verb.passive if second.startswith("れ") else verb.causative, 1
    used, ending = (skipped + 1, second) if first == "し" else (0, first)
    if ending in _VOICED:
        return verb.past + (_VOICED[ending] if verb.is_voiced else ending), used + 1
    if ending in _NEGATIVE:
        return verb.negative, used
    return verb.polite if used or ending in _POLITE - {"、"} else term, used


@lru_cache(maxsize=1 << 12)
def _verb(term: str) -> _Verb | None:
    """If the term ends in a verb in its dictionary form."""
    fields = (
        japanese_units(term)[-1][1] if 1 < len(term) < 100 and term[-1] in _ROWS and " " not in term else []
    )
    if len(fields) <= _FORM or fields[_PART] != "動詞":
        return None
    kind, stem = fields[_TYPE], term[:-1]
    if kind.startswith("五段"):
        a, i, e, o, past = (stem + kana for kana in _ROWS[term[-1]])
        return _Verb(
            a,
            i,
            f"{stem}っ" if term.endswith(("行く", "いく")) else past,
            e,
            f"{o}う",
            a,
            a,
            term[-1] in "ぐぬぶむ",
        )
    if term.endswith("する"):
        shi, sa = f"{term[:-2]}し", f"{term[:-2]}さ"
        return _Verb(shi, shi, shi, f"{stem}れ", f"{shi}よう", sa, sa)
    return _Verb(stem, stem, stem, f"{stem}れ", f"{stem}よう", f"{stem}ら", f"{stem}さ")
