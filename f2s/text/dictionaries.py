"""Dictionaries (EDICT, EIJIRO, TSV, CSV) and glossaries, read as pairs of raw text."""

import logging
from collections.abc import Iterator
from pathlib import Path

import regex

from f2s.errors import UserError
from f2s.languages import check_language, check_script, language
from f2s.languages.ja.dictionaries import Entry, read_entries
from f2s.text.lines import read_lines
from f2s.text.scripts import CJK_LETTER, KANA, Script
from f2s.text.tables import Row, Table, read_table

logger = logging.getLogger(__name__)


_HAS_KANA = regex.compile(f"[{KANA}]")
_SAMPLE = 1000


_TABLE_NOTE = regex.compile(r"(?<=\S)(?: ++(\((?:[^()]++|(?1))*+\))| *+（[^（）]*+）)$")


def read_dictionary(path: Path, src: str, trg: str, encoding: str = "utf-8") -> Iterator[tuple[str, str]]:
    """Yield each (source, target) once. A source's translations come together, the best first."""
    check_language(src)
    check_language(trg)
    lines = list(read_lines(path, encoding))
    entries = read_entries(lines, path, language(src).code, language(trg).code) or _read_table(
        lines, path, src, trg
    )
    translations: dict[str, list[Entry]] = {}
    for entry in entries:
        translations.setdefault(entry[1], []).append(entry)
    for group in translations.values():
        group.sort(key=lambda entry: entry[0])
        yield from dict.fromkeys(entry[1:] for entry in group)


def read_glossary(
    path: Path, encoding: str = "utf-8", languages: tuple[str, str] | None = None
) -> list[tuple[str, str]]:
    """Each (source term, target term), as given. With the two languages, the columns may be in any order."""
    table = read_table(
        list(read_lines(path, encoding, "--glossary-encoding")), path, *languages or ("source", "target")
    )
    if not table.rows:
        logger.warning("%s holds no terms", path)
    terms: dict[str, tuple[str, int]] = {}
    for line, (source, target) in _source_first(table, *languages) if languages else table.rows:
        earlier, earlier_line = terms.setdefault(source, (target, line))
        if earlier != target:
            raise UserError(
                f"{path}, line {line}: {source!r} is {target!r} here but {earlier!r} on line {earlier_line}: "
                "expected one translation for each term"
            )
    return [(source, target) for source, (target, _) in terms.items()]


def _read_table(lines: list[str], path: Path, src: str, trg: str) -> Iterator[Entry]:
    """A source with a note, as in 大臣 (古代日本), ranks after the plain one."""
    pairs = [row.cells for row in _source_first(read_table(lines, path, src, trg), src, trg)]
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    check_script((source for source, _ in sample), src, f"the source column of {path}")
    check_script((target for _, target in sample), trg, f"the target column of {path}")
    for source, target in pairs:
        plain = _TABLE_NOTE.sub("", source)
        yield (plain != source,), plain, _TABLE_NOTE.sub("", target)


def _source_first(table: Table, src: str, trg: str) -> list[Row]:
    """Latin script lacks the letters of the other two, and Chinese lacks kana.

    A few kana are weaker evidence than a header.
    """
    scripts = [Script.LATIN if own.spaced else own.script for own in map(language, (src, trg))]
    if scripts[0] is scripts[1] or (table.labelled and Script.LATIN not in scripts):
        return table.rows
    script, lacking = (CJK_LETTER, Script.LATIN) if Script.LATIN in scripts else (_HAS_KANA, Script.HAN)
    first, second = (sum(bool(script.search(row.cells[side])) for row in table.rows) for side in (0, 1))
    swapped = first > second if scripts[0] is lacking else second > first
    return [Row(line, cells[::-1]) for line, cells in table.rows] if swapped else table.rows
