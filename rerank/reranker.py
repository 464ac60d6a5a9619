"""Choosing from n-best lists with the networks' help."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np
from pydantic import BaseModel, FiniteFloat, PositiveInt

from f2s.decode.files import check_weights
from f2s.decode.nbest import NBestList, Ranking, Weights
from f2s.errors import UserError, located
from f2s.neural.sentences import Indices, batches
from f2s.neural.settings import DeviceName
from f2s.progress import progress
from f2s.rerank.models import VERSION, Models, read_json, reading
from f2s.rerank.scorers import Round, Scorer, Sources, named_scorer
from f2s.rerank.settings import WEIGHTS, Role
from f2s.rerank.tuning import tune_weights
from f2s.text.lines import check_parallel, write_lines
from f2s.tune.finish import Finish
from f2s.tune.metrics import Bleu, Floats, References, parse_metric

HYPOTHESES = 20_000
"""About how many are scored between two steps of the progress bar."""


class Tuned(BaseModel):
    version: int = VERSION
    nbest: PositiveInt
    shortlist: PositiveInt
    decoder: dict[str, FiniteFloat]
    """The decoder's own weights, which make the feature `decoder`."""
    stages: dict[str, dict[str, FiniteFloat]]


@dataclass(frozen=True)
class _Candidates:
    """What is left of one list, with the reranker's features in place of the decoder's."""

    nbest: NBestList
    ranks: Indices
    """Their places in the decoder's list."""

    @classmethod
    def of(cls, nbest: NBestList, decoder_weights: Weights) -> "_Candidates":
        if not len(nbest):
            nbest = NBestList.of([[]], (), [()])
        features = np.column_stack([nbest.scores(decoder_weights), np.diff(nbest.offsets)])
        return cls(replace(nbest, names=("decoder", "length"), features=features), np.arange(len(nbest)))

    def with_feature(self, name: str, values: Floats) -> "_Candidates":
        return replace(self, nbest=with_feature(self.nbest, name, values))

    def ranking(self, weights: Weights) -> Ranking:
        scores = self.nbest.scores(weights)
        order = np.argsort(-scores, kind="stable")
        neural = zip(self.nbest.names[2:], self.nbest.features[order, 2:].T, strict=True)
        return Ranking(
            self.ranks[order], scores[order], {f"neural_{role}": values for role, values in neural}
        )

    def best(self, weights: Weights, count: int) -> "_Candidates":
        nbest = self.nbest
        kept = np.argsort(-nbest.scores(weights), kind="stable")[:count]
        lengths = np.diff(nbest.offsets)[kept]
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        tokens = nbest.tokens[np.arange(offsets[-1]) + np.repeat(nbest.offsets[kept] - offsets[:-1], lengths)]
        return _Candidates(
            replace(nbest, tokens=tokens, offsets=offsets, features=nbest.features[kept]), self.ranks[kept]
        )


def with_feature(nbest: NBestList, name: str, values: Floats) -> NBestList:
    """The same list with one more feature, in place of any that had its name."""
    kept = [column for column, old in enumerate(nbest.names) if old != name]
    names = (*(nbest.names[column] for column in kept), name)
    return replace(nbest, names=names, features=np.column_stack([nbest.features[:, kept], values]))


