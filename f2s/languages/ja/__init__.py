"""Japanese."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import regex

from f2s.languages.base import Language, Texts
from f2s.languages.cjk import Cjk
from f2s.languages.cjk.pieces import cut_pieces
from f2s.languages.ja.conjugation import conjugated, dictionary_forms
from f2s.languages.ja.furigana import without_readings
from f2s.languages.ja.negation import NEGATION
from f2s.languages.ja.romanise import romanise
from f2s.languages.ja.scoring import spaced_alike
from f2s.languages.ja.segmenter import segment_japanese
from f2s.text.scripts import Script

if TYPE_CHECKING:
    from f2s.syntax.treebank.conventions import Conventions
    from f2s.unknown.steps import Treatment


class Japanese(Cjk):
    script = Script.KANA
    negation = NEGATION
    labels = "jp jpn 日本語 和文 日语 日文"
    may_have_readings = regex.compile("《|<(?i:ruby)|[（(] [ぁ-ゖァ-ヺ]")

    def tokenize(self, line: str) -> list[str]:
        """Normalising would give two radicals their Chinese characters."""
        return segment_japanese(cut_pieces(line.replace("⼾", "戸").replace("⿊", "黒")))

    def without_readings(self, text: str) -> str:
        return without_readings(super().without_readings(text))

    def stems(self, tokens: Sequence[str]) -> list[str]:
        return dictionary_forms(tokens)

    def with_terms_inflected(self, tokens: list[str], terms: Container[str]) -> list[str]:
        return conjugated(tokens, terms)

    def romanised(self, word: str) -> str:
        return romanise(word)

    def scoring_tokeniser(self, references: Sequence[str]) -> str:
        return "ja-mecab"

    def for_scoring(self, texts: Texts) -> tuple[Texts, str]:
        return spaced_alike(texts)

    @cached_property
    def treebanks(self) -> "Conventions":
        from f2s.languages.ja.treebank import JapaneseConventions

        return JapaneseConventions(self.code)

    def unknown_words(self, target: Language) -> "Treatment":
        from f2s.languages.ja.unknown import INTO_CHINESE, INTO_LATIN

        return INTO_LATIN if target.spaced else INTO_CHINESE


LANGUAGE = Japanese("ja", "Japanese")
