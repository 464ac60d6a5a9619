"""A stored context model, as the decoder uses it. It needs no torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from f2s._native.decode import ContextWords, RuleGraph
from f2s.context.network import HISTORY, closeness, read
from f2s.folders import Folder, Kind
from f2s.text.units import EDGE, units

WEIGHTS, SOURCE, TARGET = _FILES = "weights.safetensors", "source", "target"
CONTEXT = Kind("a context model", "f2s train-context", ".f2s-context", _FILES)


class ContextModel:
    def __init__(self, folder: Path) -> None:
        Folder(folder, CONTEXT).open()
        arrays = load_file(folder / WEIGHTS)
        self._source = arrays.pop("source")
        self._weights = weights = {name: array.astype(np.float32) for name, array in arrays.items()}
        self._forms = {
            word: at for at, word in enumerate((folder / SOURCE).read_bytes().decode().split("\n")[:-1])
        }
        self.target = (folder / TARGET).read_bytes().decode()
        history = weights.pop("before") @ np.hstack(np.split(weights["history"], HISTORY))
        self._words = ContextWords(history, weights.pop("output"), weights["prior"], self.target.count("\n"))

    def attach(self, graph: RuleGraph, tokens: Sequence[str]) -> None:
        vectors = self._source[units([EDGE, *tokens], self._forms)].sum(1, np.float32)
        own, last, dropped, jumps, swaps = (part[0] for part in read(np, self._weights, vectors[None]))
        jumps -= np.logaddexp.reduce(jumps, 1, keepdims=True)
        sums = (swaps * closeness(len(swaps))).cumsum(0).cumsum(1)
        graph.set_context(self._words, own, last, dropped, jumps, sums)
