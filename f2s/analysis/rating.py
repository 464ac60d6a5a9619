"""Judging by people: a blind sheet for a spreadsheet program, and the figures of its filled copies."""

import csv
import hashlib
import random
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np
from pydantic import BaseModel, ValidationError

from f2s.errors import UserError, located
from f2s.text.lines import open_output, read_lines, unreadable
from f2s.text.tables import as_text

Ratings = dict[tuple[str, str], int]
"""By a row's id and the criterion. On a pairwise sheet, 1 is a win against the baseline and -1 a loss."""

_VERDICTS = {"a": 1, "b": -1, "same": 0, "tie": 0, "equal": 0, "=": 0, "0": 0}


class Key(BaseModel):
    """What the raters must not see."""

    criteria: list[str]
    scale: int
    systems: dict[str, str]
    """By a row's id."""
    lines: dict[str, int] = {}
    """Likewise, from 1."""
    baseline: str | None = None
    """If the sheet is pairwise, the system that each row has beside its own."""
    swapped: list[str] = []
    """The rows that have the baseline as A."""

    @classmethod
    def read(cls, path: Path) -> Self:
        with unreadable(path):
            content = path.read_bytes()
        try:
            return cls.model_validate_json(content)
        except ValidationError:
            raise UserError(f"{path} is not a key: expected the --key of f2s sheet") from None


class Pairwise(BaseModel):
    """WAT's. A line is won if more of its raters prefer the system than the baseline."""

    wins: int
    losses: int
    ties: int
    score: float
    """100 * (wins - losses) / all."""
    interval: tuple[float, float]
    """The middle 95% of a bootstrap over the lines."""

    @classmethod
    def of(cls, votes: Collection[float]) -> Self | None:
        if not votes:
            return None
        counts = np.bincount(np.sign(list(votes)).astype(int) + 1, minlength=3)
        drawn = np.random.default_rng(1).multinomial(len(votes), counts / len(votes), 10_000)
        low, high = np.percentile(drawn @ (points := np.array([-100, 0, 100]) / len(votes)), [2.5, 97.5])
        losses, ties, wins = counts.tolist()
        return cls(wins=wins, losses=losses, ties=ties, score=counts @ points, interval=(low, high))


class Summary(BaseModel):
    means: dict[str, dict[str, float | None]]
    """By system and criterion, over all the ratings given."""
    kappa: dict[str, float | None]
    """By criterion: Cohen's, as the mean over the pairs of raters for whom it is defined."""
    pairwise: dict[str, dict[str, Pairwise | None]]
    """By system and criterion, against the baseline, which on a sheet of ratings is the first system."""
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
    pairwise: bool = False,
) -> Key:
    """A row for each system's output for each of `items` inputs drawn at random, all shuffled.

    On a `pairwise` sheet the first system has no rows, but stands beside each other's, to either side.
    """
    columns = "id", "input", *(["A", "B"] if pairwise else ["output"])
    baseline = next(iter(outputs)) if pairwise else None
    if pairwise and len(outputs) < 2:
        raise UserError("a pairwise sheet needs a baseline and at least one other system")
    names = [name.strip().casefold() for name in (*columns, *criteria)]
    if len(set(names)) < len(names) or not all(name[:1].isalpha() for name in names):
        raise UserError(
            f"each criterion needs a name of its own that starts with a letter, besides {', '.join(columns)}"
        )
    # Ids depend on the texts, so that a sheet cannot be read with another's key.
    rng = random.Random(hashlib.sha256(repr([seed, inputs, outputs, *[True] * pairwise]).encode()).digest())
    filled = [number for number, line in enumerate(inputs) if line.strip()]
    if not filled:
        raise UserError("there is nothing to rate: the input has no text")
    rows = [
        (number, name)
        for number in rng.sample(filled, min(items or len(filled), len(filled)))
        for name in outputs
        if name != baseline
    ]
    rng.shuffle(rows)
    ids = [f"row{number}" for number in rng.sample(range(10**8, 10**9), len(rows))]
    swapped = {id for id in ids if pairwise and rng.random() < 0.5}
    with open_output(path) as file:
        file.write("\ufeff")  # Without it, Excel takes the file for the system's old encoding.
        sheet = csv.writer(file)
        sheet.writerow([*columns, *criteria])
        for id, (number, name) in zip(ids, rows, strict=True):
            texts = [outputs[own][number] for own in (name, baseline) if own is not None][
                :: -1 if id in swapped else 1
            ]
            sheet.writerow([id, *map(as_text, [inputs[number], *texts]), *[""] * len(criteria)])
    systems = sorted(
        zip(ids, (name for _, name in rows), strict=True), key=lambda row: list(outputs).index(row[1])
    )
    return Key(
        criteria=list(criteria),
        scale=scale,
        systems=dict(systems),
        lines={id: number + 1 for id, (number, _) in zip(ids, rows, strict=True)},
        baseline=baseline,
        swapped=sorted(swapped),
    )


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
            id = cells.get("id", "")
            if id not in key.systems or id in seen:
                raise UserError(
                    f"the id {id[:20]!r} " + ("occurs twice" if id in seen else "is not in the key")
                )
            seen.add(id)
            for criterion in key.criteria:
                if cell := cells.get(criterion.strip().casefold()):
                    ratings[id, criterion] = (
                        _verdict(cell, criterion, id in key.swapped)
                        if key.baseline
                        else _rating(cell, criterion, key.scale)
                    )
    if not ratings:
        raise UserError(f"{path} has no ratings")
    return ratings


def _verdict(cell: str, criterion: str, is_swapped: bool) -> int:
    if (vote := _VERDICTS.get(unicodedata.normalize("NFKC", cell).lstrip("'").casefold())) is None:
        raise UserError(f"{criterion} should be A, B or same, but is {cell[:20]!r}")
    return -vote if is_swapped else vote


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


def _votes(key: Key, sheets: Sequence[Ratings], system: str, criterion: str) -> dict[int, int]:
    """For each line that someone has judged, the raters for the system less those for the baseline."""
    rows = {(own, key.lines[id]): id for id, own in key.systems.items()}
    first, votes = next(iter(key.systems.values())), defaultdict[int, int](int)
    for (own, line), id in rows.items():
        for sheet in sheets if own == system else ():
            theirs = 0 if key.baseline else sheet.get((rows[first, line], criterion))
            if theirs is not None and (ours := sheet.get((id, criterion))) is not None:
                votes[line] += (ours > theirs) - (ours < theirs)
    return votes


def by_line(key: Key, sheets: Sequence[Ratings]) -> list[tuple[str, int, float]]:
    """Each system's mean for each line, on the first criterion. A pairwise sheet's baseline has 0."""
    if not key.lines:
        raise UserError("this key is from an earlier f2s, and does not say which lines were rated")
    found = {}
    for id, system in key.systems.items():
        if given := [sheet[cell] for sheet in sheets if (cell := (id, key.criteria[0])) in sheet]:
            found[system, key.lines[id]] = fmean(given)
            found |= {(key.baseline, key.lines[id]): 0.0} if key.baseline else {}
    return sorted((*place, score) for place, score in found.items())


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
        pairwise={
            system: {name: Pairwise.of(_votes(key, sheets, system, name).values()) for name in key.criteria}
            for system in list(means)[not key.baseline :]
            if key.lines
        },
        ratings=given,
        blank=len(sheets) * len(key.systems) * len(key.criteria) - given,
    )
