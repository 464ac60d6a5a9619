"""Judging by people: a blind sheet for a spreadsheet program, and the figures of its filled copies."""

import csv
import hashlib
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Self

from pydantic import BaseModel, ValidationError

from f2s.errors import UserError, located
from f2s.text.lines import open_output, read_lines, unreadable
from f2s.text.tables import as_text

COLUMNS = ("id", "input", "output")

Ratings = dict[tuple[str, str], int]
"""By a row's id and the criterion."""


class Key(BaseModel):
    """What the raters must not see."""

    criteria: list[str]
    scale: int
    systems: dict[str, str]
    """By a row's id."""

    @classmethod
    def read(cls, path: Path) -> Self:
        with unreadable(path):
            content = path.read_bytes()
        try:
            return cls.model_validate_json(content)
        except ValidationError:
            raise UserError(f"{path} is not a key: expected the --key of f2s restyle sheet") from None


class Summary(BaseModel):
    means: dict[str, dict[str, float | None]]
    """By system and criterion, over all the ratings given."""
    kappa: dict[str, float | None]
    """By criterion: Cohen's, as the mean over the pairs of raters for whom it is defined."""
    ratings: int
    blank: int


def write_sheet(
    path: Path,
    inputs: Sequence[str],
    outputs: Mapping[str, Sequence[str]],
    criteria: Sequence[str],
    scale: int,
    items: int | None = None,
    seed: int = 1,
) -> Key:
    """A row for each system's output for each of `items` inputs drawn at random, all shuffled."""
    names = [name.strip().casefold() for name in (*COLUMNS, *criteria)]
    if len(set(names)) < len(names) or not all(name[:1].isalpha() for name in names):
        raise UserError(
            f"each criterion needs a name of its own that starts with a letter, besides {', '.join(COLUMNS)}"
        )
    # Ids depend on the texts, so that a sheet cannot be read with another's key.
    rng = random.Random(hashlib.sha256(repr([seed, inputs, outputs]).encode()).digest())
    filled = [number for number, line in enumerate(inputs) if line.strip()]
    if not filled:
        raise UserError("there is nothing to rate: the input has no text")
    rows = [
        (number, name)
        for number in rng.sample(filled, min(items or len(filled), len(filled)))
        for name in outputs
    ]
    rng.shuffle(rows)
    ids = [f"row{number}" for number in rng.sample(range(10**8, 10**9), len(rows))]
    with open_output(path) as file:
        file.write("\ufeff")  # Without it, Excel takes the file for the system's old encoding.
        sheet = csv.writer(file)
        sheet.writerow([*COLUMNS, *criteria])
        for id, (number, name) in zip(ids, rows, strict=True):
            sheet.writerow(
                [id, as_text(inputs[number]), as_text(outputs[name][number]), *[""] * len(criteria)]
            )
    systems = sorted(
        zip(ids, (name for _, name in rows), strict=True), key=lambda row: list(outputs).index(row[1])
    )
    return Key(criteria=list(criteria), scale=scale, systems=dict(systems))


def read_sheet(path: Path, key: Key, encoding: str = "utf-8") -> Ratings:
    """Rows and columns may have been moved, and the cells parted by commas, semicolons or tabs."""
    lines = [line + "\n" for line in read_lines(path, encoding)]
    heading = next(filter(str.strip, lines), "")
    reader = csv.reader(lines, delimiter=max(",;\t", key=heading.count))
    try:
        rows = [(reader.line_num, row) for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise UserError(f"{path}, line {reader.line_num}: not valid CSV: {error}") from None
    names = [name.strip().casefold() for name in (rows[0][1] if rows else ())]
    for name in "id", *key.criteria:
        if names.count(name.strip().casefold()) != 1:
            raise UserError(
                f"{path} should have one column called {name}: expected a sheet, as CSV in {encoding}"
            )
    ratings: Ratings = {}
    seen = set()
    for number, row in rows[1:]:
        cells = dict(zip(names, map(str.strip, row), strict=False))
        with located(path, number):
            if (id := cells.get("id", "")) not in key.systems or id in seen:
                raise UserError(
                    f"the id {id[:20]!r} " + ("occurs twice" if id in seen else "is not in the key")
                )
            seen.add(id)
            for criterion in key.criteria:
                if cell := cells.get(criterion.strip().casefold()):
                    ratings[id, criterion] = _rating(cell, criterion, key.scale)
    if not ratings:
        raise UserError(f"{path} has no ratings")
    return ratings


def _rating(cell: str, criterion: str, scale: int) -> int:
    try:
        return range(1, scale + 1).index(float(cell.replace(",", "."))) + 1  # type: ignore[arg-type]
    except ValueError:
        raise UserError(
            f"{criterion} should be a whole number from 1 to {scale}, but is {cell[:20]!r}"
        ) from None


def cohens_kappa(pairs: Sequence[tuple[int, int]]) -> float | None:
    """None where chance alone would make the two raters agree."""
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    chance = sum(count * seconds[rating] for rating, count in firsts.items())
    agreed = len(pairs) * sum(first == second for first, second in pairs)
    return (agreed - chance) / (len(pairs) ** 2 - chance) if chance < len(pairs) ** 2 else None


def summarise(key: Key, sheets: Sequence[Ratings]) -> Summary:
    def mean(values: Sequence[float | None]) -> float | None:
        given = [value for value in values if value is not None]
        return fmean(given) if given else None

    def kappa(one: Ratings, other: Ratings, criterion: str) -> float | None:
        return cohens_kappa(
            [(one[cell], other[cell]) for cell in one if cell in other and cell[1] == criterion]
        )

    means = {
        system: {
            criterion: mean(
                [
                    sheet.get((id, criterion))
                    for id, own in key.systems.items()
                    if own == system
                    for sheet in sheets
                ]
            )
            for criterion in key.criteria
        }
        for system in dict.fromkeys(key.systems.values())
    }
    kappas = {name: mean([kappa(*pair, name) for pair in combinations(sheets, 2)]) for name in key.criteria}
    given = sum(map(len, sheets))
    return Summary(
        means=means,
        kappa=kappas,
        ratings=given,
        blank=len(sheets) * len(key.systems) * len(key.criteria) - given,
    )
