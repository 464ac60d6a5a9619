"""Reading training text, with the checks that translation makes."""

from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import regex

from f2s.errors import UserError
from f2s.languages import check_script, language
from f2s.text.columns import read_cells
from f2s.text.lines import read_lines
from f2s.text.scripts import CJK_LETTER

_SAMPLE = 1000
_LETTER = regex.compile(r"\p{L}")


def read_text(path: Path, lang: str, encoding: str) -> list[str]:
    """Every line, with blank ones, and with each accented letter as one character."""
    lines = [normalize("NFC", line).strip() for line in read_lines(path, encoding)]
    check_text(lines, lang, path)
    return lines


def check_text(lines: Sequence[str], lang: str, name: object) -> None:
    filled = list(filter(None, lines))
    if not filled:
        raise UserError(f"{name} has no text")
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if not language(lang).is_learned:
        check_script(sample, lang, name)
    elif 2 * len(CJK_LETTER.findall(text := "".join(sample))) > len(_LETTER.findall(text)):
        raise UserError(f"{name} looks like Japanese or Chinese, but its language should be {lang}")


def read_columns(path: Path, names: Sequence[str], encoding: str) -> list[list[str]]:
    """The first columns of a file with tabs. Blank lines are skipped, and further columns ignored."""
    lines = [normalize("NFC", line) for line in read_lines(path, encoding)]
    rows = [cells[: len(names)] for cells in read_cells(lambda: lines)]
    for number, (row, line) in enumerate(zip(rows, lines, strict=True), 1):
        if row and (len(row) < len(names) or not all(row)):
            raise UserError(
                f"{path}, line {number}: expected {', a tab, '.join(names)}, but found {line[:60]!r}"
            )
    if not any(rows):
        raise UserError(f"{path} has no text")
    return list(filter(None, rows))
