"""Japanese treebanks."""

import re
from collections.abc import Sequence
from functools import lru_cache

from f2s.languages.ja.heads import japanese_tree
from f2s.syntax.treebank.conventions import Conventions, Sentence
from f2s.syntax.treebank.dependencies import Word, head_final_words
from f2s.syntax.treebank.tree import Tree

_KEYAKI_CLAUSE = re.compile(r"\(IP-(?:MAT|SUB|REL|EMB|ADV|IMP)")


class JapaneseConventions(Conventions):
    styles = "ours", "kytea"
    """The second has inflection endings split off."""

    def read(self, tree: Tree, sample: Sequence[str]) -> Sentence:
        return _keyaki_words(tree) if _is_keyaki(tuple(sample)) else tree

    def phrases(self, words: list[Word], style: str) -> Tree:
        return japanese_tree(words, kytea=style == "kytea")


@lru_cache(maxsize=1)
def _is_keyaki(sample: tuple[str, ...]) -> bool:
    return any(map(_KEYAKI_CLAUSE.search, sample))


def _keyaki_words(tree: Tree) -> list[Word]:
    """Keyaki's flat phrases do not suit translation, so only their dependencies are kept."""
    tops = tree.replace_leaves(lambda leaf: [] if leaf.word.startswith("*") else [leaf])
    return [word for top in tops for word in head_final_words(top)]
