"""How users write metrics. Reading a name runs none of the code that it names."""

import re
from collections.abc import Iterable
from decimal import Decimal
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from f2s.errors import UserError

_TERM = re.compile(
    r"""\s* (?: (?P<weight> \d{1,9}\.?\d* | \.\d+ ) \s*\*\s* )?
    (?: (?P<name> (?i:chrf)\+\+ | \w+ ) | (?i:bertscore):(?P<model> [^+]+? )
      | (?P<place> [\w.]+ | .+?\.py ) : (?P<function> \w+ ) )
    \s* (?: \+(?!\s*$) | $ )""",
    re.VERBOSE,
)


class Term(NamedTuple):
    weight: float
    name: str
    """Of a metric of ours, in lower case, or of the user's function."""
    place: str = ""
    """The function's file or module."""
    model: str = ""
    """BERTScore's."""

    def __str__(self) -> str:
        return ":".join(filter(None, (self.place, self.name, self.model)))

    @property
    def is_file(self) -> bool:
        return self.place.endswith(".py")

    def file(self) -> Path:
        """The one that holds the user's function."""
        if self.is_file:
            found: str | None = self.place
        else:
            first, *rest = self.place.split(".")
            spec = find_spec(first) if first.isidentifier() else None
            for part in rest:  # `find_spec` would import the packages on the way.
                spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
            found = spec.origin if spec else None
        if not (found and Path(found).is_file()):
            missing = f"file {self.place}" if self.is_file else f"module {self.place} on Python's path"
            raise UserError(f"there is no {missing}, for the metric {self.name}")
        return Path(found)


def terms_of(text: str) -> list[Term]:
    """Read a name, or a sum such as "0.5*bleu+0.5*mine.py:fluency"."""
    terms, at = list[Term](), 0
    while at < len(text) or not terms:
        if not (match := _TERM.match(text, at)):
            raise UserError(
                f"unknown metric {text[at:].strip()!r}: "
                "expected a name (bleu, ribes and so on), FILE.py:NAME, MODULE:NAME, "
                "or a sum such as 0.5*bleu+0.5*ribes"
            )
        name = match["function"] or (match["name"] or "bertscore").lower()
        terms.append(Term(float(match["weight"] or 1), name, match["place"] or "", match["model"] or ""))
        at = match.end()
    return terms


def code_files(text: str) -> list[Path]:
    return [term.file() for term in terms_of(text) if term.place]


def anchored(text: str, folder: Path) -> str:
    """The same metric, with whole paths for files that are named from this folder."""
    if not any(term.is_file for term in terms_of(text)):
        return text
    return _written(
        term._replace(place=str((folder / Path(term.place).expanduser()).absolute()))
        if term.is_file
        else term
        for term in terms_of(text)
    )


def without_folders(text: str) -> str:
    """The same metric, with files and models by their own names alone."""
    return _written(
        term._replace(place=Path(term.place).name, model=Path(term.model).name) for term in terms_of(text)
    )


def title_of(text: str) -> str:
    """Without the places of functions."""
    terms = terms_of(text)
    return _written(term._replace(place="") for term in terms) if any(one.place for one in terms) else text


def _written(terms: Iterable[Term]) -> str:
    return "+".join(f"{Decimal(str(term.weight)):f}*".removeprefix("1.0*") + str(term) for term in terms)
