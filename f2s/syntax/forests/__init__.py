"""Files of Penn trees and of Egret forests."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile, zip_longest
from pathlib import Path
from typing import Literal

from f2s._native.forest import Forest
from f2s.errors import UserError, located
from f2s.text.lines import name_of, open_output, read_lines, split_tokens

__all__ = ["Brackets", "Forest", "ForestFormat", "paired_with_lines", "read_forests", "write_forests"]

ForestFormat = Literal["penn", "egret"]

Brackets = Sequence[tuple[int, int]]
"""Spans of words that must stay together. Each one's end is excluded."""

MAX_EDGES = 500_000


def read_forests(path: Path | None, format: ForestFormat, encoding: str = "utf-8") -> Iterator[Forest]:
    """Yield a forest for each sentence. None is standard input."""
    lines = enumerate(read_lines(path, encoding), 1)
    for number, line in lines:
        if format == "penn":
            with located(name_of(path), number):
                forest = Forest.from_penn(line)
            yield forest
        elif line.strip():
            _, words = next(lines, (0, None))
            edges = list(islice(takewhile(str.strip, (edge for _, edge in lines)), MAX_EDGES + 1))
            with located(f"{name_of(path)}, the forest at line {number}"):
                if not line.startswith("sentence") or words is None:
                    raise UserError("expected a header such as 'sentence 1 :', and then a line of words")
                if len(edges) > MAX_EDGES:
                    raise UserError(f"it has more edges than the limit of {MAX_EDGES:,}")
                forest = Forest.from_egret(words, edges)
            yield forest


def paired_with_lines(
    lines: Iterable[str], forests: Iterable[Forest], name: object
) -> Iterator[tuple[str, Forest]]:
    """Each line of tokens with its parse. A `(())`, which has lost its words, becomes the fallback tree."""
    for number, (line, forest) in enumerate(zip_longest(lines, forests), 1):
        if forest is None or line is None:
            more = "sentences than parses" if forest is None else "parses than sentences"
            raise UserError(f"{name}: there are more {more}, from number {number} on")
        words = split_tokens(line)
        if forest.fallback:
            forest = Forest.flat(words)
        if len(forest.words) != len(words):
            raise UserError(
                f"{name}, sentence {number}: expected a parse of its {len(words)} tokens, "
                f"but that has {len(forest.words)}"
            )
        yield line, forest


def write_forests(path: Path | None, forests: Iterable[Forest], format: ForestFormat) -> int:
    """Return how many were fallback trees. None is standard output."""
    fallbacks = 0
    with open_output(path) as file:
        for number, forest in enumerate(forests, 1):
            print(forest.to_penn() if format == "penn" else _egret_block(number, forest), file=file)
            fallbacks += forest.fallback
    return fallbacks


def _egret_block(number: int, forest: Forest) -> str:
    body = forest.to_egret()
    # Egret ends a forest that has no edges with two blank lines, and Travatar counts on that.
    return f"sentence {number} :\n{body}\n" + ("" if "\n" in body else "\n")
