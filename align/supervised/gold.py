"""From a user's gold links to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from f2s.align.links import Accuracy, Link, check_range, parse_gold, parse_lines
from f2s.align.settings import AlignSettings
from f2s.align.supervised.evidence import Gatherer, Languages, Texts, parsed_pairs
from f2s.align.supervised.model import SupervisedModel
from f2s.align.supervised.projection import letters, overlaps, project, retokenize
from f2s.align.supervised.settings import AlignerTrainingSettings
from f2s.align.supervised.training import Example, fit
from f2s.errors import UserError, located
from f2s.syntax.parser import Parser
from f2s.text.lines import check_parallel, read_parallel, split_tokens
from f2s.workers import Workers


@dataclass(frozen=True)
class Gold:
    texts: Texts
    links: Sequence[list[Link]]


def read_gold_links(path: Path, texts: Texts, name: object, encoding: str = "utf-8") -> list[list[Link]]:
    """The sure links. Refuse any that do not fit the lines of tokens, whose source is the file `name`."""
    (written,) = read_parallel(path, encoding=encoding, like=(name, len(texts[0])))
    links = list(parse_lines(parse_gold, written, path))
    for number, (own, *lines) in enumerate(zip(links, *texts, strict=True), 1):
        with located(path, number):
            check_range(own.possible, *map(split_tokens, lines))
    return [own.sure for own in links]


def check_same_text(gold: tuple[object, Sequence[str]], other: tuple[object, Sequence[str]]) -> None:
    """Given each file's name and lines, refuse a line that has lost most of the gold line's words."""
    check_parallel((gold[0], len(gold[1])), (other[0], len(other[1])))
    for number, (old, new) in enumerate(zip(gold[1], other[1], strict=True), 1):
        shared = overlaps(split_tokens(old), split_tokens(new))
        if 2 * sum(map(bool, shared)) < len(shared):
            raise UserError(f"{other[0]}, line {number}: expected the same sentence as in {gold[0]}")


def train_aligner(
    gold: Gold,
    corpus: Texts,
    languages: Languages,
    parsers: Sequence[Parser],
    retokenized: Texts | None = None,
    settings: AlignerTrainingSettings = AlignerTrainingSettings(),
    workers: Workers = Workers(),
) -> tuple[SupervisedModel, Accuracy]:
    """A model, and its held-out accuracy. `corpus` gives the unsupervised aligner its counts.

    The model learns from the gold pairs as they are, and also as `retokenized` splits them. That should be as
    the corpus is split, and is by default as f2s would.
    """
    linked = sum(map(bool, gold.links))
    if linked < settings.folds:
        raise UserError(
            f"only {linked} gold pairs have links: expected {settings.folds} or more, best hundreds"
        )
    if retokenized is None:
        source, target = map(retokenize, gold.texts, languages, corpus)
        retokenized = source, target
    corpus = _without(corpus, gold.texts)
    views = [gold.texts] if retokenized == gold.texts else [gold.texts, retokenized]
    examples = [
        example for view in views for example in _examples(gold, view, corpus, languages, parsers, workers)
    ]
    if not any(example.links for example in examples):
        raise UserError(
            f"no gold pair with links has {AlignSettings().max_length} tokens or fewer on each side"
        )
    return fit(examples, languages, settings, workers)


def _without(corpus: Texts, gold: Texts) -> Texts:
    """A second copy of a gold pair would make its posteriors better than those of other pairs."""

    def key(pair: tuple[str, str]) -> str:
        return letters(split_tokens(" ".join(pair)))

    known = set(map(key, zip(*gold, strict=True)))
    pairs = [pair for pair in zip(*corpus, strict=True) if key(pair) not in known]
    return [source for source, _ in pairs], [target for _, target in pairs]


def _examples(
    gold: Gold, view: Texts, corpus: Texts, languages: Languages, parsers: Sequence[Parser], workers: Workers
) -> Iterator[Example]:
    texts = [*view[0], *corpus[0]], [*view[1], *corpus[1]]
    first, second = (
        parser.stream(map(split_tokens, lines), workers=workers)
        for parser, lines in zip(parsers, view, strict=True)
    )
    pairs = list(parsed_pairs(view, (first, second), languages))
    for number, evidence in enumerate(Gatherer(texts, languages, AlignSettings(), workers).gather(0, pairs)):
        if evidence.posterior.size:
            source, target = (
                overlaps(split_tokens(old[number]), split_tokens(new[number]))
                for old, new in zip(gold.texts, view, strict=True)
            )
            yield Example(evidence, project(gold.links[number], source, target, evidence.posterior), number)
