"""Rule extraction from files of trees, target sentences and links."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from f2s._native.rules import RuleShard
from f2s.errors import UserError
from f2s.progress import progress
from f2s.rules.counts import score_rules
from f2s.rules.settings import RuleSettings
from f2s.rules.table import save_rules
from f2s.text.lines import batched, count_parallel_lines, read_lines
from f2s.text.verbatim import is_verbatim
from f2s.workers import Workers

_SHARD = 2000


def extract_rules(
    trees: Path,
    target: Path,
    alignments: Sequence[Path],
    output: Path,
    settings: RuleSettings,
    languages: tuple[str, str] | None = None,
    encoding: str = "utf-8",
    workers: Workers = Workers(),
) -> int:
    """Write a scored rule table, and return its size.

    `alignments` are one or more files of links for the same pairs, which share each count equally.
    With the source and target `languages`, rules that lose or make up a verbatim token are left out.
    """
    total = count_parallel_lines(trees, target, *alignments, encoding=encoding)
    penn, words, *links = (read_lines(path, encoding) for path in (trees, target, *alignments))
    numbered = zip(range(1, total + 1), penn, words, zip(*links, strict=False), strict=False)
    rows = progress(numbered, "Extracting rules", total)
    phrases = total <= settings.phrases_up_to and settings.binarize != "spans"
    count = partial(
        RuleShard,
        trees_name=os.fsencode(trees),
        links_names=list(map(os.fsencode, alignments)),
        **settings.model_dump(include={"binarize", "compose", "variables", "words"}),
        phrases=phrases,
    )
    shards = workers.map(count, batched(rows, max(_SHARD // len(alignments), 1)))
    verbatim = [partial(is_verbatim, lang=lang) for lang in languages] if languages else [lambda _: False] * 2
    if not (table := score_rules(shards, len(alignments), settings, phrases, verbatim, output, workers)):
        raise UserError(f"no rule can be extracted: {alignments[0]} links no words")
    save_rules(table, output, workers.threads)
    return len(table)
