"""Two columns of terms from a TSV or CSV file, as typed or as a spreadsheet saves it."""

import csv
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from f2s.errors import UserError
from f2s.languages import LANGUAGES, language
from f2s.text.scripts import CJK_LETTER

logger = logging.getLogger(__name__)

_HEAD = 20
"""How many rows are looked at to find the separator and the header."""

_SEPARATORS = {"\t": "a tab", ",": "a comma", ";": "a semicolon"}
_DECLARATION = regex.compile(r'"?(?i:sep)=([^\w"])"?[\t ,;]*')
"""A first line by which Excel is told the separator."""
_SPREADSHEET_ERROR = regex.compile(
    r"#(?:N/A|NAME\?|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC|ERROR)!)|Err:5\d\d"
)
_ODD_SPACE = regex.compile(r"[\xa0\x00-\x08\x0b\x0c\x0e-\x1f]")
_LABELS = {
    **{
        own.code: f"{own.code} {own.name.lower()} {own.labels}"
        for own in map(language, LANGUAGES)
        if not own.is_learned
    },
    "source": "source src original 原文 原語 源语言",
    "target": "target trg tgt translation 訳 訳語 訳文 翻訳 対訳 译文 翻译 目标语言",
    "term": "term terms word text phrase name language us gb 用語 単語 术语",
}
_ROLES = {word: role for role, words in _LABELS.items() for word in words.split()}


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    rows: list[Row]
    """Each has two cells, neither of them empty."""
    labelled: bool
    """Whether a header said which column is the source. If not, the cells are in the file's order."""


def read_table(lines: Sequence[str], name: object, src: str, trg: str) -> Table:
    """Read the lines of the file `name`. A header may label its columns with the languages src and trg."""
    declared = next(filter(None, map(_DECLARATION.fullmatch, lines[:1])), None)
    lines = ["" if (declared and not at) or _is_comment(line) else line for at, line in enumerate(lines)]
    separator = declared[1] if declared else _find_separator(lines, name)
    rows = _without_empty_cells(list(_split(lines, separator, name)))
    columns, width = None, 2
    if header := next((row for row in rows[:_HEAD] if _is_header(row.cells)), None):
        # What stands alone above the header is a title. Files that were joined repeat the header.
        rows = [row for row in rows if row.cells != header.cells and not _is_title(row, header)]
        roles = [_role(cell) for cell in header.cells]
        columns, width = _find_columns(roles, src, trg), len(roles)
        if not columns and width > 2 and not (all(roles[:2]) and {None, "term"}.issuperset(roles[2:])):
            raise UserError(
                f"{name}, line {header.line}: cannot tell which two of the {width} columns to use: "
                f"head them {src!r} and {trg!r}"
            )
    pairs, between = [], _SEPARATORS.get(separator, separator)
    for row in rows:
        pair = [row.cells[column] for column in columns or (0, 1) if column < len(row.cells)]
        if error := next(filter(_SPREADSHEET_ERROR.fullmatch, pair), None):
            logger.warning("%s, line %d: left out, as %s is no term", name, row.line, error)
            continue
        if len(pair) < 2 or not all(pair) or len(row.cells) > width or _has_break(pair):
            raise UserError(
                f"{name}, line {row.line}: expected a source term, {between} and a target "
                f"term, but found {_describe_fault(row, width, could_be_title=row is rows[0] and not header)}"
            )
        pairs.append(Row(row.line, pair))
    return Table(pairs, columns is not None)


def as_text(cell: str) -> str:
    """For a file that a spreadsheet may open: an apostrophe keeps the cell from being run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def _is_comment(line: str) -> bool:
    """A term may start with # too, as #include does. Then a separator and its translation follow."""
    if not line.lstrip(" ").startswith("#") or "\t" in line.strip():
        return False
    text = line.strip().rstrip(",;")  # A spreadsheet fills the row up.
    cells = regex.split("[,;]", text)
    if len(cells) == 1:
        return True
    is_pair = len({bool(CJK_LETTER.search(cell)) for cell in cells}) > 1
    return not (is_pair or _is_header(cells)) and text.lstrip("#")[:1] == " "


def _find_separator(lines: Sequence[str], name: object) -> str:
    """The one that splits most of the first lines. Terms hold commas, but not tabs."""
    head = list(islice(filter(str.strip, lines), _HEAD))
    if any("\t" in line.strip() for line in head):
        return "\t"
    unquoted = [regex.sub(r'"[^"]*"', "", line) for line in head]
    commas, semicolons = (sum(mark in line for line in unquoted) for mark in ",;")
    if commas == semicolons > 0:
        raise UserError(f"{name}: either commas or semicolons could separate the columns: save it with tabs")
    return "," if commas > semicolons else ";" if semicolons else "\t"


def _split(lines: Sequence[str], separator: str, name: object) -> Iterator[Row]:
    start = 0
    while start < len(lines):
        rest = (lines[i].strip(" ") + "\n" for i in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error as error:
            if separator != "\t":
                fault = "a carriage return" if "\r" in lines[start] else f"broken quoting ({error})"
                raise UserError(
                    f"{name}, line {start + 1}: expected a row of CSV, but found {fault}"
                ) from None
            cells = None
        # Spreadsheets quote whole cells, but in typed TSV a quotation mark is text.
        if cells is None or (separator == "\t" and any("\t" in cell.strip() for cell in cells[:2])):
            cells, used = lines[start].split("\t"), 1
        else:
            used = reader.line_num
        yield Row(start + 1, [_ODD_SPACE.sub(" ", cell).strip() for cell in cells])
        start += used


def _without_empty_cells(rows: list[Row]) -> list[Row]:
    """Drop empty rows, empty columns on the left, and empty cells at the end of each row."""
    rows = [row for row in rows if any(row.cells)]
    for row in rows:
        while not row.cells[-1]:
            row.cells.pop()
    margin = min((next(at for at, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(line, cells[margin:]) for line, cells in rows]


def _role(cell: str) -> str | None:
    """What a header's cell says that its column holds, or None if the cell is no such label."""
    roles = [_ROLES.get(word) for word in regex.findall(r"\p{L}+", cell.lower())]
    if not roles or None in roles:
        return None
    return next((role for role in roles if role != "term"), "term")


def _is_header(cells: list[str]) -> bool:
    """Two labels must differ, since a glossary may well translate 日本語 as Japanese."""
    return len({_role(cell) for cell in cells} - {None}) >= 2


def _is_title(row: Row, header: Row) -> bool:
    return row.line < header.line and sum(map(bool, row.cells)) == 1


def _find_columns(roles: list[str | None], src: str, trg: str) -> tuple[int, int] | None:
    for source, target in (src, trg), ("source", "target"), ("term", "target"):
        if source in roles and target in roles:
            return roles.index(source), roles.index(target)
    return None


def _has_break(cells: list[str]) -> bool:
    return any("\n" in cell for cell in cells)


def _describe_fault(row: Row, width: int, could_be_title: bool) -> str:
    found = repr(row.cells)[1:-1][:100]
    if any("\r" in cell for cell in row.cells):
        return "a carriage return inside the line: save the file with LF or CRLF line ends"
    if len(row.cells) > width:
        return f"{len(row.cells)} cells ({found}): further columns need a header such as source, target, note"
    if _has_break(row.cells):
        return f"a line break inside quotes ({found})"
    hint = ": if this is a title, remove it or put the header source, target below it"
    return f"a missing term ({found}){hint if could_be_title else ''}"
