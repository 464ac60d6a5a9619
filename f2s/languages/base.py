"""What f2s asks of a language. The defaults suit one in Latin letters with spaces between its words."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from f2s.meaning.forms import Numerals
from f2s.meaning.negation import Negation
from f2s.text.detokenizer import join_spaced
from f2s.text.scripts import Script
from f2s.text.spaced import tokenize_spaced

if TYPE_CHECKING:
    from f2s.syntax.treebank.conventions import Conventions
    from f2s.unknown.steps import Treatment

Texts = Sequence[Sequence[str]]
Known = Mapping[str, int]
"""The words of a model's corpus, with their counts. In training there are none."""


class Language:
    """A subclass imports its larger parts only when they are asked for, since every command loads it."""

    script = Script.LATIN
    spaced = True
    cased = True
    negation = Negation()
    labels = ""
    """What the header of a spreadsheet's column may call it, besides its code and its name."""

    def __init__(self, code: str, name: str) -> None:
        self.code, self.name = code, name

    def tokenize(self, line: str) -> list[str]:
        return tokenize_spaced(line, self.code)

    def detokenize(self, tokens: Sequence[str]) -> str:
        """The tokens may have been copied from any language."""
        return join_spaced(tokens)

    def respelt(self, tokens: list[str], known: Known) -> list[str]:
        """A source's tokens in their usual spelling, or in that of the corpus that a model knows."""
        return tokens

    def in_usual_case(self, tokens: list[str], lower_words: Container[str], known: Known) -> list[str]:
        """The same for capitals. `lower_words` are the truecaser's."""
        return tokens

    def romanised(self, word: str) -> str:
        """In Latin letters, if it is not already and has a reading."""
        return ""

    def word_class(self, word: str) -> str:
        """A dictionary's part of speech, for a word that the grammar lacks."""
        return ""

    def for_scoring(self, texts: Texts) -> tuple[Texts, str]:
        """Outputs and references as sacreBLEU's tokeniser should get them, and a note for the signature."""
        return texts, ""

    @cached_property
    def numerals(self) -> Numerals:
        return Numerals()

    @cached_property
    def treebanks(self) -> "Conventions":
        from f2s.syntax.treebank.conventions import Conventions

        return Conventions(self.code)

    def unknown_words(self, target: "Language") -> "Treatment":
        from f2s.unknown.steps import DICTIONARY, Treatment

        return Treatment([DICTIONARY])
