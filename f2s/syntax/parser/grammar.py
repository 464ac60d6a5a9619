"""The tables of a latent-annotation grammar, and its file."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from f2s._native import parser as native
from f2s.errors import UserError
from f2s.folders import Folder, Kind, check_format
from f2s.syntax.parser.lexicon import SignatureLexicon, TagLexicon

Floats = NDArray[np.float32]
Integers = NDArray[np.int32]

ROOT = "ROOT"
NO_CHILD = -1
GRAMMAR_FILE = "grammar.npz"
FORMAT_VERSION = 1
GRAMMAR = Kind("a grammar", "f2s train-parser", ".f2s-grammar", (GRAMMAR_FILE,))

# The file holds weights as natural logarithms, in steps of 1/16. The lowest value stands for zero.
_STEPS = 16
_LOWEST, _HIGHEST = -40 * _STEPS, 30 * _STEPS
# The lexicon is most of the file, and compresses better when rounded to every fourth step.
_COARSE = 4


@dataclass(frozen=True)
class Level:
    """The weights at one level of refinement. Columns are substates; those that a symbol lacks hold 0."""

    rows: Integers
    """A rule and a substate of each child (0 for a missing child), in order of rule."""
    weights: Floats
    """For each row, P(children | the parent's substate)."""
    lexicon: Floats
    """For each entry, P(key | the tag's substate), times any factor that depends on the key alone."""

    def to_native(self, rules: int) -> native.Level:
        return native.Level(rules, self.rows, self.weights, self.lexicon)


@dataclass(frozen=True)
class Grammar:
    labels: list[str]
    """The unsplit symbols. The child of a unary rule comes before its parent, and ROOT is last."""
    rules: Integers
    """A parent, a left child and a right child or NO_CHILD."""
    lexicon: TagLexicon
    first_entry: Integers
    """Where the entries of each of the lexicon's keys start, and then the number of entries."""
    entry_tags: Integers
    levels: list[Level]
    """From the unsplit grammar to the finest: one for each pass of the parser."""
    judges: int = 1
    """How many levels, at the end, are equally fine. The parser multiplies their posteriors."""
    lang: str | None = None
    """Whose tokeniser gives the words that the grammar expects."""

    def to_native(self) -> native.Parser:
        levels = [level.to_native(len(self.rules)) for level in self.levels]
        return native.Parser(self.labels, self.rules, self.first_entry, self.entry_tags, levels, self.judges)


def order_symbols(labels: Iterable[str], unaries: Mapping[tuple[str, str], float]) -> list[str]:
    """Sort labels so that unary rules lead upwards, which rules out cycles, with ROOT last.

    `unaries` weighs pairs of parent and child. Where they form a cycle, the lightest is left leading down.
    """
    children: dict[str, list[str]] = defaultdict(list, {label: [] for label in sorted(labels)})
    if len(children) > native.MAX_SYMBOLS:
        raise UserError(f"found {len(children):,} labels, but a grammar can have only {native.MAX_SYMBOLS:,}")
    for parent, child in sorted(unaries, key=lambda pair: (-unaries[pair], pair)):
        below, waiting = {child}, [child]
        while waiting:
            found = set(children[waiting.pop()]) - below
            below |= found
            waiting += found
        if parent not in below and child != ROOT:
            children[parent].append(child)
    return [label for label in TopologicalSorter(children).static_order() if label != ROOT] + [ROOT]


def sort_rows(rows: Integers) -> NDArray[np.intp]:
    """An order by rule in which neighbours differ in both substates, so that their sums run in parallel."""
    rule, left, right = rows.T
    return np.lexsort((left, right - left, rule))


def save_grammar(grammar: Grammar, folder: Path, notes: Mapping[str, object]) -> None:
    """`notes` say how the grammar was made. They are kept in the file's header for its readers."""
    assert isinstance(grammar.lexicon, SignatureLexicon)
    header = {
        "version": FORMAT_VERSION,
        "lang": grammar.lang,
        "notes": notes,
        "levels": len(grammar.levels),
        "judges": grammar.judges,
        "labels": grammar.labels,
        "keys": list(grammar.lexicon.keys),
    }
    tables = {
        "header": np.frombuffer(json.dumps(header, ensure_ascii=False).encode(), np.uint8),
        "rules": grammar.rules,
        "key_counts": np.array(grammar.lexicon.counts, np.int32),
        "key_sizes": np.diff(grammar.first_entry),
        "entry_tags": grammar.entry_tags,
    }
    for number, level in enumerate(grammar.levels):
        tables[f"rows{number}"] = level.rows
        tables[f"weights{number}"] = _to_logs(level.weights)
        tables[f"lexicon{number}"] = (_to_logs(level.lexicon) + _COARSE // 2) // _COARSE * _COARSE
    with Folder(folder, GRAMMAR).writing(folder) as new:
        np.savez_compressed(new / GRAMMAR_FILE, **tables)  # type: ignore[arg-type]


def load_grammar(folder: Path) -> Grammar:
    """Native code checks that the tables fit each other, in `Grammar.to_native`."""
    try:
        with (folder / GRAMMAR_FILE).open("rb") as file, np.load(file, allow_pickle=False) as tables:
            header = json.loads(tables["header"].tobytes())
            check_format(header["version"], FORMAT_VERSION)
            sizes = tables["key_sizes"].astype(np.int32)
            return Grammar(
                [str(label) for label in header["labels"]],
                tables["rules"].astype(np.int32),
                SignatureLexicon(
                    header["keys"], tables["key_counts"].tolist(), sizes.tolist(), header["lang"]
                ),
                np.cumsum(np.append(0, sizes), dtype=np.int32),
                tables["entry_tags"].astype(np.int32),
                [
                    Level(
                        tables[f"rows{number}"].astype(np.int32),
                        _from_logs(tables[f"weights{number}"]),
                        _from_logs(tables[f"lexicon{number}"]),
                    )
                    for number in range(header["levels"])
                ],
                int(header["judges"]),
                str(header["lang"]),
            )
    except (UserError, PermissionError, MemoryError):
        raise
    except Exception:  # zipfile, zlib, numpy and json each have several errors for damaged input.
        raise UserError(f"{GRAMMAR_FILE} is truncated or damaged: copy or train it again") from None


def _to_logs(weights: Floats) -> NDArray[np.int16]:
    with np.errstate(divide="ignore"):
        logs: Floats = np.rint(np.log(weights) * _STEPS)
    return logs.clip(_LOWEST, _HIGHEST).astype(np.int16)


def _from_logs(logs: NDArray[np.int16]) -> Floats:
    values = np.exp(np.arange(_LOWEST, _HIGHEST + 1) / _STEPS).astype(np.float32)
    values[0] = 0
    return values.take(logs - _LOWEST, mode="clip")
