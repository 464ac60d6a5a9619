"""A language: German, with its negations. Everything else is the default."""

from f2s.languages.base import Language
from f2s.meaning.negation import Negation, any_of


class German(Language):
    negation = Negation(
        plain=any_of(r"nicht nichts nie niemals niemand kein(?:e[mnrs]?)? ohne"),
        idioms=any_of("nicht~nur"),
        usual=("nicht", "kein"),
    )


LANGUAGE = German("de")
