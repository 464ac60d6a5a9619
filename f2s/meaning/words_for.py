"""Whole numbers in words, by the rules of the Unicode CLDR."""

from functools import cache, lru_cache

from unicode_rbnf import RbnfEngine


@lru_cache(maxsize=1 << 12)
def in_words(number: int, lang: str, rules: str = "spellout-cardinal") -> str:
    return _engine(lang).format_number(number, ruleset_names=[rules]).text


@cache
def _engine(lang: str) -> RbnfEngine:
    return RbnfEngine.for_language(lang)
