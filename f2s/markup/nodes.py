"""Text with markup, whatever its format."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from f2s.errors import UserError

MAX_DEPTH = 100


def names_in(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLOCKS = names_in("""
    address article aside blockquote body br caption dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav note ol optgroup option p section
    select summary table tbody td tfoot th thead title tr ul
""")
"""The elements of HTML and DITA that no sentence runs across."""
CODE = names_in("code codeblock codeph kbd math pre samp script style svg textarea tt var")


class Place(Enum):
    MOVES = auto()
    """Like a word."""
    ORDERED = auto()
    """Likewise, but never past another of its kind."""
    STAYS = auto()
    """The text on each side is translated by itself."""


@dataclass(frozen=True)
class Fixed:
    parts: "Parts"
    place: Place = Place.MOVES


@dataclass(frozen=True)
class Pair:
    opening: "Parts"
    closing: str
    inside: "Sequence[Node]"
    is_block: bool = False


Node = str | Fixed | Pair


@dataclass(frozen=True)
class Segment:
    nodes: Sequence[Node]
    escape: Callable[[str], str] = str
    """From text to its form in the file."""
    typed: str = ""
    """The whole, if a translation memory could hold it as it is."""


Parts = Sequence[str | Segment]
"""Strings come out as they are. A segment among them, such as an attribute's value, is translated."""


@dataclass
class _Open:
    name: str
    opening: Parts
    if_alone: Node
    keep_from: int | None
    is_block: bool
    inside: list[Node] = field(default_factory=list)


class Builder:
    """Takes the pieces of `text` in their order, and pairs the tags. One with no partner is left alone."""

    def __init__(self, text: str) -> None:
        self._text, self._open, self._names = text, [_Open("", (), "", None, False)], Counter[str]()

    def add(self, node: Node) -> None:
        self._open[-1].inside.append(node)

    def is_open(self, name: str) -> bool:
        return self._names[name] > 0

    def open(
        self, name: str, opening: Parts, if_alone: Node, keep_from: int | None = None, is_block: bool = False
    ) -> None:
        """With `keep_from`, which is where it starts in the text, the whole element stays as typed."""
        self._open.append(_Open(name, opening, if_alone, keep_from, is_block))
        self._names[name] += 1

    def close(self, name: str, closing: str, if_alone: Node, end: int = 0) -> None:
        if not self.is_open(name):
            return self.add(if_alone)
        self._give_up(self._depth_of(name) + 1)
        self._names[name] -= 1
        element = self._open.pop()
        if element.keep_from is None:
            self.add(Pair(element.opening, closing, element.inside, element.is_block))
        else:
            self.add(
                Fixed([self._text[element.keep_from : end]], Place.STAYS if element.is_block else Place.MOVES)
            )

    def abandon(self, name: str) -> None:
        """The innermost tag, if it has this name, has turned out to be none."""
        if self._open[-1].name == name:
            self._give_up(len(self._open) - 1)

    def nodes(self) -> list[Node]:
        self._give_up(1)
        _check_depth(self._open[0].inside, 0)
        return self._open[0].inside

    def _depth_of(self, name: str) -> int:
        return next(at for at in reversed(range(len(self._open))) if self._open[at].name == name)

    def _give_up(self, depth: int) -> None:
        for element in self._open[depth:]:
            self._open[depth - 1].inside += [element.if_alone, *element.inside]
            self._names[element.name] -= 1
        del self._open[depth:]


def _check_depth(nodes: Sequence[Node], depth: int) -> None:
    if depth > MAX_DEPTH:
        raise UserError(f"its markup is nested deeper than the limit of {MAX_DEPTH}")
    for node in nodes:
        if isinstance(node, Pair):
            _check_depth(node.inside, depth + 1)


def staying(text: str) -> Fixed:
    return Fixed([text], Place.STAYS)
