"""Networks as search uses them: one word at a time, for many prefixes of many sentences."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from f2s.neural.layers import Cell, State
from f2s.neural.lexical import LexicalModel, Source
from f2s.neural.lexicon import Evidence, Words
from f2s.neural.networks import LanguageModel
from f2s.neural.sentences import UNKNOWN, Indices, Sentences, Vocabulary


class Step(NamedTuple):
    """The prefixes of one length. Each sentence has a row of them, padded to the longest."""

    sentences: Indices
    parents: Indices
    """Each one's place in the step before, counted through its rows. The first step has none."""
    words: Indices
    """Its last word, as a place among those that the reader was made for."""


class Reader(Protocol):
    def read(self, step: Step) -> None: ...
    def score(self, prefixes: Indices, words: Indices) -> Tensor:
        """The log probability of each word after a prefix of the last step, counted through its rows."""


class _Recurrence:
    def __init__(self, cell: Cell, device: torch.device) -> None:
        self._cell, self._device = cell, device
        self._state: State = ()

    def _tensor(self, array: Indices) -> Tensor:
        return torch.as_tensor(array, device=self._device)

    def _recur(self, inputs: Tensor, parents: Tensor) -> Tensor:
        before = tuple(part.index_select(0, parents) for part in self._state)
        self._state = self._cell.step(self._cell.read(inputs), self._cell.carry(before) if before else None)
        return self._state[0]


class LanguageReader(_Recurrence):
    def __init__(self, network: LanguageModel, vocabulary: Vocabulary, numbers: Indices) -> None:
        super().__init__(network.cell, network.embedding.weight.device)
        self._network, self._numbers, self._unknown = network, numbers, vocabulary.unknown_cost

    def read(self, step: Step) -> None:
        inputs = self._network.embedding(self._tensor(self._numbers[step.words.ravel()]))
        self._states = self._recur(inputs, self._tensor(step.parents.ravel()))

    def score(self, prefixes: Indices, words: Indices) -> Tensor:
        numbers = self._tensor(self._numbers[words])
        scores = self._network.log_probabilities(self._states, self._tensor(prefixes), numbers)
        return scores - self._unknown * (numbers == UNKNOWN)


class LexicalReader(_Recurrence):
    def __init__(
        self, network: LexicalModel, sides: Sequence[Words], sources: Sentences, owners: Indices
    ) -> None:
        """Each of the target's words belongs to one of the sources, which `owners` names."""
        super().__init__(network.cell, network.lexicon.pairs.device)
        words = np.arange(len(owners))
        self._network, self._source = network, network.encode(sides[0], sources, False)
        self._evidence = network.lexicon(sides, sources.padded()[owners], words[:, None], False)
        self._vectors = network.target_vectors(sides[1].units)
        self._numbers, self._sentences = sides[1].numbers, np.arange(len(sources))

    def read(self, step: Step) -> None:
        if len(step.sentences) < len(self._sentences):
            kept = self._tensor(self._sentences.searchsorted(step.sentences))
            self._source, self._sentences = Source(*(part[kept] for part in self._source)), step.sentences
        words, parents = self._tensor(step.words), self._tensor(step.parents.ravel())
        last = self._evidence.linked[words]
        self._done: Tensor = last + self._done.flatten(0, 1)[parents].view_as(last) if self._state else last
        self._prediction = self._network.predict(
            self._source,
            self._vectors[words],
            last,
            self._done,
            lambda inputs: self._recur(inputs.flatten(0, 1), parents).view_as(inputs),
        )

    def score(self, prefixes: Indices, words: Indices) -> Tensor:
        rows, places = self._tensor(prefixes), self._tensor(words)
        generated = self._network.generated(self._prediction.states, prefixes, self._numbers[words])
        evidence = Evidence(*(part.index_select(0, places) for part in self._evidence))
        return self._prediction.mixed(rows, generated, evidence)
