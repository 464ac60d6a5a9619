"""What the reranker asks of anything that scores hypotheses."""

from collections.abc import Sequence
from importlib import import_module
from typing import Literal, Protocol

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.tune.metrics import Floats

Sources = Sequence[Sequence[str]]
Round = Literal["lm", "forward", "all"]
"""Each adds scorers to those before it, and has weights of its own. The last sees only the shortlist."""

SCORERS: dict[str, str] = {}
"""For each name that `rerank.scorers` may have, a module with a `SCORER`."""


class Scorer(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def round(self) -> Round: ...
    def score(self, sources: Sources, lists: Sequence[NBestList]) -> Sequence[Floats]:
        """A value for each hypothesis of each list. Higher is better: no scorer gets a negative weight.

        Several threads may call it at once.
        """


def named_scorer(name: str) -> Scorer:
    if name not in SCORERS:
        raise UserError(f"this f2s has no scorer {name}")
    scorer: Scorer = import_module(SCORERS[name]).SCORER
    return scorer
