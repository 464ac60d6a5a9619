"""Labelled bracket F1, by the usual rules of evalb."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from f2s.syntax.forests import Forest

PUNCTUATION_TAGS = frozenset({",", ":", ".", "``", "''"})
_SAME_LABEL = {"PRT": "ADVP"}


def bracket_f1(gold_trees: Iterable[Forest], parses: Iterable[Forest]) -> float:
    """From 0 to 100. The root, tags and words that the gold tree tags as punctuation do not count."""
    matched = total = 0
    for gold, parse in zip(gold_trees, parses, strict=True):
        length = len(gold.words)
        counted = [True] * length
        for label, begin, _, edges in gold.nodes[length:]:
            if edges[0][0][0] < length and label in PUNCTUATION_TAGS:
                counted[begin] = False
        positions = [0, *accumulate(counted)]
        expected, found = _brackets(gold, positions), _brackets(parse, positions)
        matched += (expected & found).total()
        total += expected.total() + found.total()
    return 200 * matched / total if total else 100


def _brackets(tree: Forest, positions: list[int]) -> Counter[tuple[str, int, int]]:
    length = len(tree.words)
    return Counter(
        (_SAME_LABEL.get(label, label), positions[begin], positions[end])
        for label, begin, end, edges in tree.nodes[length:-1]
        if edges[0][0][0] >= length and positions[begin] < positions[end]
    )
