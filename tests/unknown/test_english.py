import pytest

from f2s.meaning.word import Word
from f2s.unknown.lexicon import Lexicon
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.words import UnknownWords

KNOWN = "Manyoshu MUSO Koshu advancement enlightenment poetry select rote statu new William Hose house"


def prepared(word, **settings):
    lexicon = Lexicon(counts=dict.fromkeys(KNOWN.split(), 1), dictionary={"houses": "家々"})
    return UnknownWords("en", "ja", UnknownSettings(**settings), lexicon).prepare([Word(word)])[0].text


@pytest.mark.parametrize(
    ("word", "known"),
    [
        ("Man'yoshu", "Manyoshu"),
        ("MUSOU", "MUSO"),
        ("Koushuu", "Koshu"),
        ("Advancement", "advancement"),
        ("enlightenments", "enlightenment"),
        ("House", "house"),
        ("poetries", "poetry"),
    ],
)
def test_an_unknown_word_becomes_a_known_form_of_itself(word, known):
    assert prepared(word) == known
    assert prepared(word, variants=False) == word


@pytest.mark.parametrize("word", ["SELECT", "route", "status", "news", "Williams", "houses", "Shuntarou"])
def test_other_words_stay(word):
    assert prepared(word) == word
