"""A metric: the share of sentences that equal a reference."""

import numpy as np

from f2s.decode.nbest import NBestList
from f2s.tune.metrics import Floats, Metric, References


class Exact(Metric):
    size = 2

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        right = [list(tokens) for tokens in references]
        return np.array([(nbest.hypothesis(at) in right, 1) for at in range(len(nbest))], float)

    def score(self, totals: Floats) -> Floats:
        return np.asarray(100 * totals[..., 0] / np.maximum(totals[..., 1], 1))
