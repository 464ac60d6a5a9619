"""A scorer for the reranker: how close a hypothesis is to its source in length."""

from collections.abc import Sequence

import numpy as np

from f2s.decode.nbest import NBestList
from f2s.rerank.scorers import Round, Sources
from f2s.tune.metrics import Floats


class Closeness:
    name = "closeness"
    round: Round = "lm"

    def score(self, sources: Sources, lists: Sequence[NBestList]) -> list[Floats]:
        pairs = zip(sources, lists, strict=True)
        return [-abs(np.diff(nbest.offsets) - len(source)).astype(float) for source, nbest in pairs]


SCORER = Closeness()
