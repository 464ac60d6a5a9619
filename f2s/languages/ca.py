"""Catalan."""

from f2s.languages.elision import Eliding


class Catalan(Eliding):
    elided = "[dlmnst]"


LANGUAGE = Catalan("ca")
