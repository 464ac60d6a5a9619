"""The stages that learn from the token files."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, tee
from pathlib import Path

from f2s.align.aligner import Aligner
from f2s.align.links import format_links, parse_links
from f2s.align.settings import AlignSettings
from f2s.align.supervised.aligner import align_supervised
from f2s.align.supervised.evidence import Languages
from f2s.align.supervised.settings import SupervisedSettings
from f2s.context.settings import ContextSettings
from f2s.experiment.cleaning import KEPT
from f2s.experiment.corpus import Corpus
from f2s.experiment.declaring import stage
from f2s.experiment.tokens import Sides
from f2s.lm.classes import train_class_lm
from f2s.lm.estimate import train_lm
from f2s.lm.interpolate import train_interpolated
from f2s.lm.settings import LMSettings
from f2s.meaning.anchors import Anchors
from f2s.memory.store import Store
from f2s.rerank.settings import RerankSettings
from f2s.rules.extract import extract_rules
from f2s.rules.settings import RuleSettings
from f2s.syntax.forests import read_forests
from f2s.text.lines import read_lines, write_lines
from f2s.unknown.train import train_unknown
from f2s.workers import Workers


@stage("align")
def align_words(
    train: Sides,
    links: Path,
    further: Path,
    saved: Path,
    align: AlignSettings,
    quantities: Languages | None,
    workers: Workers,
) -> None:
    """`further` is a folder for the other alignments of a small corpus."""
    source, target = (list(read_lines(path)) for path in train)
    anchors = Anchors(source, target, quantities, workers)
    aligner = Aligner(anchors.source, anchors.target, align, workers)
    aligner.learned().save(saved)
    is_small = sum(line.count(" ") + 1 for line in source) <= align.small_corpus
    more = align.further_thresholds if is_small and align.symmetrisation == "posterior" else ()
    paths = {further / f"{threshold}.align": threshold for threshold in more} | {links: align.threshold}
    found = tee(aligner.links_at(list(paths.values()), workers), len(paths))
    for at, path in enumerate(paths):
        write_lines(path, map(format_links, anchors.enforced(own[at] for own in found[at])))


@stage("align", "syntax")
def align_trees(
    train: Sides,
    trees: Sides,
    aligner: Path,
    links: Path,
    further: Path,
    languages: Languages,
    align: AlignSettings,
    supervised: SupervisedSettings,
    quantities: Languages | None,
    workers: Workers,
) -> None:
    """It leaves `further` empty."""
    source, target = (list(read_lines(path)) for path in train)
    source_trees, target_trees = (read_forests(path, "penn") for path in trees)
    found = align_supervised(
        source, target, source_trees, target_trees, languages, align, aligner, workers, supervised
    )
    write_lines(links, map(format_links, Anchors(source, target, quantities, workers).enforced(found)))


@stage("align", "syntax")
def learn_grammar(
    source: Path, links: Path, grammar: Sequence[Path], output: Path, lang: str, workers: Workers
) -> None:
    from f2s.syntax.parser.adaptation import adapt_grammar  # Here, since scipy is slow to load.

    adapt_grammar(
        grammar[0].parent, lang, zip(read_lines(source), read_lines(links), strict=True), output, workers
    )


@stage("lm")
def estimate_lm(
    texts: Sequence[Path], dev: Path | None, output: Path, lm: LMSettings, workers: Workers
) -> dict[str, list[float]] | None:
    """With `dev`, a model of each text is interpolated."""
    lines = [read_lines(path) for path in texts]
    if dev:
        return {"weights": train_interpolated(lines, read_lines(dev), output, lm, workers.memory)}
    train_lm(chain.from_iterable(lines), output, lm, workers.memory)
    return None


@stage("lm")
def estimate_class_lm(texts: Sequence[Path], output: Path, classes: int, workers: Workers) -> None:
    train_class_lm(chain.from_iterable(map(read_lines, texts)), classes, output, workers.memory)


@stage("align", "rules", "syntax")
def extract(
    trees: Path,
    target: Path,
    links: Path,
    further: Sequence[Path],
    output: Path,
    rules: RuleSettings,
    languages: Languages | None,
    workers: Workers,
) -> dict[str, int]:
    return {
        "rules": extract_rules(trees, target, [links, *further], output, rules, languages, workers=workers)
    }


@stage("align", "rules", "unknown")
def learn_unknown(
    train: Sides,
    links: Path,
    table: Path,
    dictionaries: Sequence[Corpus],
    output: Path,
    languages: Languages,
    workers: Workers,
) -> None:
    entries = chain.from_iterable(corpus.pairs() for corpus in dictionaries)
    train_unknown(*train, links, table, entries, *languages, output, workers=workers)


@stage("align", "context", "neural")
def learn_context(
    train: Sides, links: Path, output: Path, context: ContextSettings, workers: Workers
) -> None:
    from f2s.context.training import train_context

    train_context(*train, links, output, context, workers.threads)


@stage("memory")
def remember(corpora: Sequence[Corpus], kept: Path, output: Path) -> None:
    """`kept` has a verdict on each of their pairs. A source's commonest translation is its known one."""
    verdicts = read_lines(kept)
    pairs = Counter(
        pair
        for corpus in corpora
        for pair, verdict in zip(corpus.pairs(), verdicts, strict=False)
        if corpus.kind == "pairs" and verdict == KEPT
    )
    Store.of(sorted(pairs, key=pairs.__getitem__)).save(output)


@stage("align", "neural", "rerank")
def train_networks(
    text: Sides,
    aligned: Sequence[Path],
    output: Path,
    checkpoints: Path,
    languages: Languages,
    rerank: RerankSettings,
    workers: Workers,
) -> None:
    """`aligned` are the files of a source, a target and their links, if the experiment has those."""
    from f2s.rerank.train import train_models

    source, target = (list(read_lines(path)) for path in text)
    rows = (
        (ours, theirs, parse_links(links))
        for ours, theirs, links in zip(*map(read_lines, aligned), strict=True)
    )
    train_models(
        source, target, output, checkpoints, rerank, workers.threads, rows if aligned else None, languages
    )
