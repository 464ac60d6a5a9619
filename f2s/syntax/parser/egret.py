"""Egret's grammars: the Berkeley parser's text format, with one set of files for each level."""

import re
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from f2s._native.parser import MAX_SUBSTATES
from f2s.errors import UserError
from f2s.syntax.parser.grammar import (
    NO_CHILD,
    ROOT,
    Floats,
    Grammar,
    Integers,
    Level,
    order_symbols,
    sort_rows,
)
from f2s.syntax.parser.lexicon import Mixture
from f2s.text.lines import COMPRESSED, read_lines, split_tokens

_Rules = dict[tuple[str, ...], list[tuple[int, int, int, float]]]
"""By the labels of parent and children: their substates, and a probability."""
_Words = dict[tuple[str, str], list[float]]
"""By word and tag: a probability for each substate."""

_STATE = r"([^ ]+?)(?:\^g)?_(\d{1,3})"
_RULE = re.compile(rf"{_STATE} -> {_STATE}(?: {_STATE})? ([^ ]+) *")
_SUFFIXES = ("ed", "ing", "ion", "er", "est", "ly", "ity", "y", "al")
_BRACKETS = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-"}


class BerkeleyLexicon:
    """A word is one key: itself, or else its class of unknown words."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = {key: number for number, key in enumerate(keys)}

    def mixture(self, word: str, is_first: bool) -> Mixture:
        escaped = word.replace("/", "\\/").replace("*", "\\*")
        for key in (word, _BRACKETS.get(word), escaped, self._unknown_class(word, is_first), "UNK"):
            if key in self._keys:
                return [(self._keys[key], 1)]
        return []

    def _unknown_class(self, word: str, is_first: bool) -> str:
        capitals, has_digit = len(re.findall("[A-Z]", word)), re.search("[0-9]", word)
        lower, parts = word.lower(), ["UNK"]
        if is_first and capitals == 1 and re.match("[A-Z]", word):
            parts += ["INITC", "KNOWNLC"] if lower in self._keys else ["INITC"]
        elif capitals and re.match("[A-Za-z]", word):
            parts.append("CAPS")
        elif re.search("[a-z]", word):
            parts.append("LC")
        if has_digit:
            parts.append("NUM")
        if "-" in word:
            parts.append("DASH")
        if len(word) >= 3 and lower.endswith("s"):
            parts += [] if lower[-2] in "siu" else ["s"]
        elif len(word) >= 5 and "-" not in word and not (has_digit and capitals):
            parts += [suffix for suffix in _SUFFIXES if lower.endswith(suffix)][:1]
        return "-".join(parts)


def is_egret_grammar(folder: Path) -> bool:
    return _find(folder, "level0.grammar").is_file()


def egret_files(folder: Path) -> list[Path]:
    """Those of a folder that belong to the grammar."""
    return sorted(path for kind in ("grammar", "lexicon") for path in folder.glob(f"level[0-9]*.{kind}*"))


def load_egret_grammar(folder: Path) -> Grammar:
    finest = len(list(takewhile(Path.is_file, (_find(folder, f"level{i}.grammar") for i in count())))) - 1
    files = [
        (_read_rules(_find(folder, f"level{i}.grammar")), _read_words(_find(folder, f"level{i}.lexicon")))
        for i in sorted({0, *range(finest, 0, -2)})  # A pass for every level would cost more than it saves.
    ]
    unsplit_rules, unsplit_words = files[0]
    if not any(rule[0] == ROOT for rule in unsplit_rules) or not unsplit_words:
        raise UserError(f"{folder}: expected rules for {ROOT}_0, and some words, at level 0")
    labels = order_symbols(
        {label for rule in unsplit_rules for label in rule} | {tag for _, tag in unsplit_words},
        {(rule[0], rule[1]): rows[0][3] for rule, rows in unsplit_rules.items() if len(rule) == 2},
    )
    symbols = {label: number for number, label in enumerate(labels)}
    rules = [rule for rule in unsplit_rules if len(rule) == 3 or symbols[rule[1]] < symbols[rule[0]]]
    entries = sorted(unsplit_words)
    first_entry = [i for i, (word, _) in enumerate(entries) if i == 0 or word != entries[i - 1][0]]
    return Grammar(
        labels,
        np.array([[*(symbols[label] for label in rule), NO_CHILD][:3] for rule in rules], np.int32),
        BerkeleyLexicon([entries[i][0] for i in first_entry]),
        np.array([*first_entry, len(entries)], np.int32),
        np.array([symbols[tag] for _, tag in entries], np.int32),
        [
            _level([by_rule.get(rule, []) for rule in rules], [by_word.get(entry, []) for entry in entries])
            for by_rule, by_word in files
        ],
    )


def _level(rules: list[list[tuple[int, int, int, float]]], words: list[list[float]]) -> Level:
    table = np.array([(number, *row) for number, rows in enumerate(rules) for row in rows]).reshape(-1, 5)
    states: Integers = table[:, :4].astype(np.int32)
    width = max(states[:, 1:].max(initial=0) + 1, *map(len, words))
    rows, groups = np.unique(states[:, [0, 2, 3]], axis=0, return_inverse=True)
    weights: Floats = np.zeros((len(rows), width), np.float32)
    weights[groups.ravel(), states[:, 1]] = table[:, 4]
    lexicon = np.array([scores + [0] * (width - len(scores)) for scores in words], np.float32)
    order = sort_rows(rows)
    return Level(rows[order], weights[order], lexicon)


def _find(folder: Path, name: str) -> Path:
    paths = [folder / (name + suffix) for suffix in ("", *COMPRESSED)]
    return next(filter(Path.is_file, paths), paths[0])


def _numbered(path: Path) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(read_lines(path), 1) if line.strip())


def _probability(text: str) -> float:
    if not 0 <= (value := float(text)) < 1e6:
        raise ValueError(text)
    return value


def _read_rules(path: Path) -> _Rules:
    rules: _Rules = {}
    for number, line in _numbered(path):
        try:
            if not (match := _RULE.fullmatch(line)):
                raise ValueError(line)
            parent, a, left, b, right, c, probability = match.groups()
            row = (int(a), int(b), int(c or 0), _probability(probability))
            if max(row[:3]) >= MAX_SUBSTATES:
                raise ValueError(line)
        except ValueError:
            raise UserError(
                f"{path}, line {number}: expected a rule such as 'S_0 -> NP_1 VP_0 0.25', "
                f"with substates below {MAX_SUBSTATES}"
            ) from None
        rules.setdefault((parent, left, right) if right else (parent, left), []).append(row)
    return rules


def _read_words(path: Path) -> _Words:
    words: _Words = {}
    for number, line in _numbered(path):
        try:
            tag, word, *scores = split_tokens(line)
            if not 0 < len(scores) <= MAX_SUBSTATES or scores[0][0] != "[" or scores[-1][-1] != "]":
                raise ValueError(line)
            words[word, tag.removesuffix("^g")] = [_probability(score.strip("[],")) for score in scores]
        except ValueError:
            raise UserError(
                f"{path}, line {number}: expected a tag, a word and its scores, as in 'NN dog [0.01, 0.02]'"
            ) from None
    return words
