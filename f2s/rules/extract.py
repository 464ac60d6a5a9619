"""Rule extraction from files of trees, target sentences and links."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from f2s._native.rules import RuleCounts
from f2s.align.links import parse_links
from f2s.errors import UserError, located
from f2s.progress import progress
from f2s.rules.settings import RuleSettings
from f2s.rules.table import save_rules
from f2s.syntax.forests import Forest
from f2s.text.lines import batched, count_parallel_lines, read_lines
from f2s.text.verbatim import is_verbatim
from f2s.workers import Workers

_SHARD = 2000


def extract_rules(
    trees: Path,
    target: Path,
    links: Path,
    output: Path,
    settings: RuleSettings,
    languages: tuple[str, str] | None = None,
    encoding: str = "utf-8",
    workers: Workers = Workers(),
) -> int:
    """Write a scored rule table, and return its size.

    With the source and target `languages`, rules that lose or make up a verbatim token are left out.
    """
    total = count_parallel_lines(trees, target, links, encoding=encoding)
    lines = (read_lines(path, encoding) for path in (trees, target, links))
    rows = progress(zip(range(1, total + 1), *lines, strict=True), "Extracting rules", total)
    counts = RuleCounts()
    for shard in workers.map(partial(_count, trees, links, settings), batched(rows, _SHARD)):
        counts.merge(shard)
    verbatim = [partial(is_verbatim, lang=lang) for lang in languages] if languages else [lambda _: False] * 2
    rules = counts.score(settings.targets, settings.word_backoff, *verbatim)
    if not rules:
        raise UserError(f"no rule can be extracted: {links} links no words")
    save_rules(rules, output)
    return len(rules)


def _count(
    trees: Path, links: Path, settings: RuleSettings, rows: Sequence[tuple[int, str, str, str]]
) -> RuleCounts:
    counts = RuleCounts()
    for number, penn, target, pharaoh in rows:
        with located(trees, number):
            tree = Forest.from_penn(penn)
        with located(links, number):
            counts.add(
                tree, target, parse_links(pharaoh), settings.compose, settings.variables, settings.words
            )
    return counts
