"""Text in, text out, with a trained model."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, starmap, tee
from pathlib import Path
from typing import Self

from f2s.decode.nbest import Ranking
from f2s.decode.settings import MAX_NBEST
from f2s.errors import UserError, located
from f2s.markup.inline import parse_line
from f2s.markup.nodes import Segment
from f2s.markup.runs import Run
from f2s.meaning.keeper import Keeper
from f2s.memory.lookup import Memories
from f2s.memory.store import Store
from f2s.neural.settings import DeviceName
from f2s.rerank.manifest import read_tuned
from f2s.rules.table import load_rules
from f2s.syntax.forests import Forest
from f2s.text.lines import MAX_LINE, batched
from f2s.text.pairs import Pair
from f2s.translate.archive import is_pack
from f2s.translate.engine import Engine, Found
from f2s.translate.lines import Line, Passage
from f2s.translate.model import (
    MEMORY,
    NETWORKS,
    RERANK_WEIGHTS,
    UPDATED_PAIRS,
    Model,
)
from f2s.translate.results import Candidate, Details, Hypothesis, Translation, best_combinations
from f2s.translate.source import Piece, RawSource, Terms, TokenizedSource
from f2s.translate.target import TokenizedTarget, target_for
from f2s.translate.travatar import open_travatar
from f2s.unknown.removal import report_removals
from f2s.workers import Workers

logger = logging.getLogger(__name__)

Input = str | Forest | Segment

_Rankings = Mapping[str, Sequence[Ranking]]

BATCH = 32
"""Lines, and pieces, in a shard. It bounds the memory that forests and n-best lists take."""


@dataclass(frozen=True)
class _Chosen:
    """What is kept of a piece's list."""

    choices: dict[str, list[str]]
    candidates: list[Candidate]
    unknown: list[str]
    fallback: bool
    details: Callable[[], Details]


