"""Spanish."""

from collections.abc import Sequence

from f2s.languages.base import Language
from f2s.text.punctuation import SENTENCE_ENDS
from f2s.text.scripts import Script

_OPENER = {"?": "¿", "!": "¡"}


class Spanish(Language):
    script = Script.LATIN

    def detokenize(self, tokens: Sequence[str]) -> str:
        """A question or an exclamation gets its opening mark, if it has none."""
        result, begin = list[str](), 0
        for token in tokens:
            if token in _OPENER and result[begin:] and not {"¿", "¡"} & set(result[begin:]):
                result.insert(begin + (result[begin] in ('"@', "«", "“", "(")), _OPENER[token])
            result.append(token)
            if token in SENTENCE_ENDS or (begin == len(result) - 1 and token in ('"', "»", "”", ")")):
                begin = len(result)
        return super().detokenize(result)


LANGUAGE = Spanish("es")
