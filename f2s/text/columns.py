"""Sentences in columns, with tabs between them, as typed or as a spreadsheet saves them.

Unlike a table of terms, such a file has one row on each line, and often has a sentence in quotation marks.
"""

from collections.abc import Callable, Iterable, Iterator

import regex

_QUOTED = regex.compile('"(?:[^"]|"")*+"')


def read_cells(read: Callable[[], Iterable[str]]) -> Iterator[list[str]]:
    """The cells of each line. A blank line has none.

    A spreadsheet quotes every cell, or those that hold a quotation mark, and Excel also those with a comma.
    Any other such mark is text.
    """

    def split(line: str) -> list[str]:
        return [cell.strip() for cell in line.split("\t")] if line.strip() else []

    def all_quoted(test: Callable[[str], bool]) -> bool:
        return all(_QUOTED.fullmatch(cell) for line in read() for cell in split(line) if test(cell))

    every, commas = all_quoted(lambda cell: any(map(str.isalpha, cell))), all_quoted(lambda cell: "," in cell)
    for line in read():
        yield [
            cell[1:-1].replace('""', '"')
            if (every or '""' in cell or (commas and "," in cell)) and _QUOTED.fullmatch(cell)
            else cell
            for cell in split(line)
        ]
