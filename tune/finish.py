"""The decoder's tokens as a metric will meet them in the finished text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from f2s.decode.nbest import NBestList
from f2s.text.punctuation import unmarked
from f2s.text.subwords import JOINER

_FIRST_LETTER = re.compile(r"^[^\w\n]*\w", re.MULTILINE)


@dataclass(frozen=True)
class Finish:
    """It takes whole lists at a time, at a tenth of the cost of finishing each hypothesis."""

    raw: bool = True
    capitals: bool = True
    spaced: bool = True
    """If not, each character counts as a word."""

    def __call__(self, nbest: NBestList) -> NBestList:
        """Pieces become words, punctuation loses its marks, and the first word gets its capital."""
        if not self.raw or not len(nbest):
            return nbest
        texts = [word[1:] if word[0] == JOINER else f" {unmarked(word)}" for word in nbest.words]
        text = "".join(
            np.array([*texts, "\n"], object)[np.insert(nbest.tokens, nbest.offsets[1:-1], -1)].tolist()
        )
        if self.capitals:
            text = _FIRST_LETTER.sub(lambda match: match[0].upper(), text)
        lines = [line.split() if self.spaced else list(line.replace(" ", "")) for line in text.split("\n")]
        words = NBestList.of(lines, (), [()] * len(lines))
        return replace(words, names=nbest.names, features=nbest.features)

    def references(self, references: Sequence[Sequence[str]]) -> list[list[str]]:
        done = self(NBestList.of(references, (), [()] * len(references)))
        return list(map(done.hypothesis, range(len(done))))
