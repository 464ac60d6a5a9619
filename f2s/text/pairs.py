"""Sentence pairs in one file: TMX, columns with tabs between them, or `source ||| target`."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from f2s.errors import UserError
from f2s.languages import language
from f2s.settings import AT_COMMAS, Settings
from f2s.text.columns import read_cells
from f2s.text.lines import COMPRESSED, read_lines

Pair = tuple[str, str]

_BARS = "|||"
_HEAD, _SAMPLE = 10, 100
_ROLES = {"source", "src"}, {"target", "trg", "tgt", "translation", "reference"}


def _two_columns(columns: tuple[int, ...]) -> tuple[int, ...]:
    if columns and (len(columns) != 2 or min(columns) < 1 or columns[0] == columns[1]):
        raise ValueError("expected two different columns, counted from 1, such as 2,3")
    return columns


Columns = Annotated[tuple[int, ...], AT_COMMAS, AfterValidator(_two_columns)]


class _Choice(Settings):
    columns: Columns


def parse_columns(text: str | None) -> tuple[int, ...]:
    return _Choice.from_user({"columns": text or ()}).columns


def ending(path: Path) -> str:
    """A file's ending in lower case, without that of its compression."""
    return (path.with_suffix("") if path.suffix in COMPRESSED else path).suffix.lower()


def holds_pairs(path: Path, encoding: str) -> bool:
    return ending(path) == ".tmx" or bool(_separator(path, encoding))


def read_pairs(
    path: Path, languages: Pair, columns: Sequence[int] = (), encoding: str = "utf-8"
) -> Iterator[Pair]:
    """`columns` count from 1. A blank line gives an empty pair, and a header none."""
    if ending(path) == ".tmx":
        from f2s.text.tmx import read_tmx

        yield from read_tmx(path, languages)
        return
    read, separator = partial(read_lines, path, encoding), _separator(path, encoding)
    rows: Iterator[list[str]] = (
        read_cells(read)
        if separator == "\t"
        else ([cell.strip() for cell in line.split(_BARS)] if line.strip() else [] for line in read())
    )
    head = list(islice(rows, _HEAD))
    # What stands alone above a header is a title.
    first = next((at for at, cells in enumerate(head) if sum(map(bool, cells)) > 1), 0)
    named = _named_columns(head[first], languages) if head else []
    places, width, blanks = [column - 1 for column in columns] or named, len(head[first]) if head else 0, 0
    for number, cells in islice(enumerate(chain(head, rows), 1), first + 1 if named else 0, None):
        if not any(cells):
            blanks += 1  # Those at the end do not count.
            continue
        used = max((at for at, cell in enumerate(cells, 1) if cell), default=0)
        if len(cells) <= max(places or [1]) or used > (width if places else 2):
            raise UserError(f"{path}, line {number}: {_fault(len(cells), places, width)}")
        yield from [("", "")] * blanks
        blanks = 0
        yield (cells[places[0]], cells[places[1]]) if places else (cells[0], cells[1])


def _separator(path: Path, encoding: str) -> str:
    """The one that most of the first lines have."""
    lines = list(islice(filter(str.strip, read_lines(path, encoding)), _SAMPLE))
    counts = {mark: sum(mark in line for line in lines) for mark in ("\t", _BARS)}
    return (
        best
        if 2 * counts[best := max(counts, key=counts.__getitem__)] > len(lines) or counts[best] == len(lines)
        else ""
    )


def _named_columns(cells: Sequence[str], languages: Pair) -> list[int]:
    """Their places, if this row is a header."""
    places = []
    for code, roles in zip(languages, _ROLES, strict=True):
        names = {code.lower(), language(code).name.lower(), *language(code).labels.split(), *roles}
        places += [at for at, cell in enumerate(cells) if cell.lower() in names][:1]
    return places if len(set(places)) == 2 else []


def _fault(found: int, places: Sequence[int], width: int) -> str:
    if places:
        return f"expected {max(width, max(places) + 1)} columns, but found {found}"
    if found > 2:
        return f"it has {found} columns: name the source's and the target's, as with --columns 2,3"
    return f"expected a source and a target, with a tab or {_BARS} between them"
