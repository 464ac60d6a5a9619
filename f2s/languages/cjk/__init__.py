"""What Japanese and Chinese share."""

from collections.abc import Sequence
from functools import cached_property

import regex

from f2s.languages.base import Known, Language
from f2s.meaning.forms import Numerals
from f2s.text.detokenizer import join_unspaced

_RUBY = regex.compile(r" ?<(r[tp])>[^<]{0,100}</\1> ?| ?</?r(?:uby|b)> ?", regex.IGNORECASE)


class Cjk(Language):
    spaced = cased = is_learned = False
    may_have_readings = regex.compile("<(?i:ruby)")
    """A quick test of tokens that are joined by spaces."""

    def detokenize(self, tokens: Sequence[str]) -> str:
        return join_unspaced(tokens)

    def respelt(self, tokens: list[str], known: Known) -> list[str]:
        if not self.may_have_readings.search(" ".join(tokens)):
            return tokens
        plain = self.without_readings(text := self.detokenize(tokens))
        return tokens if plain == text else self.tokenize(plain)

    def without_readings(self, text: str) -> str:
        return _RUBY.sub("", text) if "<ruby" in text.lower() else text

    @cached_property
    def numerals(self) -> Numerals:
        from f2s.languages.cjk.read_quantities import CjkNumerals

        return CjkNumerals(self.code)
