"""Aligning an update's pairs, which may be few, with what the model's own aligner found."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, islice, product

from f2s.align.aligner import Aligner
from f2s.align.links import Link
from f2s.align.settings import AlignSettings
from f2s.meaning.anchors import Anchors, with_sure_links
from f2s.workers import Workers

Tokens = list[str]
Linked = Sequence[tuple[str, str, float]]
"""Source words, each with a target word and how often the two were linked in training."""

_ENOUGH = 200
"""With fewer pairs an aligner learns nothing of word order."""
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

    def as_pairs(self, wanted: set[str]) -> Iterator[tuple[str, str]]:
        """Pairs of one word a side, for an aligner to learn from."""
        for (ours, theirs), count in self._counts.items():
            yield from (
                [(ours, theirs)]
                * round(min(count, 4 * math.sqrt(count / self._most[ours])))
                * (theirs in wanted)
            )

    def links(self, source: Tokens, target: Tokens, is_all: bool) -> list[Link]:
        """Words with their usual translations. The rare words that are then left on each side go together.

        Unless these are all the links that there will be, it leaves what is in doubt.
        """
        shares, links = self._shares(source, target), list[Link]()
        for i, j in sorted(
            shares, key=lambda link: (-shares[link], abs(link[0] / len(source) - link[1] / len(target)))
        ):
            is_clear = source[i].isalpha() and source.count(source[i]) == target.count(target[j]) == 1
            if shares[i, j] >= _USUAL and (is_all or is_clear) and all(i != a and j != b for a, b in links):
                links.append((i, j))
        ours, theirs = self.unexplained(source, target)
        return sorted(
            [*links, *(product(ours, theirs) if is_all or max(len(ours), len(theirs)) <= 2 else ())]
        )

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
    lexicon: KnownLinks,
    languages: tuple[str, str] | None,
    workers: Workers,
) -> list[list[list[Link]]]:
    """One alignment of all the pairs, or several. With `languages`, equal quantities are linked."""
    anchors = Anchors([" ".join(line) for line in source], [" ".join(line) for line in target], languages)
    is_few = len(source) < _ENOUGH
    sure = [lexicon.links(*pair, is_few) for pair in zip(source, target, strict=True)]
    if is_few:
        return [list(anchors.enforced(sure))]
    settings, known = AlignSettings(), list(lexicon.as_pairs(set(chain.from_iterable(target))))
    aligner = Aligner(
        anchors.source + [ours for ours, _ in known],
        anchors.target + [theirs for _, theirs in known],
        settings,
        workers,
    )
    found = islice(aligner.links_at((settings.threshold, *settings.further_thresholds), workers), len(source))
    return [list(anchors.enforced(map(with_sure_links, own, sure))) for own in zip(*found, strict=True)]
