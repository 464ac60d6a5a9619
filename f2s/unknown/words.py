"""The treatment of unknown words, before decoding and after it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import regex

from f2s.text.romanise import is_hiragana, romanise
from f2s.text.segmenters import is_native
from f2s.text.tokenizer import Tokenizer
from f2s.text.verbatim import is_verbatim
from f2s.unknown.characters import convert
from f2s.unknown.glossary import Word
from f2s.unknown.lexicon import LEXICON, Lexicon
from f2s.unknown.removal import remove_foreign
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.splitting import split_word
from f2s.unknown.unidic import entry

_HAS_LETTER = regex.compile(r"\p{L}")


class UnknownWords:
    """Call `prepare` on a sentence before it is parsed, and `finish` on its translation."""

    def __init__(self, src: str, trg: str, settings: UnknownSettings, lexicon: Lexicon) -> None:
        self.src, self.trg, self.settings, self.lexicon = src, trg, settings, lexicon
        self._total = sum(lexicon.counts.values())
        self._target = Tokenizer(trg)

    @classmethod
    def load(cls, folder: Path, src: str, trg: str, settings: UnknownSettings) -> Self:
        """Read what `train_unknown` wrote."""
        return cls(src, trg, settings, Lexicon.load(folder / LEXICON))

    def is_known(self, token: str) -> bool:
        """Whether a token needs no treatment: it has a rule, or is not a word to translate."""
        return bool(
            self.lexicon.counts.get(token) or not _HAS_LETTER.search(token) or is_verbatim(token, self.src)
        )

    def prepare(self, words: Iterable[Word]) -> Iterator[Word]:
        """Replace words that the corpus lacks by known ones, or else give them a translation."""
        for word in words:
            text = word.text
            if word.given is not None or text in self.lexicon.counts or self.is_known(text):
                yield word
            elif variant := self._variant(text):
                yield Word(variant)
            elif not self._look_up(text) and (parts := self._split(text)):
                yield from map(Word, parts)
            else:
                yield Word(text, self.translate(text))

    def translate(self, word: str) -> list[str] | None:
        """Target tokens for a source word, found without the rules."""
        if text := self._look_up(word):
            return self._target.tokenize(text)
        text = self._romanise(word) or self._convert(word)
        return [text] if text else None

    def finish(
        self, tokens: Sequence[str], copied: Collection[str], keep: Collection[str]
    ) -> tuple[list[str], list[str]]:
        """Treat the `copied` source words in a line's translation, and any Japanese or Chinese in English.

        Tokens in `keep` stay. Return the new tokens, and those that were removed.
        """
        result: list[str] = []
        for token in tokens:
            is_unknown = token not in keep and (token in copied or self._is_foreign(token))
            result += (is_unknown and self.translate(token)) or [token]
        if self.trg == "en" and self.settings.removal:
            return remove_foreign(result, keep)
        return result, []

    def _is_foreign(self, token: str) -> bool:
        return self.trg == "en" and is_native(token)

    def _variant(self, word: str) -> str | None:
        if not self.settings.variants or self.src != "ja" or (is_hiragana(word) and len(word) < 3):
            return None
        return self.lexicon.spellings.get(entry(word).lexeme)

    def _look_up(self, word: str) -> str | None:
        if not self.settings.dictionary:
            return None
        dictionary = self.lexicon.dictionary
        if self.src != "ja":
            return dictionary.get(word) or dictionary.get(word.lower())
        original = entry(word).original if self.trg == "en" else None
        return dictionary.get(word) or dictionary.get(entry(word).base) or original

    def _split(self, word: str) -> list[str] | None:
        """A name is not the sum of its characters' meanings."""
        if not self.settings.splitting or not is_native(word) or (self.src == "ja" and entry(word).is_name):
            return None
        return split_word(word, self.lexicon.counts, self._total)

    def _romanise(self, word: str) -> str:
        if not self.settings.romanisation or (self.src, self.trg) != ("ja", "en"):
            return ""
        text = romanise(word) or romanise(convert(word, "ja", foreign=True))
        case = self.lexicon.cases.get(entry(word).kind, "title")
        return {"lower": text, "title": text.title(), "upper": text.upper()}[case]

    def _convert(self, word: str) -> str:
        if not self.settings.conversion or "en" in (self.src, self.trg):
            return ""
        return convert(word, self.trg, foreign=True)
