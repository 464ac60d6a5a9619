"""From extracted rules to a scored table. This takes the native scorer through its steps, in their order."""

from collections.abc import Callable, Iterable
from pathlib import Path

from f2s._native import release_memory
from f2s._native.rules import HASH_PARTS, PARTS, RuleScorer, RuleShard, TableBuilder
from f2s.progress import progress
from f2s.rules.settings import RuleSettings
from f2s.spill import spilling
from f2s.workers import Workers


def score_rules(
    shards: Iterable[RuleShard],
    alignments: int,
    settings: RuleSettings,
    phrases: bool,
    verbatim: Iterable[Callable[[str], bool]],
    beside: Path,
    workers: Workers,
) -> TableBuilder:
    """`verbatim` tests source words, and then target words. Counts beyond memory wait `beside` a file."""
    scorer, here = RuleScorer(), workers.local()
    with spilling(beside, workers.memory * 10**6) as spill:
        for shard in shards:
            scorer.renumber(shard)
            spill.add([*shard.records(), *shard.hashes()])
        list(here.map(lambda part: scorer.count(part, spill.take(PARTS + part)), range(HASH_PARTS)))
        limits = settings.targets, settings.word_backoff, settings.prune_above, settings.round_above
        scorer.start(alignments, *limits, phrases, *verbatim)
        scored = here.map(lambda part: scorer.score(spill.take(part)), range(PARTS))
        for rules in progress(scored, "Scoring rules", PARTS, "parts"):
            scorer.add(rules)
    release_memory()
    scorer.add_backoff()
    return scorer.table
