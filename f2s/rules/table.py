"""Rule table files: ours, which is memory-mapped, and Travatar's text."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from f2s._native.rules import RuleTable, TableBuilder
from f2s.errors import UserError, located
from f2s.files import atomic_path
from f2s.progress import progress
from f2s.text.lines import read_lines, write_lines

__all__ = ["RuleTable", "load_rules", "rule_lines", "save_rules"]

BINARY_SUFFIX = ".bin"


def load_rules(path: Path) -> RuleTable:
    """Open a table in our format, if its name ends in .bin, or else in Travatar's."""
    if path.suffix == BINARY_SUFFIX:
        return RuleTable(os.fsencode(path))
    builder = TableBuilder()
    for number, line in enumerate(progress(read_lines(path), "Reading rules", unit="rules"), 1):
        if line.strip():
            with located(path, number):
                builder.read_rule(line)
    if not builder:
        raise UserError(f"{path} holds no rules")
    return _mapped(builder)


def save_rules(rules: TableBuilder, path: Path) -> None:
    """Write our format if the name ends in .bin, or else Travatar's."""
    if path.suffix == BINARY_SUFFIX:
        with atomic_path(path) as partial:
            rules.write(os.fsencode(partial))
    else:
        write_lines(path, progress(rule_lines(_mapped(rules)), "Writing rules", len(rules), "rules"))


def rule_lines(table: RuleTable) -> Iterator[str]:
    """The rules in Travatar's format. Those with one source side stand together."""
    for source in range(table.sources):
        yield from table.lines(source)


def _mapped(rules: TableBuilder) -> RuleTable:
    with TemporaryDirectory() as folder:  # The memory map outlives the file's name.
        path = os.fsencode(Path(folder) / "rules")
        rules.write(path)
        return RuleTable(path)
