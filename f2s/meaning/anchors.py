"""The links that a pair's quantities give away.

A date is one rare token in the source and several in the target, which no statistical aligner would link.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from f2s.meaning.quantities import find_quantities
from f2s.meaning.word import plain
from f2s.text.lines import batched, split_tokens
from f2s.workers import Workers

Link = tuple[int, int]

_QUANTITY = "\0"
"""What the aligner sees in their place. No token of raw text has it."""


class Anchors:
    def __init__(
        self,
        source: Sequence[str],
        target: Sequence[str],
        languages: tuple[str, str] | None,
        workers: Workers = Workers(),
    ) -> None:
        """The lines are tokens, as training has them. Without `languages` there are no anchors."""
        self.source, self.target = list(source), list(target)
        """For the aligner."""
        self._links: dict[int, list[Link]] = {}
        if languages:
            shards = batched(enumerate(zip(source, target, strict=True)), 2000)
            found = workers.map_python(partial(_anchor_all, languages), shards)
            for at, ours, theirs, links in chain.from_iterable(found):
                self.source[at], self.target[at], self._links[at] = ours, theirs, links

    def enforced(self, alignments: Iterable[list[Link]]) -> Iterator[list[Link]]:
        for at, links in enumerate(alignments):
            yield with_sure_links(links, self._links.get(at, []))


def with_sure_links(links: list[Link], sure: list[Link]) -> list[Link]:
    """The words that have those keep no others."""
    if not sure:
        return links
    sources, targets = map(set, zip(*sure, strict=True))
    return sorted(sure + [(i, j) for i, j in links if i not in sources and j not in targets])


def _anchor_all(
    languages: tuple[str, str], pairs: list[tuple[int, tuple[str, str]]]
) -> list[tuple[int, str, str, list[Link]]]:
    found = []
    for at, lines in pairs:
        source, target = map(split_tokens, lines)
        if not (ours := _spans(source, languages[0])):
            continue
        theirs = _spans(target, languages[1])
        links = [(i, j) for value in ours.keys() & theirs for i in ours[value] for j in theirs[value]]
        for i, j in links:
            source[i] = target[j] = _QUANTITY
        found += [(at, " ".join(source), " ".join(target), links)] if links else []
    return found


def _spans(tokens: list[str], lang: str) -> dict[tuple[object, ...], range]:
    """The quantities that come just once, and share no token with another word than 年."""
    spans: dict[tuple[object, ...], range] = {}
    for begin, end, (first, *others) in find_quantities(list(map(plain, tokens)), lang):
        if first.quantity and others in ([], [plain("年")]):
            value = tuple(first.quantity.parts)
            spans[value] = range(0) if value in spans else range(begin, end)
    return spans
