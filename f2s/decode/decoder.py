"""The decoder: forests in, n-best lists out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

from f2s._native.decode import Hypergraph, LinearModel, RuleGraph, Translations
from f2s.context.model import ContextModel
from f2s.decode.marks import GUESSES, NAMES, Marks, Offer, Watched, Watcher
from f2s.decode.nbest import NBestList, Weights
from f2s.decode.settings import SearchSettings
from f2s.decode.weights import COUNTED, SIZES
from f2s.errors import UserError, located
from f2s.folders import Folder
from f2s.lm.classes import CLASSES, LM, WORDS
from f2s.lm.estimate import adopt_lm
from f2s.rules.table import RuleTable, load_rules
from f2s.syntax.forests import Brackets, Forest
from f2s.syntax.settings import Binarisation
from f2s.text.lines import COMPRESSED


@dataclass(frozen=True)
class Application:
    """One rule of a derivation, in Travatar's notation."""

    source: str
    target: str
    begin: int
    end: int
    """The source words covered, with `end` excluded."""
    children: list[int]
    """For each variable, the place in the derivation of the rule that fills it."""
    links: list[tuple[int, int]]
    """Between the rule's own words, as places in the sentence and in its translation."""


@dataclass(frozen=True)
class Decoded:
    nbest: NBestList
    score: float
    derivation: list[Application]
    """The score and the rules of the best translation. The top rule is last."""
    paths: list[list[int]]
    """What `Decoder.explain` needs to know of each translation."""
    hypergraph: Hypergraph | None
    """Far more translations than a list could hold, if they were asked for."""

    def first(self, count: int) -> "Decoded":
        return replace(self, nbest=self.nbest.first(count), paths=self.paths[:count])

    def merged(self, other: "Decoded") -> "Decoded":
        """With the translations that only the other has, at the end."""
        nbest, new = self.nbest.merged(other.nbest)
        return replace(self, nbest=nbest, paths=[*self.paths, *(other.paths[at] for at in new)])


def as_list(found: Translations, features: tuple[str, ...]) -> NBestList:
    values = found.features.reshape(len(found.scores), len(features))
    return NBestList(found.words, found.tokens, found.offsets, features, values)


class Overlay(NamedTuple):
    """What an update lays over a model."""

    rules: Path
    """A table whose names go on from those of the model's own."""
    bonuses: Path
    """What its text adds to the language model, in the lines that bonuses.hpp reads."""


