"""Head rules that turn Universal Dependencies into phrases like the Chinese Treebank's.

A word takes its dependents one at a time, nearest first on each side. Their relations say which side goes
next, and what the phrase so far is called. Commas and conjunctions then go between the phrases they part.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from f2s.syntax.treebank.dependencies import ROOT, Word, projective
from f2s.syntax.treebank.tree import Tree, punctuation_tag

_TAGS = {
    "ADJ": "JJ",
    "ADP": "P",
    "ADV": "AD",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT",
    "INTJ": "SP",
    "NUM": "CD",
    "PRON": "PN",
    "PROPN": "NR",
    "PUNCT": ":",
    "SCONJ": "P",
    "VERB": "VV",
    "X": "NR",
}
_PROJECTIONS = dict.fromkeys(["NN", "NR", "PN"], "NP") | dict.fromkeys(["VV", "VC", "VA", "MD", "VRD"], "VP")
_PROJECTIONS |= {"CD": "QP", "M": "QP", "JJ": "ADJP"}
_IN_A_WORD = {"part", "compound", "flat", "fixed", "goeswith"}
_MODIFIERS = {"nmod", "amod", "det", "acl", "nummod", "clf"}
_FUNCTION_WORDS = {"aux", "cop", "case", "mark", "nummod"}
_OPENING, _CLOSING = ("``", "-LRB-"), ("''", "-RRB-")


class Step(NamedTuple):
    rank: int
    """Of the next dependents on the left and on the right, the lower in rank joins first."""
    label: str = ""
    """Empty to keep the label of the phrase so far."""


def ud_tree(
    words: list[Word],
    tag: Callable[[Word, int], str] = lambda word, at: tag_by_role(word, at) or tag_by_class(word),
    steps: Mapping[str, Step] = {},
) -> Tree:
    """A language may tag its words itself, and give the `steps` for tags of its own."""
    words = projective(words)
    tags = [tag(word, at) for at, word in enumerate(words)]
    dependents: dict[int, list[int]] = {at: [] for at in range(ROOT, len(words))}
    for at, word in enumerate(words):
        dependents[word.head].append(at)
    leaves = [Tree(own, word=word.form) for own, word in zip(tags, words, strict=True)]
    loose = {at for at, word in enumerate(words) if _is_loose(word, tags[at]) and not dependents[at]}

    def phrase(head: int) -> Tree:
        tree = leaves[head]
        left = [at for at in dependents[head] if at < head and at not in loose]
        right = [at for at in reversed(dependents[head]) if at > head and at not in loose]
        while left or right:
            if left and right and tags[left[-1]] in _OPENING and tags[right[-1]] in _CLOSING:
                inside = _projected(tree)
                label = "PRN" if tags[left[-1]] == "-LRB-" else _label(inside)
                tree = Tree(label, [phrase(left.pop()), inside, phrase(right.pop())])
                continue
            step, at = min((step_for(side[-1], head, tree), side[-1]) for side in (left, right) if side)
            (left if at < head else right).pop()
            dependent = phrase(at)
            if step.rank > 1 and words[at].relation.partition(":")[0] not in _FUNCTION_WORDS:
                dependent = _projected(dependent)
            if step.rank > 3:
                tree = _projected(tree)
            tree = Tree(step.label or _label(tree), [dependent, tree] if at < head else [tree, dependent])
        return tree

    def step_for(at: int, head: int, tree: Tree) -> Step:
        has_subject = any("subj" in words[other].relation for other in dependents[at])
        return steps.get(tags[at]) or _step(
            words[at].relation, tags[at], at < head, _label(tree), has_subject
        )

    top = _projected(phrase(dependents[ROOT][0]))
    top = top if top.children else Tree("NP", [top])
    if loose and top.label == "VP":
        top = Tree("IP", [top])
    _insert(top, [at in loose for at in range(len(words))], leaves)
    return Tree("ROOT", [top])


def tag_by_role(word: Word, at: int) -> str | None:
    """Of punctuation, and of words whose place decides it."""
    relation, follows = word.relation.partition(":")[0], word.head < at
    if tag := punctuation_tag(word.form):
        return tag
    if relation == "discourse" and word.upos == "PART":
        return "SP"
    if word.upos == "ADP" and follows and relation in ("case", "mark"):
        return "LC"
    if word.upos == "AUX" and follows and relation == "aux":
        return "AS"
    if word.upos == "PART" and not follows and relation == "case":
        return "JJ"
    if word.upos == "ADJ" and relation not in _MODIFIERS | _IN_A_WORD:
        return "VA"
    return None


def tag_by_class(word: Word) -> str:
    return {"cop": "VC", "clf": "M"}.get(word.relation.partition(":")[0]) or _TAGS.get(word.upos, "NN")


def _is_loose(word: Word, tag: str) -> bool:
    return word.head != ROOT and (word.relation == "cc" or tag in (",", ".", ":", "EC", "HYPH"))


def _step(full_relation: str, tag: str, before: bool, so_far: str, has_subject: bool) -> Step:
    """How a dependent joins a phrase whose label is `so_far`."""
    relation = full_relation.partition(":")[0]
    clause = "IP" if so_far == "IP" else "VP"
    verbal = so_far in ("VP", "IP")
    if tag in _OPENING + _CLOSING:
        return Step(8)
    if tag == "LC":
        return Step(9, "LCP")
    if relation in _IN_A_WORD or (relation == "case" and tag == "JJ"):
        return Step(0, "VRD" if so_far == "VP" else "")
    if relation in ("aux", "mark") and not before:
        return Step(1, "VRD" if so_far == "VP" else "")
    if relation in ("case", "mark") and tag in ("P", "BA", "VV"):
        return Step(10, "PP")
    if relation in _MODIFIERS and before and not verbal and full_relation != "nmod:tmod":
        return Step(2, "QP" if so_far == "QP" and relation in ("nummod", "det") else "NP")
    if relation in ("nsubj", "csubj"):
        return Step(7, "IP")
    if relation == "cop":
        return Step(5, clause)
    if relation in ("conj", "parataxis") and has_subject:
        return Step(12, "IP")
    if relation in ("conj", "parataxis", "appos", "discourse"):
        return Step(6 if verbal else 4)
    if not before:
        return Step(3, "PP" if so_far == "P" else "")
    return Step(5)


def _label(tree: Tree) -> str:
    """The label of a phrase that grows from this tree."""
    if tree.label in _PROJECTIONS:
        return _PROJECTIONS[tree.label]
    return tree.label if tree.children else {"P": "PP", "AD": "ADVP"}.get(tree.label, "NP")


def _projected(tree: Tree) -> Tree:
    return Tree(_PROJECTIONS[tree.label], [tree]) if tree.label in _PROJECTIONS else tree


def _insert(top: Tree, loose: list[bool], leaves: list[Tree]) -> None:
    """Put each loose leaf into the lowest phrase that has words on both sides of it, or else the top one."""
    at = 0

    def take_loose() -> list[Tree]:
        nonlocal at
        begin = at
        while at < len(leaves) and loose[at]:
            at += 1
        return leaves[begin:at]

    def visit(tree: Tree) -> None:
        nonlocal at
        at += bool(tree.word)
        children: list[Tree] = []
        for child in tree.children:
            children += take_loose() if children or tree is top else []
            visit(child)
            children.append(child)
        tree.children = children

    visit(top)
    top.children += take_loose()
