from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from f2s._native.forest import Forest
from f2s._native.rules import RuleTable
from f2s.decode.marks import Marks, Watched
from f2s.syntax.forests import Brackets

_Floats = NDArray[np.float32]

class ContextWords:
    def __init__(self, history: _Floats, output: _Floats, bias: _Floats, words: int) -> None: ...

class RuleGraph:
    """A forest with its rules matched."""

    def offer(
        self, begin: int, end: int, outputs: Sequence[Sequence[str]], values: Sequence[Sequence[float]]
    ) -> None: ...
    def set_context(
        self,
        words: ContextWords,
        own: _Floats,
        last: _Floats,
        dropped: _Floats,
        jumps: _Floats,
        swaps: _Floats,
    ) -> None: ...
    @property
    def sources(self) -> set[int]:
        """The source sides that match, as the rule table numbers them."""

class Translations:
    words: list[str]
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    features: NDArray[np.float64]
    scores: NDArray[np.float64]
    paths: list[list[int]]

class Rule:
    fields: tuple[str, str, int, int, list[int], list[tuple[int, int]]]

class Hypergraph:
    words: list[str]
    def __init__(self, tokens: NDArray[np.int32], offsets: NDArray[np.int64]) -> None: ...

class PrefixSearch:
    prefixes: NDArray[np.int32]
    words: NDArray[np.int32]
    def __init__(self, graph: Hypergraph, size: int, width: float) -> None: ...
    def advance(self, gains: _Floats) -> NDArray[np.int32]: ...
    def ranking(self, count: int) -> list[int]: ...
    def found(self, count: int) -> Translations: ...

class LinearModel:
    features: list[str]
    def __init__(
        self, tables: Sequence[RuleTable], types: Sequence[tuple[str, bytes]], watched: Sequence[Watched]
    ) -> None: ...
    def match(
        self,
        forests: Sequence[Forest],
        marks: Sequence[Marks],
        brackets: Sequence[Brackets],
        bonuses: Sequence[str],
        spans: bool,
    ) -> list[RuleGraph]: ...
    def translate(
        self,
        graphs: Sequence[RuleGraph],
        weights: Sequence[float],
        pop_limit: int,
        width: float,
        count: int,
        density: int,
    ) -> list[tuple[Translations, list[Rule], Hypergraph | None]]: ...
    def explain(
        self, graph: RuleGraph, weights: Sequence[float], pop_limit: int, width: float, path: Sequence[int]
    ) -> list[Rule]: ...
