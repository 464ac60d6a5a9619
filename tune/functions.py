"""Metrics that are functions of finished text: the user's own, and BERTScore."""

import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import numpy as np

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.text.lines import batched
from f2s.tune.metrics import Bleu, Floats, Metric, References, Text
from f2s.tune.terms import Term

T = TypeVar("T")
Function = Callable[[list[str], list[str], list[str]], Sequence[float]]
"""Takes sources, hypotheses and references, and gives a score for each. Higher is better."""

BATCH = 50_000
"""The most hypotheses in one call."""


class Remembered:
    """Asks its function just once about any hypothesis for one source and reference."""

    def __init__(self, function: Function, name: str) -> None:
        self._function, self._name, self._known = function, name, dict[tuple[str, str, str], float]()

    def __call__(self, texts: Sequence[Text]) -> list[Floats]:
        """Each hypothesis has its score against its best reference."""
        asked = (
            (text.source, own, theirs)
            for text in texts
            for theirs in text.references
            for own in text.hypotheses
        )
        for batch in batched(dict.fromkeys(one for one in asked if one not in self._known), BATCH):
            self._known.update(zip(batch, self._checked(*map(list, zip(*batch, strict=True))), strict=True))
        return [
            np.max(
                [
                    [self._known[text.source, own, theirs] for own in text.hypotheses]
                    for theirs in text.references
                ],
                0,
            )
            for text in texts
        ]

    def _checked(self, sources: list[str], hypotheses: list[str], references: list[str]) -> list[float]:
        size, found = len(hypotheses), self._function(sources, hypotheses, references)
        try:
            scores = np.array(list(map(float, found)))
        except (TypeError, ValueError, RuntimeError):
            raise UserError(
                f"the metric {self._name} must return a number for each hypothesis, in a list"
            ) from None
        if len(scores) != size:
            raise UserError(
                f"the metric {self._name} returned {len(scores):,} scores for {size:,} hypotheses"
            )
        if not np.isfinite(scores).all():
            raise UserError(f"the metric {self._name} returned {scores[~np.isfinite(scores)][0]} for a score")
        return scores.tolist()  # type: ignore[no-any-return]


class Mean(Metric):
    """The mean of sentences' scores. The statistics, which may not be negative: gain, loss, and 1."""

    size, digits = 3, None

    def __init__(self, title: str) -> None:
        self.title = title

    @staticmethod
    def rows(scores: Floats) -> Floats:
        return np.stack([scores.clip(0), (-scores).clip(0), np.ones_like(scores)], -1)

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        raise UserError(f"{self.title} needs the finished text, and not tokens")

    def value(self, totals: Floats) -> Floats:
        return np.asarray((totals[..., 0] - totals[..., 1]) / np.maximum(totals[..., 2], 1e-9))

    def score(self, totals: Floats) -> Floats:
        return self.scale * self.value(totals)


class OfText(Mean):
    """Its units may be any. So it is scaled to vary as much as BLEU, in the first lists that it meets."""

    reads_text = True

    def __init__(self, title: str, scores: Remembered, model: str = "") -> None:
        super().__init__(title)
        self._scores, self._is_scaled, self.model = scores, False, model

    def tables(
        self, lists: Sequence[NBestList], references: Sequence[References], texts: Sequence[Text] = ()
    ) -> list[Floats]:
        if len(texts) != len(lists):
            return super().tables(lists, references)
        found, bleu = self._scores(texts), Bleu()
        if not self._is_scaled and (ours := sum(scores.std() for scores in found if len(scores))):
            theirs = sum(
                bleu.sentences(table).std() for table in bleu.tables(lists, references) if len(table)
            )
            self.scale, self._is_scaled = float((theirs or len(lists)) / ours), True
        return list(map(self.rows, found))


def users_function(term: Term) -> Remembered:
    path = term.file()
    return _loaded(term._replace(weight=1), path.resolve(), path.read_bytes())


@cache
def _loaded(term: Term, path: Path, source: bytes) -> Remembered:
    def run(call: Callable[[], T]) -> T:
        try:
            with redirect_stdout(sys.stderr):  # Ours may be JSON.
                return call()
        except (Exception, SystemExit) as error:
            lines = [
                frame.lineno
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename == str(path)
            ]
            place = f"{path}, line {lines[-1]}" if lines else path
            raise UserError(
                f"{place}: the metric {term.name} failed with {type(error).__name__}: {error}"
            ) from error

    module = run(lambda: _module_of(path, source) if term.is_file else import_module(term.place))
    if not callable(function := getattr(module, term.name, None)):
        raise UserError(f"{path} has no function {term.name}(sources, hypotheses, references)")

    def call(*texts: list[str]) -> Sequence[float]:
        found = run(lambda: function(*texts))
        return run(lambda: list(found)) if isinstance(found, Iterator) else found

    return Remembered(call, term.name)


@cache
def _module_of(path: Path, source: bytes) -> ModuleType:
    """Python's own import would trust its compiled copy of a file that changed within the same second."""
    module = ModuleType(f"f2s_metric_{len(sys.modules)}")
    sys.modules[module.__name__], module.__file__ = module, str(path)
    sys.path.append(str(path.parent))
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module