class Decoder:
    def __init__(
        self,
        rules: Path,
        lm: Path,
        settings: SearchSettings = SearchSettings(),
        binarize: Binarisation = "right",
        watcher: Watcher | None = None,
        weighted: Iterable[str] = (),
        overlay: Overlay | None = None,
        classes: Path | None = None,
        context: Path | None = None,
    ) -> None:
        """`rules` is a table in our format or Travatar's, and `lm` an ARPA file or a KenLM binary.

        `binarize` must be what the rules were extracted with.
        Some features run only if they are among those `weighted`. `classes` is a folder from lm/classes.py,
        and `context` one from context/training.py.
        """
        self.settings, self._binarize, self._files = settings, binarize, (rules.resolve(), lm.resolve())
        self._watcher, self._overlay, self._classes = watcher, overlay, classes and classes.resolve()
        *_, table = tables = [load_rules(rules), *([load_rules(overlay.rules)] if overlay else [])]
        watched = watcher(table.target_words().decode(errors="replace")) if watcher else ()
        self._weighted = tuple(weighted)
        further = [*((name, "") for name in settings.features), *_on_demand(self._weighted, table.features)]
        further += [("update_lm", overlay.bonuses.read_bytes().decode(errors="replace"))] if overlay else []
        if classes and "classlm" in self._weighted:
            Folder(classes, CLASSES).open()
            argument = os.fsencode(classes / LM) + b"\0" + (classes / WORDS).read_bytes()
            further.append(("classlm", argument.decode(errors="surrogateescape")))
        self._context_folder = context and context.resolve()
        self._context = ContextModel(context) if context and "joint" in self._weighted else None
        further += [("context", self._context.target)] if self._context else []
        self._model = _load_model(tables, lm, further, watched)
        self.features = tuple(self._model.features)
        if len(set(self.features)) < len(self.features):
            raise UserError(f"{rules}: the features lm, lmunk, parse and unk are the decoder's own")

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (
            *self._files,
            self.settings,
            self._binarize,
            self._watcher,
            self._weighted,
            self._overlay,
            self._classes,
            self._context_folder,
        )

    def match(
        self,
        forests: Sequence[Forest],
        marks: Sequence[Marks] = (),
        brackets: Sequence[Brackets] = (),
        bonuses: Sequence[str] = (),
        offers: Sequence[Sequence[Offer]] = (),
    ) -> list[RuleGraph]:
        """Find the rules that apply. The result serves for any weights. Only spans read `brackets`."""
        if self._binarize == "rightrp":
            forests = [forest.binarised(raise_punctuation=True) for forest in forests]
        size, spans = len(forests), self._binarize == "spans"
        graphs = self._model.match(
            forests, marks or [{}] * size, brackets or [()] * size, bonuses or [""] * size, spans
        )
        for graph, own in zip(graphs, offers if NAMES[0] in self._weighted else (), strict=False):
            for begin, end, outputs, values in own:
                graph.offer(begin, end, outputs, [[0.0] * len(GUESSES) + list(row) for row in values])
        if self._context:
            for graph, forest in zip(graphs, forests, strict=True):
                self._context.attach(graph, forest.words)
        return graphs

    def decode(
        self,
        graphs: Sequence[RuleGraph],
        weights: Weights,
        nbest: int = 1,
        search: SearchSettings | None = None,
        density: int = 0,
    ) -> list[Decoded]:
        """Give each sentence from 1 to `nbest` translations, all different.

        With a `density`, give a hypergraph too, of about so many edges for each source word.
        """
        return [
            Decoded(
                as_list(found, self.features),
                float(found.scores[0]),
                [Application(*rule.fields) for rule in rules],
                found.paths,
                hypergraph,
            )
            for found, rules, hypergraph in self._model.translate(
                graphs, *self._search(weights, search or self.settings), nbest, density
            )
        ]

    def explain(self, graph: RuleGraph, weights: Weights, path: Sequence[int]) -> list[Application]:
        """The derivation of one of the translations that `decode` gave for this graph and these weights."""
        rules = self._model.explain(graph, *self._search(weights, self.settings), path)
        return [Application(*rule.fields) for rule in rules]

    def _search(self, weights: Weights, search: SearchSettings) -> tuple[list[float], int, float]:
        return [weights.get(name, 0.0) for name in self.features], search.pop_limit, search.beam


def _on_demand(weighted: Sequence[str], stored: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Types of features, with their arguments. A rule table's own feature may have any name."""
    weighted = [name for name in weighted if name not in stored]
    if set(SIZES) <= set(weighted):
        yield "sizes", ""
    if {*GUESSES, *NAMES} & set(weighted):
        yield "guesses", " ".join(name if name in weighted else "-" for name in (*GUESSES, *NAMES))
    yield from ((name, "") for name in ("loans", "memory") if name in weighted)
    if counted := [name for name in weighted if name.startswith(COUNTED)]:
        yield "counts", " ".join(counted)


def _load_model(
    tables: Sequence[RuleTable], lm: Path, further: Sequence[tuple[str, str]], watched: Sequence[Watched]
) -> LinearModel:
    with TemporaryDirectory() as folder:
        plain = lm
        if lm.suffix in COMPRESSED:
            adopt_lm(lm, plain := Path(folder) / "lm.bin")
        types = [
            ("lm", os.fsencode(plain).decode(errors="surrogateescape")),
            ("parse", ""),
            ("unk", ""),
            ("rules", ""),
            *further,
        ]
        with located(lm):
            return LinearModel(
                tables,
                [(name, argument.encode(errors="surrogateescape")) for name, argument in types],
                watched,
            )
