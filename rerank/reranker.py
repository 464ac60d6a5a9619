"""Choosing among the decoder's translations with the networks' help."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from f2s._native.decode import PrefixSearch
from f2s.decode.decoder import Decoded, as_list
from f2s.decode.files import check_weights
from f2s.decode.nbest import NBestList, Ranking, Weights
from f2s.errors import UserError, located
from f2s.neural.sentences import batches
from f2s.neural.settings import DeviceName
from f2s.progress import progress
from f2s.rerank.candidates import OWN, Candidates
from f2s.rerank.manifest import Tuned, read_tuned
from f2s.rerank.memo import Memo
from f2s.rerank.models import Models
from f2s.rerank.scorers import Round, Scorer, Sources, named_scorer
from f2s.rerank.settings import PRETRAINED, WEIGHTS, Role
from f2s.rerank.tuning import USUAL, DevSet
from f2s.text.lines import check_parallel, write_lines
from f2s.tune.finish import Finish
from f2s.tune.judge import Judge, Originals
from f2s.tune.metrics import References

HYPOTHESES = 20_000
"""About how many are scored between two steps of the progress bar."""
DENSITY = 100
"""A hypergraph's edges for each source word."""
_WIDTH = 8
"""How far a prefix may fall below the best, in nats of all the language models together."""


