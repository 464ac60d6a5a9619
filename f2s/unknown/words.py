"""The treatment of unknown words, before decoding and after it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import regex

from f2s.decode.marks import Offer
from f2s.folders import Folder
from f2s.languages import language
from f2s.languages.ja.transliterate import Transliterator
from f2s.meaning.word import Word
from f2s.text.scripts import Script, is_native
from f2s.text.verbatim import is_verbatim
from f2s.unknown.guesses import RARE, Split, guesses
from f2s.unknown.lexicon import LEXICON, TRANSLITERATOR, UNKNOWN_WORDS, Lexicon
from f2s.unknown.relatives import Relatives
from f2s.unknown.removal import remove_foreign
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.steps import Role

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
        self.src, self.trg = language(src).code, language(trg).code
        self.settings, self.lexicon = settings, lexicon
        self.source, self.target, self.transliterator = language(src), language(trg), transliterator
        self.total = sum(lexicon.counts.values())
        self._treatment = self.source.unknown_words(self.target)
        self._steps = [step for step in self._treatment.steps if getattr(settings, step.name)]

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.src, self.trg, self.settings, self.lexicon, self.transliterator)

    @classmethod
    def load(cls, folder: Path, src: str, trg: str, settings: UnknownSettings) -> Self:
        """Read what `train_unknown` wrote."""
        Folder(folder, UNKNOWN_WORDS).open()
        return cls(
            src, trg, settings, Lexicon.load(folder / LEXICON), Transliterator.load(folder / TRANSLITERATOR)
        )

    @cached_property
    def relatives(self) -> Relatives:
        return Relatives(self.lexicon.counts)

    def is_known(self, token: str) -> bool:
        """Whether a token needs no treatment: it has a rule, or is not a word to translate."""
        return bool(
            self.lexicon.counts.get(token) or not _HAS_LETTER.search(token) or is_verbatim(token, self.src)
        )

    def prepare(self, words: Iterable[Word], split: Split | None = None) -> list[Word]:
        """Replace words that the corpus lacks by known ones, or else give them a translation.

        A word of the corpus without a rule of its own waits for `finish`, since a longer rule may cover it.
        With `split`, which cuts target words into their pieces, rare words get guesses.
        """
        words = self._treatment.rejoin(self, list(words))
        if not split and not any(map(self.is_new, words)):
            return words
        parts = self._treatment.roles([word.text for word in words])
        return [
            new for word, role in zip(words, parts, strict=True) for new in self._prepared(word, role, split)
        ]

    def offers(self, words: Sequence[Word]) -> list[Offer]:
        if not (self.settings.names and self._treatment.offers):
            return []
        found = self._treatment.offers(self, [word.text for word in words])
        return [
            one for one in found if not any(word.term or word.quantity for word in words[one.begin : one.end])
        ]

    def translate(self, word: str, role: Role = Role.WORD) -> list[str] | None:
        """Target tokens for a source word, found without the rules."""
        found = (step.find(self, word, role) for step in self._steps if not step.replaces)
        return next((list(tokens) for tokens in found if tokens), None)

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
        if self.target.script is Script.LATIN and self.settings.removal:
            return remove_foreign(result, keep)
        return result, []

    def _is_foreign(self, token: str) -> bool:
        return self.target.script is Script.LATIN and is_native(token)

    def is_new(self, word: Word) -> bool:
        return (
            word.given is None
            and not word.quantity
            and word.text not in self.lexicon.counts
            and not self.is_known(word.text)
        )

    def _prepared(self, word: Word, role: Role, split: Split | None) -> list[Word]:
        first, *others = self._replace(word.text, role) if (is_new := self.is_new(word)) else [word]
        is_rare = (
            self.lexicon.counts.get(word.text, 0) <= RARE
            and word.text[0].isalpha()
            and not is_verbatim(word.text, self.src)
        )
        if split and is_rare and first.given is None and not first.quantity and not others:
            first = replace(first, guesses=guesses(word.text, is_new, split))
        return [first, *others]

    def _replace(self, word: str, role: Role) -> list[Word]:
        for step in self._steps:
            if tokens := step.find(self, word, role):
                return list(map(Word, tokens)) if step.replaces else [Word(word, tokens)]
        return [Word(word)]
