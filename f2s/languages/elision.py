"""What French, Italian and Catalan share: an apostrophe ends a short word, as in l'eau."""

from collections.abc import Sequence

import regex

from f2s.languages.base import Language
from f2s.text.scripts import Script

_CURLY = regex.compile(r"(?<=\p{L})’(?=\p{L})")


class Eliding(Language):
    script = Script.LATIN
    has_elision = True
    elided: str
    """A pattern for what stands before the apostrophe."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        elided = self.elided
        self._word = regex.compile(rf"(?i)((?:{elided})')(\p{{L}}.*)")
        self._loose = regex.compile(rf"(?i)(?<=\b(?:{elided})') (?=[\p{{L}}\p{{N}}])")

    def tokenize(self, line: str) -> list[str]:
        tokens: list[str] = []
        for token in super().tokenize(_CURLY.sub("'", line)):
            while "'" in token and (match := self._word.fullmatch(token)):
                tokens.append(match[1])
                token = match[2]
            tokens.append(token)
        return tokens

    def detokenize(self, tokens: Sequence[str]) -> str:
        return self._loose.sub("", super().detokenize(tokens))
