"""The treatment of unknown words, before decoding and after it."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Self

import regex

from f2s.folders import Folder
from f2s.meaning.word import Word
from f2s.text.romanise import is_hiragana, romanise
from f2s.text.segmenters import is_native
from f2s.text.tokenizer import Tokenizer
from f2s.text.verbatim import is_verbatim
from f2s.unknown.characters import convert
from f2s.unknown.english import english_variants
from f2s.unknown.lexicon import LEXICON, TRANSLITERATOR, UNKNOWN_WORDS, Lexicon
from f2s.unknown.names import Role, roles
from f2s.unknown.removal import remove_foreign
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.splitting import split_word
from f2s.unknown.transliterate import Transliterator
from f2s.unknown.unidic import entry

_KATAKANA = regex.compile("[ァ-ヺー]{1,30}")
_SCRAP = 2
"""So few katakana are seldom a word."""
_HAS_LETTER = regex.compile(r"\p{L}")


class UnknownWords:
    """Call `prepare` on a sentence before it is parsed, and `finish` on its translation."""

    def __init__(
        self,
        src: str,
        trg: str,
        settings: UnknownSettings,
        lexicon: Lexicon,
        transliterator: Transliterator | None = None,
    ) -> None:
        self.src, self.trg, self.settings, self.lexicon = src, trg, settings, lexicon
        self._transliterator = transliterator if settings.transliteration else None
        self._total = sum(lexicon.counts.values())
        self._target = Tokenizer(trg)

    @classmethod
    def load(cls, folder: Path, src: str, trg: str, settings: UnknownSettings) -> Self:
        """Read what `train_unknown` wrote."""
        Folder(folder, UNKNOWN_WORDS).open()
        return cls(
            src, trg, settings, Lexicon.load(folder / LEXICON), Transliterator.load(folder / TRANSLITERATOR)
        )

    def is_known(self, token: str) -> bool:
        """Whether a token needs no treatment: it has a rule, or is not a word to translate."""
        return bool(
            self.lexicon.counts.get(token) or not _HAS_LETTER.search(token) or is_verbatim(token, self.src)
        )

    def prepare(self, words: Iterable[Word]) -> list[Word]:
        """Replace words that the corpus lacks by known ones, or else give them a translation.

        A word of the corpus without a rule of its own waits for `finish`, since a longer rule may cover it.
        """
        words = self._rejoin(words)
        if not any(map(self._is_new, words)):
            return words
        parts = roles([word.text for word in words]) if self.src == "ja" else [Role.WORD] * len(words)
        return [
            new
            for word, role in zip(words, parts, strict=True)
            for new in (self._replace(word.text, role) if self._is_new(word) else [word])
        ]

    def translate(self, word: str, role: Role = Role.WORD) -> list[str] | None:
        """Target tokens for a source word, found without the rules."""
        if text := self._look_up(word):
            return self._target.tokenize(text) or None
        text = self._transliterate(word) or self._romanise(word, role) or self._convert(word)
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

    def _is_new(self, word: Word) -> bool:
        return (
            word.given is None
            and not word.quantity
            and word.text not in self.lexicon.counts
            and not self.is_known(word.text)
        )

    def _rejoin(self, words: Iterable[Word]) -> list[Word]:
        """MeCab cuts a foreign name that it lacks into scraps, such as アフラ and シア. Undo that."""
        joined: list[Word] = []
        for word in words:
            pair = [*joined[-1:], word]
            if (
                self.trg == "en"
                and (self.settings.transliteration or self.settings.romanisation)
                and all(not one.term and _KATAKANA.fullmatch(one.text) for one in pair)
                and min(len(one.text) for one in pair) <= _SCRAP
                and any(self._is_new(one) and not self._look_up(one.text) for one in pair)
            ):
                joined[-1:] = [Word("".join(one.text for one in pair))]
            else:
                joined.append(word)
        return joined

    def _replace(self, word: str, role: Role) -> list[Word]:
        if variant := self._variant(word):
            return [Word(variant)]
        # A name is not the sum of its characters' meanings.
        if role is Role.WORD and not self._look_up(word) and (parts := self._split(word)):
            return [Word(part) for part in parts]
        return [Word(word, self.translate(word, role))]

    def _variant(self, word: str) -> str | None:
        if self.settings.variants and self.src == "en" and not self._look_up(word):  # A variant is a guess.
            return next(filter(self.lexicon.counts.get, english_variants(word)), None)
        if not self.settings.variants or self.src != "ja" or (is_hiragana(word) and len(word) < 3):
            return None
        return next(filter(None, map(self.lexicon.spellings.get, entry(word).lexemes)), None)

    def _look_up(self, word: str) -> str | None:
        if not self.settings.dictionary:
            return None
        dictionary = self.lexicon.dictionary
        if self.src != "ja":
            return dictionary.get(word) or dictionary.get(word.lower())
        return dictionary.get(word) or dictionary.get(entry(word).base) or entry(word).original

    def _split(self, word: str) -> list[str] | None:
        if not self.settings.splitting or not is_native(word):
            return None
        return split_word(word, self.lexicon.counts, self._total)

    def _transliterate(self, word: str) -> str | None:
        return self._transliterator.transliterate(word) if self._transliterator else None

    def _romanise(self, word: str, role: Role) -> str:
        if not self.settings.romanisation or (self.src, self.trg) != ("ja", "en"):
            return ""
        text = romanise(word) or romanise(convert(word, "ja", foreign=True))
        if role is Role.SURNAME and self.lexicon.capital_surnames:
            return text.upper()
        return text if role is Role.WORD and not entry(word).is_noun else text.title()

    def _convert(self, word: str) -> str:
        if not self.settings.conversion or "en" in (self.src, self.trg):
            return ""
        return convert(word, self.trg, foreign=True)
