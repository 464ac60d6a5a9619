"""Rule table files: ours, which is memory-mapped, and Travatar's text."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from f2s._native.rules import RuleTable, TableBuilder
from f2s.errors import UserError, located
from f2s.files import atomic_path, writing_to
from f2s.progress import progress
from f2s.text.lines import read_lines, write_lines

__all__ = ["RuleTable", "convert_rules", "load_rules", "rule_lines", "save_rules"]

BINARY_SUFFIX = ".bin"


def load_rules(path: Path) -> RuleTable:
    """Open a table in our format, if its name ends in .bin, or else in Travatar's."""
    if path.suffix == BINARY_SUFFIX:
        return RuleTable(os.fsencode(path))
    return _mapped(_read_text(path))


def convert_rules(path: Path, output: Path) -> int:
    """Copy a table into the format that the output's name asks for, and return its size."""
    if path.suffix != BINARY_SUFFIX:
        save_rules(rules := _read_text(path), output)
        return len(rules)
    table = load_rules(path)
    if output.suffix == BINARY_SUFFIX:
        with atomic_path(output) as partial:
            shutil.copyfile(path, partial)
    else:
        write_lines(output, rule_lines(table))
    return len(table)


def _read_text(path: Path) -> TableBuilder:
    builder = TableBuilder()
    for number, line in enumerate(progress(read_lines(path), "Reading rules", unit="rules"), 1):
        if line.strip():
            with located(path, number):
                builder.read_rule(line)
    if not builder:
        raise UserError(f"{path} holds no rules")
    return builder


def save_rules(rules: TableBuilder, path: Path, threads: int = 1) -> None:
    """Write our format if the name ends in .bin, or else Travatar's."""
    if path.suffix == BINARY_SUFFIX:
        with atomic_path(path) as partial:
            rules.write(os.fsencode(partial), threads)
    else:
        write_lines(path, rule_lines(_mapped(rules)))


def rule_lines(table: RuleTable) -> Iterator[str]:
    """The rules in Travatar's format. Those with one source side stand together."""
    for source in progress(range(table.sources), "Writing rules", unit="source sides"):
        yield from table.lines(source)


def _mapped(rules: TableBuilder) -> RuleTable:
    with TemporaryDirectory() as folder, writing_to(folder):  # The map outlives the file's name.
        path = os.fsencode(Path(folder) / "rules")
        rules.write(path)
        return RuleTable(path)
