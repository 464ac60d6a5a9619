"""Aligning a corpus with a supervised model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from f2s.align.links import Link
from f2s.align.settings import AlignSettings
from f2s.align.supervised.evidence import Gatherer, Languages, Parsed, parsed_pairs
from f2s.align.supervised.model import SHIPPED_MODEL, SupervisedModel
from f2s.align.supervised.settings import SupervisedSettings
from f2s.errors import UserError
from f2s.progress import progress
from f2s.syntax.forests import Forest
from f2s.text.lines import batched
from f2s.workers import Workers

_BATCH = 500


def load_model(path: Path, languages: Languages) -> SupervisedModel:
    """Refuse a model that is not for these two languages, in either order."""
    model = SupervisedModel.load(path)
    if sorted(model.languages) != sorted(languages):
        raise UserError(
            f"{path} aligns {' and '.join(model.languages)}, not {' and '.join(languages)}: "
            "train a model on gold links with f2s train-aligner, or use the unsupervised aligner"
        )
    return model


def align_supervised(
    source: Sequence[str],
    target: Sequence[str],
    source_trees: Iterable[Forest],
    target_trees: Iterable[Forest],
    languages: Languages,
    unsupervised: AlignSettings = AlignSettings(),
    model: Path = SHIPPED_MODEL,
    workers: Workers = Workers(),
    settings: SupervisedSettings = SupervisedSettings(),
) -> Iterator[list[Link]]:
    """Each pair's links, sorted, given lines of tokens and their trees. An empty or over-long pair has none.

    The trees are read a batch at a time. The search runs over the source's, from which rules are cut.
    """
    in_order = load_model(model, languages).languages
    texts, trees = (source, target), (source_trees, target_trees)
    side = int(languages != in_order)
    if side:
        texts, trees = texts[::-1], trees[::-1]
    job = _Job(Gatherer(texts, in_order, unsupervised, workers), model.resolve(), side, settings)
    pairs = progress(parsed_pairs(texts, trees, in_order), "Aligning with syntax", len(source), "pairs")
    for found in workers.map(job, zip(count(0, _BATCH), batched(pairs, _BATCH))):
        for links in found:
            yield sorted((j, i) for i, j in links) if side else links


@dataclass(frozen=True)
class _Job:
    gatherer: Gatherer
    path: Path
    side: int
    settings: SupervisedSettings

    @cached_property
    def model(self) -> SupervisedModel:
        return SupervisedModel.load(self.path)

    def __call__(self, shard: tuple[int, list[Parsed]]) -> list[list[Link]]:
        return self.model.align(list(self.gatherer.gather(*shard)), self.side, self.settings)