class Reranker:
    """Load it, `tune` it unless it has weights, then `rerank`. Sources are the tokens of each sentence."""

    def __init__(self, models: Models, further: Sequence[Scorer] = ()) -> None:
        self.models, self.settings = models, models.manifest.settings
        self.tuned: Tuned | None = None
        self.nbest, self.shortlist = self.settings.nbest, self.settings.shortlist
        """How many hypotheses to ask of the decoder, and how many the last stage scores."""
        self.beam = self.settings.beam if models.manifest.version > 1 else 0
        self.scorers: list[Scorer] = [*models.scorers, *further]

    @classmethod
    def load(
        cls, folder: Path, device: DeviceName = "auto", threads: int = 1, weights: Path | None = None
    ) -> "Reranker":
        """`weights` is a file from `save_weights`. The default is WEIGHTS in the folder, if it is there."""
        if not weights and not (folder / WEIGHTS).exists():
            return cls(Models(folder, device, threads))
        tuned = read_tuned(path := weights or folder / WEIGHTS)
        models = Models(folder, device, threads, unused=tuned.unused)
        if tuned.scorers & {*get_args(Role), PRETRAINED} != set(models.networks):
            raise UserError(f"{path} was tuned for other models than those of {folder}: tune again")
        with located(path):
            reranker = cls(models, list(map(named_scorer, sorted(tuned.scorers - set(models.networks)))))
        reranker.tuned, reranker.nbest, reranker.shortlist = tuned, tuned.nbest, tuned.shortlist
        reranker.beam = tuned.beam
        return reranker

    @property
    def density(self) -> int:
        """What to ask of the decoder's hypergraphs. It is 0 if they would not be searched."""
        names = {scorer.name for scorer in self.scorers}
        return DENSITY if self.beam and names.intersection(self.models.searchers) else 0

    def tune(
        self,
        sources: Sources,
        lists: Sequence[NBestList],
        references: Sequence[References],
        decoder_weights: Weights,
        metric: str = "bleu",
        finish: Finish | None = None,
        searched: Callable[[Memo], Sequence[NBestList]] | None = None,
        originals: Originals | None = None,
    ) -> tuple[float, float]:
        """Choose weights on a development set, and give its score before and after. Nothing is random.

        A network that gains nothing is not run again. `searched` gives what `search` finds for the sources.
        """
        check_parallel(("the source", len(sources)), ("the reference", len(references)))
        if not any(map(len, lists)):
            raise UserError("there are no hypotheses to tune on: every n-best list is empty")
        names = sorted({name for nbest in lists for name in nbest.names})
        check_weights(decoder_weights, names, "the decoder's weights")
        networks = [scorer.name for scorer in self.scorers if scorer.name in self.models.networks]
        usual = dict.fromkeys(networks, USUAL * abs(decoder_weights.get("lm", 0)))
        originals = originals or Originals.of_tokens(sources, references)
        judge = Judge(metric, references, finish, originals, self.models.threads)
        memo, early = Memo() if searched and self.density else None, self._early_rounds()

        def fit(rounds: Sequence[str]) -> tuple[DevSet, dict[str, list[Candidates]]]:
            candidates = [Candidates.of(nbest, decoder_weights) for nbest in lists]
            dev, weights = DevSet(candidates, references, judge, usual), {"decoder": 1.0}
            scored, stages = {}, {}
            for stage in rounds:
                candidates = scored[stage] = self._advance(stage, sources, candidates, weights, memo)
                weights = stages[stage] = dev.fit(candidates, jointly=stage == "all")
            self._take(decoder_weights, stages)
            return dev, scored

        if searched and memo:
            fit(early)
            lists = [old.merged(new)[0] for old, new in zip(lists, searched(memo), strict=True)]
        dev, scored = fit([*early, "all"])
        if unused := dev.useless(scored["all"]):
            self.scorers = [scorer for scorer in self.scorers if scorer.name not in unused]
            kept = [*self._early_rounds(), "all"] if self.scorers else []
            self._take(decoder_weights, {one: dev.fit(scored[one], unused, one == "all") for one in kept})
        last = self._weights().stages.get("all")
        return dev.before, dev.score(scored["all"], last) if last else dev.before

    def _take(self, decoder_weights: Weights, stages: dict[str, dict[str, float]]) -> None:
        limits = {"nbest": self.nbest, "shortlist": self.shortlist, "beam": self.beam}
        trained = [*self.settings.models, *[PRETRAINED] * bool(self.settings.pretrained)]
        unused = [name for name in trained if all(name != one.name for one in self.scorers)]
        self.tuned = Tuned(**limits, decoder=dict(decoder_weights), stages=stages, unused=unused)

    def search(self, sources: Sources, decoded: Sequence[Decoded], memo: Memo) -> list[Decoded]:
        """The best translations that the networks find in each hypergraph. Without one, the list stays."""
        tuned, found = self._weights(), list(decoded)
        last = tuned.stages.get("forward") or tuned.stages["lm"]
        weights = {name: last[name] / last["decoder"] for name in self.models.searchers if name in last}
        width = _WIDTH * (abs(tuned.decoder.get("lm", 0)) / math.log(10) + sum(weights.values()))
        graphs = {at: one.hypergraph for at, one in enumerate(decoded) if one.hypergraph}
        searches = [PrefixSearch(graph, self.beam, width) for graph in graphs.values()]
        given, words = [sources[at] for at in graphs], [graph.words for graph in graphs.values()]
        totals = self.models.search(weights, last["length"] / last["decoder"], given, words, searches)
        for at, search, ended in zip(graphs, searches, totals, strict=True):
            own = search.found(self.beam)
            found[at] = replace(found[at], nbest=as_list(own, found[at].nbest.names), paths=own.paths)
            for name, scores in zip(weights, ended[search.ranking(self.beam)].T, strict=True):
                memo.note(name, sources[at], found[at].nbest, scores)
        return found

    def save_weights(self, path: Path) -> None:
        write_lines(path, [self._weights().model_dump_json(indent=2)])

    def rerank(self, sources: Sources, lists: Sequence[NBestList]) -> list[int]:
        """The place of the chosen hypothesis in each list. An empty list gets 0."""
        return self.compare(sources, lists)["all"]

    def compare(self, sources: Sources, lists: Sequence[NBestList]) -> dict[str, list[int]]:
        """The choices of "decoder", of "lm" if there is one, and of "all" models, at the cost of `rerank`."""
        rankings = self.rankings(sources, lists)
        return {name: [int(ranking.ranks[0]) for ranking in own] for name, own in rankings.items()}

    def rankings(
        self, sources: Sources, lists: Sequence[NBestList], memo: Memo | None = None
    ) -> dict[str, list[Ranking]]:
        """The orders that `compare` takes its choices from. That of "all" may hold only the shortlist."""
        tuned = self._weights()
        candidates = [Candidates.of(nbest, tuned.decoder) for nbest in lists]
        weights: Weights = {"decoder": 1}
        rankings = {"decoder": [one.ranking(weights) for one in candidates]}
        stage = "decoder"
        for stage in filter(tuned.stages.__contains__, get_args(Round)):
            candidates = self._advance(stage, sources, candidates, weights, memo)
            weights = tuned.stages[stage]
            rankings[stage] = [one.ranking(weights) for one in candidates]
        return rankings | {"all": rankings[stage]}

    def follow(self, decoder_weights: Weights) -> None:
        """Take the decoder's weights as they are now, which someone may have edited since tuning.

        The networks have not seen an update's text, so its bonus in the language model stands in for theirs.
        """
        stages = {name: dict(own) for name, own in self._weights().stages.items()}
        for own in stages.values() if "update_lm" in decoder_weights else ():
            own[f"{OWN}update_lm"] = math.log(10) * sum(own.get(role, 0) for role in get_args(Role))
        self.tuned = self._weights().model_copy(update={"decoder": dict(decoder_weights), "stages": stages})

    def choose(
        self, sources: Sources, decoded: Sequence[Decoded], count: int
    ) -> tuple[list[Decoded], dict[str, list[Ranking]]]:
        """Search, and give the lists with what that adds, and their `rankings`.

        That of "all" is filled up to `count` from the whole lists, but its best does not depend on them.
        """
        own = [one.first(self.nbest) for one in decoded]
        if memo := Memo() if self.density else None:
            own = list(map(Decoded.merged, own, self.search(sources, decoded, memo)))
        rankings = self.rankings(sources, [one.nbest for one in own], memo)
        if {"lm", "forward"} <= set(rankings):  # It is to show what that network does alone.
            sizes = (min(len(one.nbest), self.nbest) for one in decoded)
            rankings["lm"] = [
                one.where(one.ranks < size) for one, size in zip(rankings["lm"], sizes, strict=True)
            ]
        if any(
            len(one.ranks) < min(count, len(whole.nbest))
            for one, whole in zip(rankings["all"], decoded, strict=True)
        ):
            own, wide = list(map(Decoded.merged, own, decoded)), copy(self)
            wide.shortlist = count + self.shortlist
            more = wide.rankings(sources, [one.nbest for one in own], memo)["all"]
            rankings["all"] = list(map(Ranking.followed_by, rankings["all"], more))
        return own, rankings

    def _weights(self) -> Tuned:
        if self.tuned is None:
            raise UserError("the reranker has no weights yet: tune it first, as with `f2s rerank tune`")
        return self.tuned

    def _rounds(self) -> dict[str, list[Scorer]]:
        rounds = {name: [one for one in self.scorers if one.round == name] for name in get_args(Round)}
        return {name: scorers for name, scorers in rounds.items() if scorers}

    def _early_rounds(self) -> list[str]:
        return [name for name in self._rounds() if name != "all"]

    def _advance(
        self, stage: str, sources: Sources, candidates: list[Candidates], weights: Weights, memo: Memo | None
    ) -> list[Candidates]:
        """Add a stage's features. `weights` are those of the stage before."""
        check_parallel(("the source", len(sources)), ("the set of n-best lists", len(candidates)))
        if not (scorers := self._rounds().get(stage)):
            return candidates
        if stage == "all":
            candidates = [one.best(weights, self.shortlist) for one in candidates]
        result: list[Candidates] = []
        with progress(candidates, f"rescoring ({stage})", unit="lists") as bar:
            for run in batches(np.array([len(one.nbest) for one in candidates]), HYPOTHESES):
                part = candidates[run]
                for scorer in scorers:
                    score = (
                        partial(memo.score, scorer)
                        if memo and scorer.name in self.models.networks
                        else scorer.score
                    )
                    scores = score(sources[run], [one.nbest for one in part])
                    part = [
                        one.with_feature(scorer.name, values)
                        for one, values in zip(part, scores, strict=True)
                    ]
                result += part
                bar.update(len(part))
        return result
