"""Sentences' scores in files: those of other programs and of people, and our own."""

import csv
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from f2s.errors import UserError, located
from f2s.text.lines import open_output, read_lines
from f2s.text.tables import as_text
from f2s.tune.functions import Mean
from f2s.tune.metrics import Floats
from f2s.tune.score import Measure

Names = Sequence[Sequence[str]]
"""Those by which a row may call each output."""

_HEADINGS = {
    "system": "system",
    "sys": "system",
    "line": "line",
    "sid": "segment",
    "score": "score",
    "z.scr": "score",
}
"""The second of each is WMT's."""
_COLUMNS = ("score",), ("system", "score"), ("system", "line", "score")
_NUMBER = re.compile(r"[+−-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?")
_HEAD = 10
_MISSING = "", "none", "nan", "na", "n/a"


def read_scores(
    path: Path, names: Names, size: int, encoding: str = "utf-8", documents: Sequence[str] | None = None
) -> Floats:
    """[output, line], with NaN where there is no score and the mean where there are several.

    Each output has `size` lines. Rows about other systems are passed over.
    """
    rows, place_of = list(_rows(path, encoding)), _places(names)
    columns = rows[0][1].keys() if rows else {"score"}
    if columns == {"score"} and len(rows) != len(names) * size:
        raise UserError(f"{path} has {len(rows):,} scores, but there are {len(names) * size:,} translations")
    if "system" not in columns and len(columns) > 1 and len(names) > 1:
        raise UserError(f"{path} needs a column called system, since there are several")
    if "segment" in columns and not documents:
        raise UserError(
            f"{path} has WMT's SID, which counts through the documents in the order of their names: "
            "give WMT's file or --docs, or call the column line"
        )
    lines = np.argsort(documents, kind="stable") if documents and "segment" in columns else np.arange(size)
    sums, seen = np.zeros((2, len(names), size)), Counter[int]()
    for index, (number, row) in enumerate(rows):
        with located(path, number):
            if (at := place_of(row["system"]) if "system" in row else index // size % len(names)) is None:
                continue
            seen[at] += 1
            line = row.get("line", row.get("segment", str(seen[at]))).removesuffix(".0")
            if not (line.isdecimal() and len(line) < 12 and 1 <= int(line) <= size):
                raise UserError(f"expected the number of a line, from 1 to {size:,}, but found {line[:20]!r}")
            if row["score"].casefold() not in _MISSING:
                sums[:, at, lines[int(line) - 1]] += _number(row["score"]), 1
    if not sums[1].any():
        raise UserError(f"{path} has no score for any of the systems, such as {names[0][0]}")
    if columns == {"system", "score"} and min(seen.values()) < size:
        raise UserError(f"{path} has too few scores for a system: expected {size:,}, or a column called line")
    return np.asarray(sums[0] / np.where(sums[1] > 0, sums[1], np.nan))


def _places(names: Names) -> Callable[[str], int | None]:
    owners = defaultdict(set)
    for at, own in enumerate(names):
        for name in (*own, *map(as_text, own)):
            owners[unicodedata.normalize("NFKC", name)].add(at)

    def place_of(name: str) -> int | None:
        found = owners.get(name) or owners.get(re.sub(r"\.\d+$", "", name), set())  # WMT adds a number.
        if len(found) > 1:
            raise UserError(f"{name} has several runs: call each by the name of its file")
        return min(found, default=None)

    return place_of


def measure_of(scores: Floats, title: str, names: Names, path: Path) -> Measure:
    """A metric needs a score for every line."""
    for at, line in np.argwhere(np.isnan(scores))[:1]:
        raise UserError(f"{path} has no score for line {line + 1} of {names[at][0]}")
    return Measure(Mean(title), Mean.rows(scores))


def _rows(path: Path, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each one's number, and its cells by column. What stands above a header is passed over."""
    lines = [unicodedata.normalize("NFKC", line) for line in read_lines(path, encoding)]
    while lines and not lines[-1].strip():
        lines.pop()
    headers = (at for at, line in enumerate(lines[:_HEAD]) if _is_header(_cells(line, _separator(line))))
    first = next(filter(str.strip, lines), "") if (header := next(headers, -1)) < 0 else lines[header]
    cells = _cells(first, separator := _separator(first))
    columns = (
        _COLUMNS[min(len(cells), 3) - 1] if header < 0 else [_HEADINGS.get(one.lower()) for one in cells]
    )
    if columns.count("score") != 1:
        raise UserError(f"{path}, line {header + 1}: expected one column called score")
    for number, line in enumerate(lines[header + 1 :], header + 2):
        if not any(cells := _cells(line, separator)) and len(columns) > 1:
            continue
        if len(cells) != len(columns):
            expected = f"expected {len(columns)} columns, but found {len(cells)}"
            raise UserError(f"{path}, line {number}: {expected}: head them system, line and score")
        row = {name: cell for name, cell in zip(columns, cells, strict=True) if name}
        yield number, row | ({} if separator == "," else {"score": row["score"].replace(",", ".")})


def _separator(line: str) -> str | None:
    """None is white space. A lone 0,5 is one number."""
    return next(
        (mark for mark in "\t;," if mark in line and not _NUMBER.fullmatch(line.strip().replace(",", "."))),
        None,
    )


def _cells(line: str, separator: str | None) -> list[str]:
    cells = next(csv.reader([line.replace("\r", " ")], delimiter=separator)) if separator else line.split()
    return [cell.strip() for cell in cells] or [""]


def _is_header(cells: Sequence[str]) -> bool:
    known = [cell.lower() in _HEADINGS for cell in cells]
    return all(known) or sum(known) > 1


def _number(cell: str) -> float:
    if not _NUMBER.fullmatch(cell):
        raise UserError(f"expected a score, but found {cell[:20]!r}")
    return float(cell.replace("−", "-"))


def write_scores(path: Path, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """With tabs between the columns, or commas if its name says so."""
    with open_output(path) as file:
        writer = csv.writer(file, delimiter="," if ".csv" in path.name.lower() else "\t", lineterminator="\n")
        for row in headings, *rows:
            writer.writerow(as_text(cell) if isinstance(cell, str) else cell for cell in row)


def write_sentences(path: Path, names: Sequence[str], measures: Mapping[str, Measure]) -> None:
    values = np.stack([measure.sentences for measure in measures.values()], axis=2).round(6).tolist()
    rows = (
        [name, line, *row] for name, own in zip(names, values, strict=True) for line, row in enumerate(own, 1)
    )
    write_scores(path, ["system", "line", *measures], rows)
