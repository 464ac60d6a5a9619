"""Aligning a corpus with a supervised model."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from f2s.align.links import Link
from f2s.align.settings import AlignSettings
from f2s.align.supervised.evidence import Languages, gather
from f2s.align.supervised.model import SHIPPED_MODEL, Model
from f2s.align.supervised.settings import SupervisedSettings
from f2s.errors import UserError
from f2s.progress import progress
from f2s.syntax.forests import Forest
from f2s.text.lines import batched

_BATCH = 500


def load_model(path: Path, languages: Languages) -> Model:
    """Refuse a model that is not for these two languages, in either order."""
    model = Model.load(path)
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
    threads: int = 1,
    settings: SupervisedSettings = SupervisedSettings(),
) -> Iterator[list[Link]]:
    """Each pair's links, sorted, given lines of tokens and their trees. An empty or over-long pair has none.

    The trees are read a batch at a time. The search runs over the source's, from which rules are cut.
    """
    loaded = load_model(model, languages)
    texts, trees = (source, target), (source_trees, target_trees)
    side = int(languages != loaded.languages)
    if side:
        texts, trees = texts[::-1], trees[::-1]
    evidence = gather(texts, trees, loaded.languages, unsupervised, threads)
    for batch in batched(progress(evidence, "Aligning with syntax", len(source), "pairs"), _BATCH):
        for links in loaded.align(batch, side, settings, threads):
            yield sorted((j, i) for i, j in links) if side else links
