"""What f2s asks of a language. The defaults suit any, with the CLDR's conventions if it has them."""

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from f2s.languages import language
from f2s.meaning.forms import Numerals
from f2s.meaning.negation import Negation
from f2s.text.detokenizer import join_spaced, join_unspaced
from f2s.text.punctuation import mark_quotes
from f2s.text.scripts import Script, has_spaces, is_native
from f2s.text.spaced import tokenize_spaced

if TYPE_CHECKING:
    from babel import Locale

    from f2s.syntax.treebank.conventions import Conventions
    from f2s.unknown.steps import Treatment

Texts = Sequence[Sequence[str]]
Known = Mapping[str, int]
"""The words of a model's corpus, with their counts. In training there are none."""


class Language:
    """A subclass imports its larger parts only when they are asked for, since every command loads it."""

    script = Script.OTHER
    encoder = "google-bert/bert-base-multilingual-cased"
    """The model that BERTScore reads it with."""
    is_learned = True
    """Whether an experiment learns its spelling and subwords from the corpus, and counts its characters."""
    has_small_treebank = False
    """Whether the grammar that comes with f2s is so weak that a corpus's links can teach a better one."""
    has_elision = False
    """Whether an apostrophe ends a word, and so is never taken for a letter."""
    capitals: Mapping[str, str] = {}
    """Those that differ from Unicode's."""
    spaced = True
    cased = True
    negation = Negation()
    labels = ""
    """What the header of a spreadsheet's column may call it, besides its code and its name."""

    def __init__(self, code: str, name: str = "") -> None:
        self.code, self._name = code, name

    def __reduce__(self) -> tuple[object, ...]:
        return language, (self.code,)

    @property
    def name(self) -> str:
        return self._name or (self.locale and self.locale.english_name) or self.code

    @cached_property
    def locale(self) -> "Locale | None":
        """The CLDR's data, unless it has too little to be trusted."""
        from babel import Locale, UnknownLocaleError

        for code in self.code.replace("-", "_"), self.code.replace("-", "_").partition("_")[0]:
            with suppress(ValueError, UnknownLocaleError):
                return found if len((found := Locale.parse(code)).territories) > 200 else None
        return None

    def tokenize(self, line: str) -> list[str]:
        return mark_quotes(line, tokenize_spaced(line, self.code))

    def detokenize(self, tokens: Sequence[str]) -> str:
        """The tokens may have been copied from any language."""
        return (
            join_unspaced
            if 2 * sum(len(token) for token in tokens if is_native(token)) > sum(map(len, tokens)) + 4
            else join_spaced
        )(tokens)

    def respelt(self, tokens: list[str], known: Known) -> list[str]:
        """A source's tokens in their usual spelling, or in that of the corpus that a model knows."""
        return tokens

    def in_usual_case(self, tokens: list[str], lower_words: Container[str], known: Known) -> list[str]:
        """The same for capitals. `lower_words` are the truecaser's."""
        return tokens

    def stems(self, tokens: Sequence[str]) -> list[str]:
        """What each token shares with its other forms."""
        lower = [token.lower() for token in tokens]
        return list(map(self._stem, lower)) if self._stem else lower

    def may_be_form(self, token: str, word: str) -> bool:
        """Of two that have one stem, in lower case."""
        return True

    def with_terms_inflected(self, tokens: list[str], terms: Container[str]) -> list[str]:
        """A translation in which a glossary's terms fit the words after them."""
        return tokens

    @cached_property
    def _stem(self) -> Callable[[str], str] | None:
        import snowballstemmer

        name = self.name.lower().partition(" ")[0]
        return (
            lru_cache(1 << 16)(snowballstemmer.stemmer(name).stemWord)
            if name in snowballstemmer.algorithms()
            else None
        )

    def romanised(self, word: str) -> str:
        """In Latin letters, if it is not already and has a reading."""
        return ""

    def word_class(self, word: str) -> str:
        """A dictionary's part of speech, for a word that the grammar lacks."""
        return ""

    def scoring_tokeniser(self, references: Sequence[str]) -> str:
        """The name of sacreBLEU's."""
        return "13a" if has_spaces(references) else "char"

    def for_scoring(self, texts: Texts) -> tuple[Texts, str]:
        """Outputs and references as sacreBLEU's tokeniser should get them, and a note for the signature."""
        return texts, ""

    @cached_property
    def numerals(self) -> Numerals:
        from f2s.languages.numbers import LocalNumerals

        return LocalNumerals(self.locale) if self.locale else Numerals()

    @cached_property
    def treebanks(self) -> "Conventions":
        from f2s.syntax.treebank.conventions import Conventions

        return Conventions(self.code)

    def unknown_words(self, target: "Language") -> "Treatment":
        from f2s.unknown.steps import DICTIONARY, RELATIVES, Treatment

        return Treatment([DICTIONARY, RELATIVES])
