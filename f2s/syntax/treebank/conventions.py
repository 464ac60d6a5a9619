"""How a language's treebanks become trees over our tokens."""

from collections.abc import Sequence

from f2s.syntax.treebank.dependencies import Word, retokenize_words
from f2s.syntax.treebank.heads_ud import ud_tree
from f2s.syntax.treebank.retokenize import retokenize_tree
from f2s.syntax.treebank.tree import Tree

Sentence = Tree | list[Word]


class Conventions:
    styles: Sequence[str] = ("ours",)
    """The tokens that trees get in training, in turn: "ours", the treebank's "gold", or a language's own."""

    def __init__(self, lang: str) -> None:
        self.lang = lang

    def read(self, tree: Tree, sample: Sequence[str]) -> Sentence:
        """What to keep of a bracketed tree. `sample` is the first lines of its file."""
        return tree

    def convert(self, sentence: Sentence, style: str) -> Tree | None:
        if isinstance(sentence, Tree):
            return sentence if style == "gold" else retokenize_tree(sentence, self.lang)
        return self.phrases(sentence if style == "gold" else retokenize_words(sentence, self.lang), style)

    def phrases(self, words: list[Word], style: str) -> Tree:
        return ud_tree(words)
