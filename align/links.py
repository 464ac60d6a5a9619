"""Word links in Pharaoh format, and their error against gold links."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from f2s._native import align as native
from f2s.errors import located
from f2s.text.lines import read_lines, split_tokens

Link = tuple[int, int]
"""A source position and a target position, from 0."""

parse_links = native.parse_links


def format_links(links: Iterable[Link]) -> str:
    return " ".join([f"{source}-{target}" for source, target in links])


def check_range(links: Sequence[Link], source: str, target: str) -> None:
    """Refuse a link that lies outside these lines of tokens."""
    native.check_range(links, len(split_tokens(source)), len(split_tokens(target)))


def read_links(path: Path, encoding: str = "utf-8") -> Iterator[list[Link]]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        with located(path, number):
            links = parse_links(line)
        yield links


@dataclass(frozen=True)
class Accuracy:
    """Each from 0 to 100."""

    precision: float
    recall: float
    aer: float

    def __str__(self) -> str:
        return f"precision {self.precision:.2f}, recall {self.recall:.2f}, AER {self.aer:.2f}"


def accuracy(found: Iterable[Iterable[Link]], gold: Iterable[Iterable[Link]]) -> Accuracy:
    """Compare each pair's links with its gold links, all of which count as sure."""
    right = proposed = wanted = 0
    for ours, theirs in zip(map(set, found), map(set, gold), strict=True):
        right += len(ours & theirs)
        proposed += len(ours)
        wanted += len(theirs)
    return Accuracy(
        precision=100 * right / max(proposed, 1),
        recall=100 * right / max(wanted, 1),
        aer=100 * (proposed + wanted - 2 * right) / max(proposed + wanted, 1),
    )
