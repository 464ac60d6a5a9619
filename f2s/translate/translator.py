"""Text in, text out, with a trained model."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import Self

from f2s.decode.nbest import Ranking
from f2s.decode.settings import MAX_NBEST
from f2s.errors import UserError
from f2s.meaning.keeper import Keeper
from f2s.neural.settings import DeviceName
from f2s.syntax.forests import Forest
from f2s.text.lines import batched
from f2s.translate.engine import Engine, Found
from f2s.translate.model import NETWORKS, ORTHOGRAPHIES, RERANK_WEIGHTS, TRUECASER, UNKNOWN, Model
from f2s.translate.results import Candidate, Details, Hypothesis, Translation, best_combinations
from f2s.translate.source import Piece, RawSource, SourceFiles, TokenizedSource
from f2s.translate.target import RawTarget, TokenizedTarget
from f2s.translate.travatar import open_travatar
from f2s.unknown.removal import report_removals
from f2s.workers import Workers

logger = logging.getLogger(__name__)

BATCH = 32
"""Lines, and pieces, in a shard. It bounds the memory that forests and n-best lists take."""


@dataclass(frozen=True)
class _Chosen:
    """What is kept of a piece's list."""

    choices: dict[str, list[str]]
    candidates: list[Candidate]
    unknown: list[str]
    fallback: bool
    details: Details | None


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
    ) -> None:
        self.model, self.workers, self.glossary = model, workers, dict(glossary or {})
        manifest = model.manifest
        self._source, self._target = _text_steps(model, self.glossary)
        self._engine = Engine(model, self._source.keeper.watched)
        self.reranker, self._systems, self._features = None, ["decoder"], list(self._engine.decoder.features)
        if rerank and manifest and manifest.rerank:
            from f2s.rerank.reranker import Reranker

            self.reranker = Reranker.load(
                model.path / NETWORKS, device, workers.threads, model.path / RERANK_WEIGHTS
            )
            self.reranker.follow(model.weights)
            self._systems += ["lm", "all"] if "lm" in self.reranker.settings.models else ["all"]
            self._features += [f"neural_{scorer.name}" for scorer in self.reranker.scorers]

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        threads: int = 1,
        rerank: bool = True,
        device: DeviceName = "auto",
        glossary: Mapping[str, str] | None = None,
    ) -> Self:
        """Open a model's folder, or a travatar.ini.

        `device` is where the reranker runs, if the model has one: auto, cpu or cuda. `glossary` maps source
        terms to the text that must stand for them.
        """
        return cls(open_model(Path(path)), Workers(threads), rerank, device, glossary)

    def translate(self, lines: Iterable[str | Forest]) -> list[str]:
        """A translation for each line, and an empty one for an empty line. It logs doubts and removals."""
        texts = []
        for number, translation in enumerate(self.stream(lines), 1):
            report_removals(number, translation.removed, None)
            if translation.doubts:
                logger.warning("line %d: %s", number, "; ".join(translation.doubts))
            texts.append(translation.text)
        return texts

    def stream(
        self, lines: Iterable[str | Forest], *, nbest: int = 1, details: bool = False
    ) -> Iterator[Translation]:
        """Like `translate`, but with more than the text, and holding only a few lines at a time."""
        if isinstance(lines, str):
            raise TypeError("expected lines, such as a list of strings, but got one string")
        if not 1 <= nbest <= MAX_NBEST:
            raise UserError(f"an n-best list has from 1 to {MAX_NBEST:,} translations, not {nbest:,}")
        ahead, behind = tee(map(self._read, lines))
        shards = (
            shard for batch in batched(ahead, BATCH) for shard in batched(chain.from_iterable(batch), BATCH)
        )
        size = nbest + 1  # One may be empty.
        if self.reranker:
            size = max(self.reranker.nbest, nbest + self.reranker.shortlist if nbest > 1 else 1)
        found = self.workers.map(partial(self._engine.run, size), shards)
        chosen = (one for shard in found for one in self._choose(shard, nbest, details))
        for pieces in behind:
            yield self._join(pieces, list(islice(chosen, len(pieces))), nbest, details)

    def _read(self, line: str | Forest) -> list[Piece]:
        if isinstance(line, Forest) and self.glossary:
            raise UserError("a glossary works on text, and not on trees or forests")
        if not isinstance(line, Forest) and self.model.input != "text":
            raise UserError(f"{self.model.path} has no grammar, so it takes trees or forests, and not text")
        return self._source.pieces(line)

    def _choose(self, shard: Sequence[Found], count: int, details: bool) -> Iterator[_Chosen]:
        lists = [found.decoded.nbest for found in shard]
        if self.reranker:
            sources = [found.piece.tokens for found in shard]
            rankings = self.reranker.rankings(sources, [nbest.first(self.reranker.nbest) for nbest in lists])
            if any(
                len(one.ranks) < min(count, len(nbest))
                for one, nbest in zip(rankings["all"], lists, strict=True)
            ):
                rankings["all"] = self.reranker.extended(sources, lists, rankings["all"], count)
        else:
            rankings = {"decoder": [Ranking.of(nbest, self._engine.weights) for nbest in lists]}
        for i, found in enumerate(shard):
            nbest = lists[i]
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
                self._details(found, int(final.ranks[0])) if details else None,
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

    def _join(self, pieces: list[Piece], chosen: list[_Chosen], count: int, details: bool) -> Translation:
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
            choices | {last: text},
            list(nbest.values()),
            Details.join(one.details for one in chosen if one.details) if details else None,
        )


def _text_steps(model: Model, glossary: Mapping[str, str]) -> tuple[TokenizedSource, TokenizedTarget]:
    if not (manifest := model.manifest):
        return TokenizedSource(Keeper(), glossary.items()), TokenizedTarget()
    truecaser, unknown, *orthographies = (
        path if (path := model.path / name).exists() else None
        for name in (TRUECASER, UNKNOWN, *ORTHOGRAPHIES)
    )
    files = SourceFiles(
        manifest.src, manifest.trg, manifest.tokenized, manifest.unknown, truecaser, unknown, orthographies
    )
    source = files.load(glossary.items())
    if isinstance(source, RawSource) and source.unknown:
        return source, RawTarget(source.unknown, source.tokenizers)
    return source, TokenizedTarget()


def open_model(path: Path) -> Model:
    return open_travatar(path) if path.is_file() else Model.open(path)
