"""Chinese."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from f2s.languages.base import Known, Language
from f2s.languages.cjk import Cjk
from f2s.languages.cjk.pieces import cut_pieces
from f2s.languages.zh.negation import NEGATION
from f2s.languages.zh.script import in_script, is_traditional
from f2s.languages.zh.segmenter import segment_chinese, word_classes
from f2s.text.scripts import Script

if TYPE_CHECKING:
    from f2s.syntax.treebank.conventions import Conventions
    from f2s.unknown.steps import Treatment


class Chinese(Cjk):
    script = Script.HAN
    has_small_treebank = True
    negation = NEGATION
    labels = "cn zho 中国語 中文 汉语"

    def tokenize(self, line: str) -> list[str]:
        """Normalising would give one radical its traditional character."""
        return segment_chinese(cut_pieces(line.replace("⼾", "户")))

    def respelt(self, tokens: list[str], known: Known) -> list[str]:
        return in_script(super().respelt(tokens, known), is_traditional(known))

    def scoring_tokeniser(self, references: Sequence[str]) -> str:
        return "zh"

    def word_class(self, word: str) -> str:
        return word_classes().get(word, "")

    @cached_property
    def treebanks(self) -> "Conventions":
        from f2s.languages.zh.treebank import ChineseConventions

        return ChineseConventions(self.code)

    def unknown_words(self, target: Language) -> "Treatment":
        from f2s.languages.cjk.characters import CONVERSION
        from f2s.unknown.steps import DICTIONARY, SPLITTING, Treatment

        return Treatment([DICTIONARY, SPLITTING, *[CONVERSION] * (target.script is Script.KANA)])


LANGUAGE = Chinese("zh", "Chinese")
