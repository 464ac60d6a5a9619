"""Indonesian."""

from f2s.languages.base import Language
from f2s.meaning.negation import Negation, any_of
from f2s.text.scripts import Script

_NEGATIONS = any_of("""
    tidak tak bukan belum jangan tanpa tiada
    tdk n?g+a+k* n?g+k e?ng+a+k* kagak? ndak gada gaada gabisa gamau gatau
    bkn bukn blm blom blum belom jgn jngn
""")
"""The standard ones, and then those of chat."""


class Indonesian(Language):
    script = Script.LATIN
    negation = Negation(plain=f"(?i:{_NEGATIONS})")


LANGUAGE = Indonesian("id")
