"""The steps that a language pair takes with an unknown word."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from f2s.decode.marks import Offer
from f2s.meaning.word import Word
from f2s.text.scripts import is_native
from f2s.unknown.splitting import split_word

if TYPE_CHECKING:
    from f2s.unknown.words import UnknownWords

Sample = Iterable[tuple[Sequence[str], Sequence[str]]]


class Role(Enum):
    WORD = auto()
    NAME = auto()
    SURNAME = auto()
    """In a full name."""


@dataclass(frozen=True)
class Step:
    name: str
    """Of the setting that turns it off."""
    find: Callable[["UnknownWords", str, Role], Sequence[str] | None]
    """Tokens for a word, or none."""
    replaces: bool = False
    """Whether they are known source words to use in its place, and not its translation."""


@dataclass(frozen=True)
class Treatment:
    steps: Sequence[Step]
    """The first that finds something wins."""
    roles: Callable[[Sequence[str]], list[Role]] = lambda tokens: [Role.WORD] * len(tokens)
    rejoin: Callable[["UnknownWords", list[Word]], list[Word]] = lambda _, words: words
    """Undoes the tokeniser's cuts in words that it did not know."""
    learn: Callable[[Mapping[str, int], Sample], dict[str, Any]] = lambda _known, _sample: {}
    """Further fields of the lexicon, from the words that have rules and a sample of the corpus."""
    offers: Callable[["UnknownWords", Sequence[str]], Iterable[Offer]] | None = None
    """Other ways to read a sentence's words, for the decoder to choose from."""


def _look_up(unknown: "UnknownWords", word: str, _: Role) -> list[str]:
    dictionary = unknown.lexicon.dictionary
    return unknown.target.tokenize(dictionary.get(word) or dictionary.get(word.lower()) or "")


def _split(unknown: "UnknownWords", word: str, role: Role) -> list[str] | None:
    """A name is not the sum of its characters' meanings."""
    return (
        split_word(word, unknown.lexicon.counts, unknown.total)
        if role is Role.WORD and is_native(word)
        else None
    )


def _transliterate(unknown: "UnknownWords", word: str, _: Role) -> list[str] | None:
    text = unknown.transliterator and unknown.transliterator.transliterate(word)
    return [text] if text else None


def _relative(unknown: "UnknownWords", word: str, _: Role) -> list[str] | None:
    return [found] if (found := unknown.relatives.of(word)) else None


RELATIVES = Step("variants", _relative, replaces=True)
DICTIONARY = Step("dictionary", _look_up)
SPLITTING = Step("splitting", _split, replaces=True)
TRANSLITERATION = Step("transliteration", _transliterate)
