"""What several memories offer for a sentence."""

from collections.abc import Callable, Sequence

import regex
from rapidfuzz.distance import Indel

from f2s.markup.inline import without_tags
from f2s.memory.exact import known_translation
from f2s.memory.store import Store, key_of
from f2s.text.scripts import CJK

WEIGHT = 1.5
"""Of the feature memory against that of lm, where tuning has set none."""

_LEAST_SIMILARITY, _MATCHES, _LONGEST = 0.3, 3, 2000
_BY_ORDER, _EACH_WORD = (1, 0.7, 0.4, 0.2), -0.7
"""A perfect match's values for n-grams of each size, and what keeps the output from growing by them."""
_UNIT = regex.compile(rf"[{CJK}]|[\w--[{CJK}]]{{1,8}}|\S", regex.V1)


class Memories:
    def __init__(
        self, exact: Sequence[Store], near: Sequence[Store], tokenize: Callable[[str], list[str]]
    ) -> None:
        """The first store that knows a sentence wins. `tokenize` gives the decoder's target tokens."""
        self.exact, self.near, self._tokenize = exact, near, tokenize

    def translation(self, source: str) -> str | None:
        return next(
            filter(None, (known_translation(source, store.alike(source)) for store in self.exact)), None
        )

    def bonuses(self, source: str) -> str:
        """The n-grams of the near matches' translations, for the decoder. A closer match gives them more."""
        units, values = _units(source), dict[str, float]()
        found = [
            (Indel.normalized_similarity(units, _units(old)), without_tags(target))
            for store in self.near
            for old, target in store.near(source)
            if len(old) + len(target) <= _LONGEST
        ]
        for similarity, text in sorted(found, key=lambda match: -match[0])[:_MATCHES]:
            if (value := (similarity - _LEAST_SIMILARITY) / (1 - _LEAST_SIMILARITY)) <= 0:
                break
            values.setdefault("", _EACH_WORD * value)
            for tokens in map(self._tokenize, dict.fromkeys([text, text[:1].lower() + text[1:]])):
                for size, share in enumerate(_BY_ORDER, 1):
                    for at in range(len(tokens) - size + 1):
                        values.setdefault(" ".join(tokens[at : at + size]), share * value)
        return "".join(f"{value:.3f} {ngram}\n" for ngram, value in values.items())


def is_close(bonuses: str) -> bool:
    """Whether they are from a match that shares about 60% of the sentence, or more."""
    return float(bonuses.partition(" ")[0] or 0) / _EACH_WORD > 0.43


def _units(text: str) -> list[str]:
    return _UNIT.findall(key_of(text).lower())
