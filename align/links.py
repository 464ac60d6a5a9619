"""Word links in Pharaoh format, and their error against gold links."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

from f2s._native import align as native
from f2s.errors import located
from f2s.text.lines import read_lines, split_tokens

Link = tuple[int, int]
"""A source position and a target position, from 0."""

T = TypeVar("T")

_POSSIBLE = re.compile(r"(?<!\S)([0-9]+)[?pP]([0-9]+)(?!\S)")

parse_links = native.parse_links


class GoldLinks(NamedTuple):
    sure: list[Link]
    possible: list[Link]
    """The sure ones too."""


def format_links(links: Iterable[Link]) -> str:
    return " ".join([f"{source}-{target}" for source, target in links])


def check_range(links: Sequence[Link], source: list[str], target: list[str]) -> None:
    """Refuse a link that lies outside these tokens."""
    native.check_range(links, len(source), len(target))


def parse_gold(line: str) -> GoldLinks:
    """A link is sure if written 1-1, and possible if written 1?1 or 1p1."""
    sure = " ".join(token for token in split_tokens(line) if not _POSSIBLE.fullmatch(token))
    return GoldLinks(parse_links(sure), parse_links(_POSSIBLE.sub(r"\1-\2", line)))


def parse_lines(parse: Callable[[str], T], lines: Iterable[str], name: object) -> Iterator[T]:
    for number, line in enumerate(lines, 1):
        with located(name, number):
            links = parse(line)
        yield links


def read_links(path: Path, encoding: str = "utf-8") -> Iterator[list[Link]]:
    return parse_lines(parse_links, read_lines(path, encoding), path)


@dataclass(frozen=True)
class Accuracy:
    """Each from 0 to 100."""

    precision: float
    recall: float
    aer: float

    def __str__(self) -> str:
        return f"precision {self.precision:.2f}, recall {self.recall:.2f}, AER {self.aer:.2f}"


def accuracy(
    found: Iterable[Iterable[Link]], gold: Iterable[Iterable[Link]], possible: Iterable[Iterable[Link]] = ()
) -> Accuracy:
    """Compare each pair's links with its sure gold links, and any possible ones (Och and Ney 2003)."""
    right = allowed = proposed = wanted = 0
    possible = iter(possible)
    for ours, sure in zip(map(set, found), map(set, gold), strict=True):
        right += len(ours & sure)
        allowed += len(ours & sure.union(next(possible, ())))
        proposed += len(ours)
        wanted += len(sure)
    return Accuracy(
        precision=100 * allowed / max(proposed, 1),
        recall=100 * right / max(wanted, 1),
        aer=100 * (proposed + wanted - right - allowed) / max(proposed + wanted, 1),
    )
