"""English."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from f2s.languages.base import Known, Language
from f2s.languages.en.negation import NEGATION
from f2s.languages.en.respelling import in_usual_case, uncontracted
from f2s.meaning.forms import Numerals
from f2s.text.detokenizer import join_spaced
from f2s.text.scripts import Script
from f2s.text.spaced import tokenize_spaced

if TYPE_CHECKING:
    from f2s.syntax.treebank.conventions import Conventions
    from f2s.unknown.steps import Treatment


class English(Language):
    script = Script.LATIN
    is_learned = False
    encoder = "FacebookAI/roberta-base"
    negation = NEGATION
    labels = "eng 英語 英文 英訳 英语"

    def tokenize(self, line: str) -> list[str]:
        return tokenize_spaced(line, self.code)

    def detokenize(self, tokens: Sequence[str]) -> str:
        return join_spaced(tokens)

    def scoring_tokeniser(self, references: Sequence[str]) -> str:
        return "13a"

    def may_be_form(self, token: str, word: str) -> bool:
        """The stemmer also joins words that are only related, such as universe and university."""
        bases = word, word + word[-1], word.removesuffix("e"), word[:-1] + "i" * word.endswith("y")
        return token in (
            word,
            f"{word}s",
            *(base + ending for base in bases for ending in ("es", "ed", "ing")),
        )

    def respelt(self, tokens: list[str], known: Known) -> list[str]:
        return list(uncontracted(tokens)) if any(token[0] == "'" for token in tokens) else tokens

    def in_usual_case(self, tokens: list[str], lower_words: Container[str], known: Known) -> list[str]:
        return in_usual_case(tokens, lower_words, known) if any(map(str.isupper, tokens)) else tokens

    @cached_property
    def numerals(self) -> Numerals:
        from f2s.languages.en.read_quantities import EnglishNumerals

        return EnglishNumerals()

    @cached_property
    def treebanks(self) -> "Conventions":
        from f2s.languages.en.treebank import EnglishConventions

        return EnglishConventions(self.code)

    def unknown_words(self, target: Language) -> "Treatment":
        from f2s.languages.en.variants import VARIANTS
        from f2s.unknown.steps import DICTIONARY, SPLITTING, TRANSLITERATION, Treatment

        return Treatment([DICTIONARY, VARIANTS, SPLITTING, TRANSLITERATION])  # A variant is a guess.


LANGUAGE = English("en", "English")
