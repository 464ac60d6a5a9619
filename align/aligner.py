"""Unsupervised word alignment."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from f2s._native import align as native
from f2s.align import units
from f2s.align.learned import Learned
from f2s.align.links import Link
from f2s.align.settings import AlignSettings
from f2s.progress import progress
from f2s.text.lines import batched, check_parallel
from f2s.text.units import form
from f2s.workers import Workers

logger = logging.getLogger(__name__)

_BATCH = 2000


@dataclass(frozen=True)
class Posteriors:
    """A pair's link probabilities: a row for each source word, and a column for each target word.

    Both arrays are empty for a pair that was left out.
    """

    of_source: NDArray[np.float32]
    """Where each source word chooses one target word. What a row lacks of 1 is the probability of none."""
    of_target: NDArray[np.float32]
    """Where each target word chooses one source word. Likewise for a column."""


class Aligner:
    """A model of one corpus, given as lines of tokens. Making one trains it."""

    def __init__(
        self,
        source: Sequence[str],
        target: Sequence[str],
        settings: AlignSettings = AlignSettings(),
        workers: Workers = Workers(),
        earlier: Learned = Learned.of_links(),
    ) -> None:
        """It goes on from what was learned `earlier`."""
        check_parallel(("the source", len(source)), ("the target", len(target)))
        self._settings, self._size = settings, len(source)
        corpus = native.Corpus(earlier.words)
        for sources, targets in zip(batched(source, _BATCH), batched(target, _BATCH), strict=True):
            corpus.add(sources, targets, settings.max_length)
        if corpus.skipped:
            logger.info(
                "Pairs left unaligned, as empty or over %d tokens: %d", settings.max_length, corpus.skipped
            )
        self._words = corpus.words()
        forms = list(map(form, self._words))
        self._model = native.AlignmentModel(
            corpus,
            earlier[1:],
            units.numbered([form] for form in forms),
            units.numbered(map(units.pieces, forms)),
            workers.threads,
        )
        schedule = [False] * settings.ibm1_iterations + [True] * settings.hmm_iterations
        for hmm in progress(schedule, "Aligning", unit="passes"):
            self._model.start(hmm)
            for found in workers.map(self._expect, range(0, self._size, _BATCH)):
                self._model.absorb(found)
            self._model.maximise(workers.threads)

    def learned(self) -> Learned:
        return Learned(self._words, *self._model.learned())

    def links(self, workers: Workers = Workers()) -> Iterator[list[Link]]:
        """Each pair's links, sorted."""
        return (links for (links,) in self.links_at([self._settings.threshold], workers))

    def links_at(self, thresholds: Sequence[float], workers: Workers) -> Iterator[list[list[Link]]]:
        """Each pair's links at each of several thresholds."""
        return chain.from_iterable(
            workers.map(partial(self._links, thresholds), range(0, self._size, _BATCH))
        )

    def posteriors(self, begin: int = 0, end: int | None = None) -> Iterator[Posteriors]:
        end = self._size if end is None else end
        for first in range(begin, end, _BATCH):
            for of_source, of_target in self._model.posteriors(first, min(first + _BATCH, end)):
                yield Posteriors(of_source, of_target.T)

    def evidence(self, workers: Workers = Workers()) -> NDArray[np.float64]:
        """For each pair, the log of how much likelier its two sides are together than apart."""
        found = workers.map(self._evidence, range(0, self._size, _BATCH))
        return np.fromiter(chain.from_iterable(found), np.float64)

    def _evidence(self, begin: int) -> list[float]:
        return self._model.evidence(begin, begin + _BATCH)

    def _expect(self, begin: int) -> native.Expectation:
        return self._model.expect(begin, begin + _BATCH)

    def _links(self, thresholds: Sequence[float], begin: int) -> list[list[list[Link]]]:
        return self._model.links(begin, begin + _BATCH, self._settings.symmetrisation, thresholds)


def align_corpus(
    source: Sequence[str],
    target: Sequence[str],
    settings: AlignSettings = AlignSettings(),
    workers: Workers = Workers(),
) -> Iterator[list[Link]]:
    """Train on lines of tokens, and give each pair's links. An empty or over-long pair has none."""
    return Aligner(source, target, settings, workers).links(workers)
