"""Treebank trees as numbers: binarised, free of unary cycles, and with the keys of a lexicon."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from f2s._native.parser import TrainingTrees
from f2s.errors import UserError
from f2s.syntax.forests import Forest
from f2s.syntax.parser.grammar import NO_CHILD, ROOT, Integers, order_symbols
from f2s.syntax.parser.lexicon import SignatureLexicon, first_word_key, signatures, word_key

MIN_SIGNATURE_WORDS = 5
"""A signature of fewer words than this would only repeat what they say."""


class _Node(NamedTuple):
    label: str
    children: int
    key: str
    """Of the word below a tag, which has no children."""


class TrainingSet:
    """The unsplit grammar of some trees, named as in `Grammar`, and the trees in its terms.

    An entry is a key with a tag. The entries of words come first, and then those of signatures.
    """

    def __init__(self, trees: Iterable[Forest], lang: str) -> None:
        flat = [_post_order(tree.binarised()) for tree in trees if tree.words]
        if not flat:
            raise UserError("found no trees to train on")
        _uncapitalise(flat)
        unaries = Counter(
            (node.label, nodes[i - 1].label)
            for nodes in flat
            for i, node in enumerate(nodes)
            if node.children == 1
        )
        self.labels = order_symbols({node.label for nodes in flat for node in nodes}, unaries)
        symbols = {label: number for number, label in enumerate(self.labels)}
        derivations = [_derivation(nodes, symbols) for nodes in flat]
        counts = Counter(step for steps in derivations for step in steps)
        rules = sorted(step for step in counts if len(step) == 3)
        words = sorted(step for step in counts if len(step) == 2)
        self.rules = np.array(rules, np.int32).reshape(-1, 3)
        self.rule_counts = np.array([counts[rule] for rule in rules], np.float32)
        self.word_counts = np.array([counts[word] for word in words], np.float32)
        self._add_signatures(words, lang)
        numbers: dict[_Step, int] = {rule: number for number, rule in enumerate(rules)}
        numbers |= {word: -1 - number for number, word in enumerate(words)}
        self.trees = TrainingTrees(
            self.rules,
            self.entry_tags[: len(words)],
            [numbers[step] for steps in derivations for step in steps],
            np.cumsum([len(steps) for steps in derivations]),
        )

    def _add_signatures(self, words: list[tuple[str, int]], lang: str) -> None:
        counts: Counter[str] = Counter()
        for (key, _), count in zip(words, self.word_counts.tolist(), strict=True):
            counts[key] += int(count)
        chains = {key: signatures(key, lang) for key in counts}
        types = Counter(signature for chain in chains.values() for signature in chain)
        types = Counter({key: n for key, n in sorted(types.items()) if n >= MIN_SIGNATURE_WORDS or key == ""})
        paths = [[(other, tag) for other in chains[key] if other in types] for key, tag in words]
        entries = words + sorted({entry for path in paths for entry in path})
        numbers = {entry: number for number, entry in enumerate(entries)}

        depths, backoffs = np.zeros((2, len(entries)), np.int32)
        pooled, members, shares = [], [], []
        for word, path in enumerate(paths):
            above = 0
            for depth, entry in enumerate([*(numbers[entry] for entry in path), word]):
                depths[entry], backoffs[entry], above = depth, above, entry
                pooled.append(entry)
                members.append(word)
                shares.append(1 if entry == word else 1 / counts[words[word][0]])
        self.backoffs: Integers = backoffs
        """For each entry, that of the same tag and the next wider signature."""
        self.by_depth = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
        """Entries, from those of the widest signature, which have no backoff, to the narrowest."""
        self.pool = csr_array((shares, (pooled, members)), (len(entries), len(words)), np.float32)
        """Turns counts for words' entries into counts for all entries. In a signature a word counts once."""

        counts.update(types)
        sizes = Counter(key for key, _ in entries)
        self.lexicon = SignatureLexicon(
            list(sizes), [counts[key] for key in sizes], list(sizes.values()), lang
        )
        self.first_entry = np.cumsum([0, *sizes.values()], dtype=np.int32)
        self.entry_tags = np.array([tag for _, tag in entries], np.int32)
        self.key_counts = np.array([counts[key] for key, _ in entries], np.float32)
        """For each entry, the count of its key."""


_Step = tuple[int, int, int] | tuple[str, int]
"""A rule, or a word's key and its tag."""


def _post_order(tree: Forest) -> list[_Node]:
    nodes, length = tree.nodes, len(tree.words)
    if nodes[-1][0] != ROOT:
        raise UserError(f"expected {ROOT} at the top of each tree, but found {nodes[-1][0]}")
    result, waiting = [], [len(nodes) - 1]
    while waiting:
        label, _, _, edges = nodes[waiting.pop()]
        tails = edges[0][0]
        if min(tails) >= length:
            result.append(_Node(label, len(tails), ""))
            waiting += tails
        elif len(tails) == 1:
            result.append(_Node(label, 0, word_key(nodes[tails[0]][0])))
        else:
            raise UserError(f"expected a tag over each word, but {nodes[min(tails)][0]!r} has none")
    return result[::-1]


def _uncapitalise(trees: list[list[_Node]]) -> None:
    counts = Counter(node.key for nodes in trees for node in nodes[1:])
    for nodes in trees:
        nodes[0] = nodes[0]._replace(key=first_word_key(nodes[0].key, counts.__getitem__))


def _derivation(nodes: list[_Node], symbols: dict[str, int]) -> list[_Step]:
    """The parent of a unary rule that leads down the order of symbols is left out."""
    steps: list[_Step] = []
    stack: list[int] = []
    for label, children, key in nodes:
        symbol = symbols[label]
        if children == 0:
            steps.append((key, symbol))
        elif children == 2:
            right = stack.pop()
            steps.append((symbol, stack.pop(), right))
        elif stack[-1] < symbol:
            steps.append((symbol, stack.pop(), NO_CHILD))
        else:
            continue
        stack.append(symbol)
    return steps
