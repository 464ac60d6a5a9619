"""Cleaning Penn-style trees."""

import re

from f2s.syntax.treebank.tree import Tree

_FUNCTION_TAGS = re.compile(r"(?<=.)[-=|].*")
"""Also the second of two labels between which the annotators could not decide, as in ADVP|PRT."""


def without_annotation(tree: Tree) -> Tree | None:
    """The tree under a ROOT, less function tags and empty elements. None if it has no words."""
    tops = _relabelled(tree).replace_leaves(lambda leaf: [] if leaf.label == "-NONE-" else [leaf])
    if not tops:
        return None
    top = tops[0]
    return top if top.label == "ROOT" and top.children else Tree("ROOT", tops)


def _relabelled(tree: Tree) -> Tree:
    label = tree.label if tree.label.startswith("-") else _FUNCTION_TAGS.sub("", tree.label)
    label = "ROOT" if label == "TOP" else label
    return Tree(label, [_relabelled(child) for child in tree.children], tree.word)