class Reranker:
    """Load it, `tune` it unless it has weights, then `rerank`. Sources are the tokens of each sentence."""

    def __init__(self, models: Models, further: Sequence[Scorer] = ()) -> None:
        self.models, self.settings = models, models.manifest.settings
        self.tuned: Tuned | None = None
        self.nbest, self.shortlist = self.settings.nbest, self.settings.shortlist
        """How many hypotheses to ask of the decoder, and how many the last stage scores."""
        self.scorers: list[Scorer] = [*models.scorers, *further]
        stages = {name: [one for one in self.scorers if one.round == name] for name in get_args(Round)}
        self._stages = {name: scorers for name, scorers in stages.items() if scorers}

    @classmethod
    def load(
        cls, folder: Path, device: DeviceName = "auto", threads: int = 1, weights: Path | None = None
    ) -> "Reranker":
        """`weights` is a file from `save_weights`. The default is WEIGHTS in the folder, if it is there."""
        models = Models(folder, device, threads)
        if not weights and not (folder / WEIGHTS).exists():
            return cls(models)
        with reading(path := weights or folder / WEIGHTS):
            tuned = Tuned.model_validate(read_json(path))
        names = {name for stage in tuned.stages.values() for name in stage}
        if names & {"decoder", "length", *get_args(Role)} != {"decoder", "length", *models.networks}:
            raise UserError(f"{path} was tuned for other models than those of {folder}: tune again")
        with located(path):
            reranker = cls(
                models,
                [named_scorer(name) for name in sorted(names - {"decoder", "length", *models.networks})],
            )
        reranker.tuned, reranker.nbest, reranker.shortlist = tuned, tuned.nbest, tuned.shortlist
        return reranker

    def tune(
        self,
        sources: Sources,
        lists: Sequence[NBestList],
        references: Sequence[References],
        decoder_weights: Weights,
        metric: str = "bleu",
        finish: Finish | None = None,
    ) -> None:
        """Choose weights on a development set. Nothing in this is random."""
        measure = parse_metric(metric, characters=bool(finish))
        check_parallel(("the source", len(sources)), ("the reference", len(references)))
        if not any(map(len, lists)):
            raise UserError("there are no hypotheses to tune on: every n-best list is empty")
        names = sorted({name for nbest in lists for name in nbest.names})
        check_weights(decoder_weights, names, "the decoder's weights")
        candidates = [_Candidates.of(nbest, decoder_weights) for nbest in lists]
        firsts = [one.best({"decoder": 1}, 1).nbest.hypothesis(0) for one in candidates]
        reference_words = Bleu().corpus_statistics(firsts, references)[:, -1].sum()
        tuned = Tuned(nbest=self.nbest, shortlist=self.shortlist, decoder=dict(decoder_weights), stages={})
        references = list(map(finish.references, references)) if finish else references
        weights: Weights = {"decoder": 1}
        for stage in self._stages:
            candidates = self._advance(stage, sources, candidates, weights)
            vector = tune_weights(
                [one.nbest.features for one in candidates],
                [
                    measure.statistics(finish(one.nbest) if finish else one.nbest, theirs)
                    for one, theirs in zip(candidates, references, strict=True)
                ],
                measure,
                reference_words,
            )
            weights = tuned.stages[stage] = dict(zip(candidates[0].nbest.names, vector.tolist(), strict=True))
        self.tuned = tuned

    def save_weights(self, path: Path) -> None:
        write_lines(path, [self._weights().model_dump_json(indent=2)])

    def rerank(self, sources: Sources, lists: Sequence[NBestList]) -> list[int]:
        """The place of the chosen hypothesis in each list. An empty list gets 0."""
        return self.compare(sources, lists)["all"]

    def compare(self, sources: Sources, lists: Sequence[NBestList]) -> dict[str, list[int]]:
        """The choices of "decoder", of "lm" if there is one, and of "all" models, at the cost of `rerank`."""
        rankings = self.rankings(sources, lists)
        return {name: [int(ranking.ranks[0]) for ranking in own] for name, own in rankings.items()}

    def rankings(self, sources: Sources, lists: Sequence[NBestList]) -> dict[str, list[Ranking]]:
        """The orders that `compare` takes its choices from. That of "all" may hold only the shortlist."""
        tuned = self._weights()
        candidates = [_Candidates.of(nbest, tuned.decoder) for nbest in lists]
        weights: Weights = {"decoder": 1}
        rankings = {"decoder": [one.ranking(weights) for one in candidates]}
        for stage in self._stages:
            candidates, weights = self._advance(stage, sources, candidates, weights), tuned.stages[stage]
            rankings[stage] = [one.ranking(weights) for one in candidates]
        return rankings | {"all": rankings[stage]}

    def follow(self, decoder_weights: Weights) -> None:
        """Take the decoder's weights as they are now, which someone may have edited since tuning."""
        self.tuned = self._weights().model_copy(update={"decoder": dict(decoder_weights)})

    def extended(
        self, sources: Sources, lists: Sequence[NBestList], rankings: list[Ranking], count: int
    ) -> list[Ranking]:
        """The rankings of "all", filled up to `count` from the whole lists. Each keeps its best."""
        wide = copy(self)
        wide.shortlist = count + self.shortlist
        return list(map(Ranking.followed_by, rankings, wide.rankings(sources, lists)["all"]))

    def _weights(self) -> Tuned:
        if self.tuned is None:
            raise UserError("the reranker has no weights yet: tune it first, as with `f2s rerank tune`")
        return self.tuned

    def _advance(
        self, stage: str, sources: Sources, candidates: list[_Candidates], weights: Weights
    ) -> list[_Candidates]:
        """Add a stage's features. `weights` are those of the stage before."""
        check_parallel(("the source", len(sources)), ("the set of n-best lists", len(candidates)))
        if stage == "all":
            candidates = [one.best(weights, self.shortlist) for one in candidates]
        result: list[_Candidates] = []
        with progress(candidates, f"rescoring ({stage})", unit="lists") as bar:
            for run in batches(np.array([len(one.nbest) for one in candidates]), HYPOTHESES):
                part = candidates[run]
                for scorer in self._stages[stage]:
                    scores = scorer.score(sources[run], [one.nbest for one in part])
                    part = [
                        one.with_feature(scorer.name, values)
                        for one, values in zip(part, scores, strict=True)
                    ]
                result += part
                bar.update(len(part))
        return result
