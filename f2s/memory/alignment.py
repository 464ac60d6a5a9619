"""Aligning an update's pairs, which may be few, with what the model's own aligner learned."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from itertools import product

from f2s.align.aligner import Aligner
from f2s.align.learned import Learned
from f2s.align.links import Link
from f2s.align.settings import AlignSettings
from f2s.meaning.anchors import Anchors, with_sure_links
from f2s.workers import Workers

Tokens = list[str]
Linked = Sequence[tuple[str, str, float]]
"""Source words, each with a target word and how often the two were linked in training."""

_USUAL, _COMMON = 0.1, 0.02
"""The least count of a usual translation, and of a function word, against the commonest of its kind."""


class KnownLinks:
    def __init__(self, linked: Linked, common: Container[str]) -> None:
        """`common` are the target's function words."""
        self._common_targets = common
        self._counts = {(ours, theirs): count for ours, theirs, count in linked}
        self._most = Counter(
            {word: math.ceil(count) for word, _, count in sorted(linked, key=lambda entry: entry[2])}
        )
        self._common = max(_COMMON * max(self._most.values(), default=0), 1000)

    def unexplained(self, source: Tokens, target: Tokens) -> tuple[list[int], list[int]]:
        """The places of the rare words on each side that have no usual translation on the other."""
        common = {i for i, word in enumerate(source) if self._most[word] > self._common}
        done = [
            link
            for link, share in self._shares(source, target).items()
            if link[0] in common or share >= _USUAL
        ]
        return (
            [
                i
                for i, word in enumerate(source)
                if word[-1].isalpha() and i not in common and all(i != a for a, _ in done)
            ],
            [
                j
                for j, word in enumerate(target)
                if word[-1].isalpha() and word not in self._common_targets and all(j != b for _, b in done)
            ],
        )

    def _shares(self, source: Tokens, target: Tokens) -> dict[Link, float]:
        return {
            (i, j): count / self._most[ours]
            for (i, ours), (j, theirs) in product(enumerate(source), enumerate(target))
            if (count := self._counts.get((ours, theirs)))
        }


def align_update(
    source: list[Tokens],
    target: list[Tokens],
    new: Sequence[tuple[list[int], list[int]]],
    learned: Learned,
    languages: tuple[str, str] | None,
    workers: Workers,
) -> list[list[list[Link]]]:
    """Several alignments of all the pairs.

    `new` are each one's unexplained words. With `languages`, equal quantities are linked.
    """
    anchors = Anchors([" ".join(line) for line in source], [" ".join(line) for line in target], languages)
    aligner = Aligner(anchors.source, anchors.target, settings := AlignSettings(), workers, learned)
    found = zip(*aligner.links_at((settings.threshold, *settings.further_thresholds), workers), strict=True)
    return [list(anchors.enforced(map(_completed, own, new))) for own in found]


def _completed(links: list[Link], new: tuple[list[int], list[int]]) -> list[Link]:
    """An aligner needs a second sighting of a word. So one or two that are new on each side go together."""
    ours, theirs = new
    if max(len(ours), len(theirs)) > 2 or any(i in ours and j in theirs for i, j in links):
        return links
    return with_sure_links(links, list(product(ours, theirs)))