class Translator:
    """
    >>> Translator.load("experiment/model").translate(["京都は美しい。"])
    """

    def __init__(
        self,
        model: Model,
        workers: Workers = Workers(),
        rerank: bool = True,
        device: DeviceName = "auto",
        glossary: Mapping[str, str] | None = None,
        exact_glossary: Mapping[str, str] | None = None,
        memory: Iterable[Pair] = (),
        markup: bool = True,
    ) -> None:
        self.model, self.workers, self.markup = model, workers, markup
        self.glossary = [
            *((*term, True) for term in (exact_glossary or {}).items()),
            *((*term, False) for term in (glossary or {}).items()),
        ]
        manifest = model.manifest
        self._source, self._target = _text_steps(model, self.glossary)
        self.memory, updated, trained = Store.of(memory), model.store(UPDATED_PAIRS), model.store(MEMORY)
        near = self.memory, updated, trained if model.weights.get("memory") else None
        self._memories = Memories(
            list(filter(None, (self.memory, updated, trained))),
            list(filter(None, near)),
            self._source.target_tokens,
        )
        self._engine = Engine(model, self._source.keeper.watched, bool(self._memories.near))
        self.reranker, self._systems, self._features = None, ["decoder"], list(self._engine.decoder.features)
        self._reranks = bool(rerank and manifest and manifest.rerank)
        if self._reranks and read_tuned(model.path / RERANK_WEIGHTS).scorers:
            from f2s.rerank.reranker import Reranker

            self.reranker = Reranker.load(
                model.path / NETWORKS, device, workers.threads, model.path / RERANK_WEIGHTS
            )
            self.reranker.follow(self._engine.weights)
            names = [scorer.name for scorer in self.reranker.scorers]
            self._systems += ["lm", "all"] if "lm" in names else ["all"]
            self._features += [f"neural_{name}" for name in names]

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        threads: int = 1,
        rerank: bool = True,
        device: DeviceName = "auto",
        glossary: Mapping[str, str] | None = None,
        exact_glossary: Mapping[str, str] | None = None,
        memory: Iterable[Pair] = (),
        markup: bool = True,
    ) -> Self:
        """Open a model's folder, a pack of one, or a travatar.ini.

        `device` is where the reranker runs, if the model has one: auto, cpu or cuda. `glossary` maps source
        terms to the text that must stand for them, in any of their forms. `memory` is known pairs, of
        which the latest wins. Without `markup`, tags and the like are taken for words.
        """
        return cls(
            open_model(Path(path)), Workers(threads), rerank, device, glossary, exact_glossary, memory, markup
        )

    def translate(self, lines: Iterable[Input]) -> list[str]:
        """A translation for each line, and an empty one for an empty line. It logs doubts and removals."""
        texts = []
        for number, translation in enumerate(self.stream(lines), 1):
            report_removals(number, translation.removed, None)
            if translation.doubts:
                logger.warning("line %d: %s", number, "; ".join(translation.doubts))
            texts.append(translation.text)
        return texts

    def stream(
        self, lines: Iterable[Input], *, nbest: int = 1, details: bool = False
    ) -> Iterator[Translation]:
        """Like `translate`, but with more than the text, and holding only a few lines at a time."""
        if isinstance(lines, str):
            raise TypeError("expected lines, such as a list of strings, but got one string")
        if not 1 <= nbest <= MAX_NBEST:
            raise UserError(f"an n-best list has from 1 to {MAX_NBEST:,} translations, not {nbest:,}")
        ahead, behind = tee(starmap(self._read, enumerate(lines, 1)))
        shards = (
            shard
            for batch in batched(ahead, BATCH)
            for shard in batched(
                (piece for line in batch for passage in line.passages for piece in passage.pieces), BATCH
            )
        )
        size, density = nbest + 1, 0  # One may be empty.
        if self.reranker:
            size = max(self.reranker.nbest, nbest + self.reranker.shortlist if nbest > 1 else 1)
            density = self.reranker.density
        found = self.workers.map(partial(self._engine.run, size, density), shards)
        ranking = self.workers.local() if self.reranker else Workers()
        chosen = (
            one
            for shard in ranking.map(partial(self._rank, nbest), found)
            for one in self._choose(*shard, nbest)
        )
        for line in behind:
            parts, sizes = [], []
            for passage in line.passages:
                own = list(islice(chosen, len(passage.pieces)))
                explained = [one.details() for one in own] if details or passage.needs_details else None
                parts.append(self._join(passage.pieces, own, nbest, explained))
                sizes.append([len(one.target) for one in explained or ()])
            yield line.translation(parts or [self._join([], [], nbest, [])], sizes, nbest, details)

    def _read(self, number: int, line: Input) -> Line:
        if isinstance(line, Forest):
            if self.glossary or self.memory:
                raise UserError("a glossary or a memory works on text, and not on trees or forests")
            return Line([run := Run(str, "")], [Passage(run, self._source.pieces(line), {}, [])])
        if self.model.input != "text":
            raise UserError(f"{self.model.name} has no grammar, so it takes trees or forests, and not text")
        if isinstance(line, str):
            text = line.rstrip("\r\n").replace("\n", " ").lstrip("\ufeff")
            has_markup = (
                self.markup and isinstance(self._source, RawSource) and len(text) <= MAX_LINE and text.strip()
            )
            with located(f"line {number}"):
                line = parse_line(text) if has_markup else Segment([text], typed=text)
        return Line.read(line, self._source, self._memories)

    def _rank(self, count: int, shard: Sequence[Found]) -> tuple[Sequence[Found], _Rankings]:
        if not self.reranker:
            return shard, {"decoder": [Ranking.of(one.decoded.nbest, self._engine.weights) for one in shard]}
        sources = [found.piece.tokens for found in shard]
        decoded, rankings = self.reranker.choose(sources, [found.decoded for found in shard], count)
        return [replace(found, decoded=own) for found, own in zip(shard, decoded, strict=True)], rankings

    def _choose(self, shard: Sequence[Found], rankings: _Rankings, count: int) -> Iterator[_Chosen]:
        for i, found in enumerate(shard):
            nbest = found.decoded.nbest
            # Rules can drop every word of a piece. Such a hypothesis serves only if there is no other.
            ranked = {name: rankings[name][i].without_empty(nbest) for name in self._systems}
            final = ranked[self._systems[-1]]
            candidates = [
                Candidate(found.tokens(rank), float(final.scores[at]), final.features(at, nbest))
                for at, rank in enumerate(final.ranks[:count])
            ]
            yield _Chosen(
                {name: found.tokens(ranking.ranks[0]) for name, ranking in ranked.items()},
                candidates,
                self._unknown(found),
                found.forest.fallback and self.model.binarize != "spans",
                partial(self._details, found, int(final.ranks[0])),
            )

    def _unknown(self, found: Found) -> list[str]:
        copied = {rule.begin for rule in found.decoded.derivation if rule.source == rule.target}
        is_lost = not len(found.decoded.nbest.tokens)
        return [
            word.text
            for at, word in enumerate(found.piece.words)
            if (is_lost or at in copied or word.given) and not self._target.is_fixed(word)
        ]

    def _details(self, found: Found, rank: int) -> Details:
        rules = self._engine.derivation(found, rank)
        links = sorted(link for rule in rules for link in rule.links)
        return Details(found.piece.tokens, found.decoded.nbest.hypothesis(rank), links, rules)

    def _join(
        self, pieces: list[Piece], chosen: list[_Chosen], count: int, details: list[Details] | None
    ) -> Translation:
        words = [word for piece in pieces for word in piece.words]
        unknown = [word for one in chosen for word in one.unknown]
        finish = partial(self._target.finish, words=words, unknown=unknown)

        def write(tokens: list[str]) -> str:
            return self._target.text(finish(tokens)[0])

        best, *others = best_combinations([one.candidates for one in chosen], count)
        tokens, removed = finish(best.tokens)
        text = self._target.text(tokens)
        best = best if chosen else Candidate(features=dict.fromkeys(self._features, 0.0))
        nbest = {text: Hypothesis(text, best.score, best.features)}
        for other in others:
            written = write(other.tokens)
            nbest.setdefault(written, Hypothesis(written, other.score, other.features))
        *earlier, last = self._systems
        choices = {name: write([token for one in chosen for token in one.choices[name]]) for name in earlier}
        return Translation(
            text,
            best.score,
            best.features,
            unknown,
            removed,
            self._source.keeper.doubts(words, tokens),
            sum(one.fallback for one in chosen),
            choices | {last: text} | ({"all": text} if self._reranks else {}),
            list(nbest.values()),
            Details.join(details) if details is not None else None,
        )


def _text_steps(model: Model, glossary: Terms) -> tuple[TokenizedSource, TokenizedTarget]:
    source = model.source_files().load(glossary) if model.manifest else TokenizedSource(Keeper(), glossary)
    if model.overlay and isinstance(source, RawSource) and source.unknown:
        counts = source.unknown.lexicon.counts
        counts.update(
            {word: counts.get(word) or 1 for word in load_rules(model.overlay.rules).translatable_words()}
        )
    return source, target_for(source)


def open_model(path: Path) -> Model:
    return open_travatar(path) if path.is_file() and not is_pack(path) else Model.open(path)
