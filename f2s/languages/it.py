"""Italian."""

from f2s.languages.elision import Eliding


class Italian(Eliding):
    elided = "[cdlmnstv]|gl|un|(?:a|co|da|de|ne|que|su)ll|quest|dov|com|cos|senz|tutt|anch|nessun|sant"


LANGUAGE = Italian("it")
