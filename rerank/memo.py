"""The scores that networks have given, so that search, rescoring and tuning work none out twice."""

from collections.abc import Sequence

import numpy as np

from f2s.decode.nbest import NBestList
from f2s.rerank.scorers import Scorer, Sources
from f2s.tune.metrics import Floats

_Key = tuple[str, tuple[str, ...], tuple[str, ...]]


class Memo:
    def __init__(self) -> None:
        self._known: dict[_Key, float] = {}

    def note(self, name: str, source: Sequence[str], nbest: NBestList, scores: Floats) -> None:
        self._known.update(zip(_keys(name, source, nbest), scores.tolist(), strict=True))

    def score(self, scorer: Scorer, sources: Sources, lists: Sequence[NBestList]) -> list[Floats]:
        keys = [_keys(scorer.name, source, nbest) for source, nbest in zip(sources, lists, strict=True)]
        new = [
            nbest.chosen(np.flatnonzero([key not in self._known for key in own]))
            for nbest, own in zip(lists, keys, strict=True)
        ]
        for source, nbest, scores in zip(sources, new, scorer.score(sources, new), strict=True):
            self.note(scorer.name, source, nbest, scores)
        return [np.array([self._known[key] for key in own]) for own in keys]


def _keys(name: str, source: Sequence[str], nbest: NBestList) -> list[_Key]:
    given = tuple(source)
    return [(name, given, tuple(nbest.hypothesis(at))) for at in range(len(nbest))]
