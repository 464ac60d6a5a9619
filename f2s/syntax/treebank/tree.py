"""A plain tree, for reshaping treebanks. Everything after that uses forests."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count

from f2s.errors import UserError
from f2s.syntax.forests import Forest
from f2s.text.punctuation import CLOSERS, CURRENCIES, LEADING, MARKED, PUNCTUATION, QUOTES, SENTENCE_ENDS

_OPENING_QUOTES = frozenset(['"@', "'@", "``", *"“‘«「『〈《〝"])
_HYPHENS = {token for token, (text, _, _) in MARKED.items() if len(text) == 1 and text != "—"} | set(
    "・·－／"
)
_CLOSING_QUOTES = QUOTES | {"''", *"”’»」』〉》〟"}


@dataclass(slots=True, eq=False)
class Tree:
    """A phrase with children, or a leaf: a tag with a word."""

    label: str
    children: list["Tree"] = field(default_factory=list)
    word: str = ""

    @staticmethod
    def from_forest(forest: Forest) -> "Tree":
        """A forest's only derivation, in which each word must have a tag of its own."""
        trees: list[Tree] = []
        for label, _, _, edges in forest.nodes:
            children = [trees[tail] for tail in edges[0][0]] if edges else []
            if not children:
                trees.append(Tree("", word=label))
            elif all(child.label for child in children):
                trees.append(Tree(label, children))
            elif len(children) == 1:
                trees.append(Tree(label, word=children[0].word))
            else:
                raise UserError(
                    f"expected a tag over each word, as in (NN dog), but {label} holds a bare word"
                )
        return trees[-1]

    def to_forest(self) -> Forest:
        words, phrases = [leaf.word for leaf in self.leaves()], list[tuple[str, list[int]]]()
        places = count()

        def add(tree: Tree) -> int:
            tails = [next(places)] if tree.word else [add(child) for child in tree.children]
            phrases.append((tree.label, tails))
            return len(words) + len(phrases) - 1

        add(self)
        return Forest.from_tree(words, phrases)

    def leaves(self) -> Iterator["Tree"]:
        stack = [self]
        while stack:
            tree = stack.pop()
            if tree.word:
                yield tree
            stack += reversed(tree.children)

    def replace_leaves(self, replacements: Callable[["Tree"], list["Tree"]]) -> list["Tree"]:
        """This tree with each leaf replaced, in order; no tree at all if no leaf is left.

        Phrases that lose all their words go, and so does a label directly over the same label.
        """
        if self.word:
            return replacements(self)
        children = [new for child in self.children for new in child.replace_leaves(replacements)]
        if len(children) == 1 and children[0].label == self.label:
            return children
        return [Tree(self.label, children)] if children else []


def punctuation_tag(token: str) -> str | None:
    """The Penn tag of one of our tokens, if it is punctuation."""
    if SENTENCE_ENDS.issuperset(token) and not token.startswith(".."):
        return "."
    if token not in PUNCTUATION or token in "%％‰°℃":
        return None
    for tag, tokens in [
        ("``", _OPENING_QUOTES),
        ("''", _CLOSING_QUOTES),
        ("-LRB-", LEADING),
        ("-RRB-", CLOSERS),
        ("$", CURRENCIES),
        (",", ",，、"),
    ]:
        if token in tokens:
            return tag
    return "HYPH" if token in _HYPHENS else ":"
