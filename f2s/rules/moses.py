"""Rule tables for Moses's tree-to-string and forest-to-string decoders."""

import math
import re
from collections.abc import Iterator, Sequence

from f2s.rules.table import RuleTable, rule_lines
from f2s.text.lines import split_tokens

_ESCAPES = str.maketrans(
    {
        "&": "&amp;",
        "|": "&#124;",
        "<": "&lt;",
        ">": "&gt;",
        "'": "&apos;",
        '"': "&quot;",
        "[": "&#91;",
        "]": "&#93;",
    }
)
_COLUMNS = re.compile(r" \|\|\|(?= |$)")


def moses_lines(table: RuleTable) -> Iterator[str]:
    """source tree ||| target ||| scores ||| links ||| counts, with a score for each of `table.features`."""
    features = table.features
    return (_convert(line, features) for line in rule_lines(table))


def _convert(line: str, features: Sequence[str]) -> str:
    source, target, values, counts, links = map(split_tokens, _COLUMNS.split(line))
    tree, leaves = [], []
    for token, following in zip(source, [*source[1:], ""], strict=True):
        if following == "(":
            tree.append("[" + token.translate(_ESCAPES))
        elif token == ")":
            tree[-1] += "]"
        elif token != "(":
            leaves.append(token)
            tree.append(_word(token) or f"[{token.partition(':')[2].translate(_ESCAPES)}]")

    # Travatar counts places among a side's words. Moses counts variables too, and links them.
    source_words, target_words = (
        [at for at, token in enumerate(side) if _word(token)] for side in (leaves, target)
    )
    pairs = [
        (at, target.index(token.partition(":")[0])) for at, token in enumerate(leaves) if not _word(token)
    ]
    for i, j in (map(int, link.split("-")) for link in links):
        if i < len(source_words) and j < len(target_words):
            pairs.append((source_words[i], target_words[j]))
    logs = {name: float(value) for name, _, value in (text.rpartition("=") for text in values)}
    columns = (
        tree,
        [*(_word(token) or "[X][X]" for token in target), "[X]"],
        [
            f"{math.exp(min(logs.get(name, 0), 88)):.7g}" for name in features
        ],  # Moses takes the log of a float.
        [f"{i}-{j}" for i, j in sorted(pairs)],
        counts[::-1],
    )
    return " ||| ".join(map(" ".join, columns))


def _word(token: str) -> str:
    """Empty for a variable."""
    return token[1:-1].translate(_ESCAPES) if token.startswith('"') else ""
