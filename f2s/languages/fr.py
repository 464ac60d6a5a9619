"""French."""

from collections.abc import Sequence

import regex

from f2s.languages.elision import Eliding

_HIGH = regex.compile("[;:!?]+|»")
_GAP = "\0"
_AROUND_GAP = regex.compile(" ?\0 ?")


class French(Eliding):
    elided = "[cçdjlmnst]|(?:jus|lors|puis|quoi)?qu"

    def detokenize(self, tokens: Sequence[str]) -> str:
        """A no-break space goes before high punctuation, and inside guillemets."""
        spaced = [
            part
            for token in tokens
            for part in (
                [_GAP, token] if _HIGH.fullmatch(token) else [token, _GAP] if token == "«" else [token]
            )
        ]
        return _AROUND_GAP.sub("\xa0", super().detokenize(spaced)).strip()


LANGUAGE = French("fr")
