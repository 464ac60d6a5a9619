"""Japanese words that the rules lack."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import regex

from f2s.decode.marks import Offer
from f2s.languages.cjk.characters import CONVERSION, convert
from f2s.languages.ja.names import full_names, has_capital_surnames, learn_readings, roles
from f2s.languages.ja.romanise import is_hiragana, romanise
from f2s.languages.ja.unidic import entry
from f2s.meaning.word import Word
from f2s.unknown.steps import SPLITTING, TRANSLITERATION, Role, Sample, Step, Treatment

if TYPE_CHECKING:
    from f2s.unknown.words import UnknownWords

_KATAKANA = regex.compile("[ァ-ヺー]{1,30}")
_SCRAP = 2
"""So few katakana are seldom a word."""


def commonest_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    return {key: word for word in sorted(counts, key=counts.__getitem__) for key in entry(word).lexemes}


def _learn(known: Mapping[str, int], _: Sample) -> dict[str, Any]:
    return {"spellings": commonest_spellings(known)}


def _learn_names_too(known: Mapping[str, int], sample: Sample) -> dict[str, Any]:
    return _learn(known, sample) | {
        "capital_surnames": has_capital_surnames(sample),
        "readings": learn_readings(known),
    }


def _variant(unknown: "UnknownWords", word: str, _: Role) -> list[str]:
    lexemes = () if is_hiragana(word) and len(word) < 3 else entry(word).lexemes
    return list(filter(None, map(unknown.lexicon.spellings.get, lexemes)))[:1]


def _look_up(unknown: "UnknownWords", word: str, _: Role = Role.WORD) -> list[str]:
    dictionary = unknown.lexicon.dictionary
    return unknown.target.tokenize(
        dictionary.get(word) or dictionary.get(entry(word).base) or entry(word).original
    )


def _romanise(unknown: "UnknownWords", word: str, role: Role) -> list[str]:
    text = romanise(word) or romanise(convert(word, "ja", foreign=True))
    if role is Role.SURNAME and unknown.lexicon.capital_surnames:
        return text.upper().split()
    return (text if role is Role.WORD and not entry(word).is_noun else text.title()).split()


def _offers(unknown: "UnknownWords", tokens: Sequence[str]) -> Iterable[Offer]:
    lexicon = unknown.lexicon
    return full_names(tokens, lexicon.readings, lexicon.capital_surnames)


def _rejoin(unknown: "UnknownWords", words: list[Word]) -> list[Word]:
    """MeCab cuts a foreign name that it lacks into scraps, such as アフラ and シア. Undo that."""
    settings, joined = unknown.settings, list[Word]()
    for word in words:
        pair = [*joined[-1:], word]
        if (
            (settings.transliteration or settings.romanisation)
            and all(not one.term and _KATAKANA.fullmatch(one.text) for one in pair)
            and min(len(one.text) for one in pair) <= _SCRAP
            and any(
                unknown.is_new(one) and not (settings.dictionary and _look_up(unknown, one.text))
                for one in pair
            )
        ):
            joined[-1:] = [Word("".join(one.text for one in pair))]
        else:
            joined.append(word)
    return joined


_FIRST = Step("variants", _variant, replaces=True), Step("dictionary", _look_up), SPLITTING
INTO_LATIN = Treatment(
    [*_FIRST, TRANSLITERATION, Step("romanisation", _romanise)], roles, _rejoin, _learn_names_too, _offers
)
INTO_CHINESE = Treatment([*_FIRST, CONVERSION], roles, learn=_learn)
