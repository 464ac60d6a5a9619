"""Matching a treebank's words with our tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from f2s.languages import language
from f2s.syntax.treebank.tree import Tree
from f2s.text.normalise import normalise
from f2s.text.punctuation import unmarked
from f2s.text.scripts import is_native
from f2s.text.tokenizer import Tokenizer


def overlaps(words: Sequence[str], tokens: Sequence[str]) -> list[range] | None:
    """For each of our tokens, the treebank's words that it shares characters with.

    None if the two do not spell the same text, apart from spaces and normalisation.
    """
    old = [normalise(word).replace(" ", "") for word in words]
    new = [unmarked(token).replace(" ", "") for token in tokens]
    if "".join(old) != "".join(new):
        return None
    ends = list(accumulate(map(len, old)))
    return [
        range(bisect_right(ends, begin), bisect_left(ends, end) + 1)
        for begin, end in pairwise(accumulate(map(len, new), initial=0))
    ]


def tokenize_words(words: Sequence[str], lang: str, spaces: Sequence[bool] = ()) -> list[str]:
    """Our tokens for the text that these words were cut from. `spaces` says which had one after them."""
    if language(lang).spaced:
        text = "".join(
            word + " " * space for word, space in zip(words, spaces or [True] * len(words), strict=True)
        )
        return Tokenizer(lang).tokenize(text)

    def spaced(before: str, word: str) -> bool:
        return all(char.isalnum() and not is_native(char) for char in (before[-1], word[0]))

    text = words[0] + "".join(" " * spaced(before, word) + word for before, word in pairwise(words))
    return Tokenizer(lang).tokenize(text)


def retokenize_tree(tree: Tree, lang: str) -> Tree:
    """A tree over our tokens. Each takes the tag and place of its longest word."""
    leaves = list(tree.leaves())
    words = [leaf.word for leaf in leaves]
    tokens = tokenize_words(words, lang)
    spans = overlaps(words, tokens)
    if not spans:
        return tree
    shares: dict[Tree, list[Tree]] = {leaf: [] for leaf in leaves}
    for token, span in zip(tokens, spans, strict=True):
        owner = leaves[max(span, key=lambda at: len(words[at]))]
        shares[owner].append(Tree(owner.label, word=token))
    return tree.replace_leaves(shares.__getitem__)[0]
