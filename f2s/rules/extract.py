"""Rule extraction from files of trees, target sentences and links."""

from functools import partial
from pathlib import Path

from f2s._native.rules import RuleCounts
from f2s.align.links import parse_links
from f2s.errors import UserError, located
from f2s.progress import progress
from f2s.rules.settings import RuleSettings
from f2s.rules.table import save_rules
from f2s.syntax.forests import read_forests
from f2s.text.lines import count_parallel_lines, read_lines
from f2s.text.verbatim import is_verbatim


def extract_rules(
    trees: Path,
    target: Path,
    links: Path,
    output: Path,
    settings: RuleSettings,
    languages: tuple[str, str] | None = None,
    encoding: str = "utf-8",
) -> int:
    """Write a scored rule table, and return its size.

    With the source and target `languages`, rules that lose or make up a verbatim token are left out.
    """
    total = count_parallel_lines(trees, target, links, encoding=encoding)
    pairs = zip(
        read_forests(trees, "penn", encoding),
        read_lines(target, encoding),
        read_lines(links, encoding),
        strict=True,
    )
    counts = RuleCounts()
    for number, (tree, sentence, line) in enumerate(progress(pairs, "Extracting rules", total), 1):
        with located(links, number):
            counts.add(
                tree, sentence, parse_links(line), settings.compose, settings.variables, settings.words
            )
    verbatim = [partial(is_verbatim, lang=lang) for lang in languages] if languages else [lambda _: False] * 2
    rules = counts.score(settings.targets, settings.word_backoff, *verbatim)
    if not rules:
        raise UserError(f"no rule can be extracted: {links} links no words")
    save_rules(rules, output)
    return len(rules)
