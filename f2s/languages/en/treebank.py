"""Mending English treebanks, and giving them our tokens."""

import re
from functools import lru_cache

from f2s.syntax.treebank.conventions import Conventions, Sentence
from f2s.syntax.treebank.heads_ud import ud_tree
from f2s.syntax.treebank.retokenize import overlaps
from f2s.syntax.treebank.tree import Tree, punctuation_tag
from f2s.text.punctuation import CLITICS
from f2s.text.tokenizer import Tokenizer

_WRAPPERS = {"ROOT", "TOP", "CAPTION", "HEADING", "TITLE", "CIT"}
_PHRASES = {"EQUA": "X", "RS": "X"} | dict.fromkeys(_WRAPPERS, "FRAG")
_TAGS = {
    "-LSB-": "-LRB-",
    "-RSB-": "-RRB-",
    "AFX": "JJ",
    "BES": "VBZ",
    "D": "XX",
    "GW": "XX",
    "HVS": "VBZ",
    "PRO$": "PRP$",
    "SU": "CODE",
    "XXX": "XX",
}
_SPELLINGS = {
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "<bracket>": "[",
    "<$$bracket>": "]",
    "<curly>": "{",
    "<$$curly>": "}",
    "$$": "/",
    "XTILDE": "~",
    "RSQUO": "'",
    "&#39;": "'",
}
_SPELT_OUT = re.compile("|".join(map(re.escape, _SPELLINGS)))
_QUOTES = {"``": '"', "''": '"', "`": "'", '"': '"', "'": "'"}
_SYMBOLS_IN_WORDS = {("SYM", "/"), ("SYM", "-"), ("CC", "/"), ("IN", "/")}
_COMPOUNDS = {"NN": "NML", "JJ": "ADJP", "RB": "ADVP", "CD": "QP"}


class EnglishConventions(Conventions):
    styles = "ours", "ours", "gold"

    def convert(self, sentence: Sentence, style: str) -> Tree | None:
        """Dependencies keep their own tags where they have them."""
        tree = repair_english(sentence) if isinstance(sentence, Tree) else ud_tree(sentence)
        for word, leaf in () if isinstance(sentence, Tree) else zip(sentence, tree.leaves(), strict=True):
            if word.xpos != "_":
                leaf.label = word.xpos.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "_")
        return tree if style == "gold" else retokenize_english(tree)


def repair_english(tree: Tree) -> Tree:
    """Undo MASC's spellings of brackets and slashes, and fold stray labels into the usual ones."""
    leaves = list(tree.leaves())
    for leaf in leaves:
        leaf.word = _SPELT_OUT.sub(lambda match: _SPELLINGS[match[0]], leaf.word)
        leaf.label = _TAGS.get(leaf.label, leaf.label)
        if leaf.label == "CODE" and leaf.word in ("(", ")", "[", "]", "{", "}"):
            leaf.label = "-LRB-" if leaf.word in "([{" else "-RRB-"
        elif leaf.label in ('"', "'"):
            leaf.label = "``" if leaf.word[0] in "`“‘" else "''"
    # MASC's tags do not tell which straight quotes open. One that ends a sentence closes, and they alternate.
    quotes = [leaf for leaf in leaves if leaf.word == '"']
    for number, leaf in enumerate(quotes, len(quotes) if leaves[-1].word == '"' else 0):
        leaf.label = "``" if number % 2 == 0 else "''"
    return Tree("ROOT", [_folded(child) for child in tree.children]).replace_leaves(lambda leaf: [leaf])[0]


def _folded(tree: Tree) -> Tree:
    if tree.word:
        return tree
    children = [_folded(child) for child in tree.children]
    if tree.label in _WRAPPERS and len(children) == 1 and children[0].children:
        return children[0]
    return Tree(_PHRASES.get(tree.label, tree.label), children)


def retokenize_english(tree: Tree) -> Tree | None:
    """The tree over our tokens, less the transcribers' markup. None if there is nothing else."""
    groups: list[list[Tree]] = []
    for leaf in tree.leaves():
        if leaf.label == "CODE":
            continue
        if groups and _touches(groups[-1][-1], leaf):
            groups[-1].append(leaf)
        else:
            groups.append([leaf])
    tokens: dict[Tree, tuple[str, ...]] = {}
    for group in groups:
        if group[0].label in ("``", "''") and group[0].word in _QUOTES:
            tokens[group[0]] = (_QUOTES[group[0].word] + "@" * (group[0].label == "``"),)
        else:
            tokens.update(zip(group, _share_tokens(tuple(leaf.word for leaf in group)), strict=True))
    return next(iter(tree.replace_leaves(lambda leaf: _leaves(leaf.label, tokens.get(leaf, ())))), None)


def _touches(before: Tree, leaf: Tree) -> bool:
    """Whether raw text had no space between two leaves, where that matters to the tokeniser."""
    if not {before.label, leaf.label}.isdisjoint(("``", "''")):
        return False
    if before.word == "[" or leaf.word == "]":
        return True
    if leaf.word.lower() == "n't" or leaf.word.replace("’", "'") in CLITICS or leaf.label == "POS":
        return True
    return any(
        side.label == "HYPH" or (side.label, side.word) in _SYMBOLS_IN_WORDS for side in (before, leaf)
    )


@lru_cache(maxsize=1 << 16)
def _share_tokens(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Tokenise words that were written together, and share the tokens out among them."""
    # A number follows, so that "No." is an abbreviation and no full stop ends the line.
    tokens = Tokenizer("en").tokenize("".join(words) + " 0")[:-1]
    spans = overlaps(words, tokens)
    if spans is None:
        return [(word,) for word in words]
    shares: list[tuple[str, ...]] = [() for _ in words]
    for token, span in zip(tokens, spans, strict=True):
        owner = next((at for at in reversed(span) if words[at].isalnum()), span[0])
        shares[owner] += (token,)
    return shares


def _leaves(tag: str, tokens: tuple[str, ...]) -> list[Tree]:
    """What replaces a leaf. The parts of a split compound form a phrase."""
    if len(tokens) == 1:
        return [Tree(tag, word=tokens[0])]
    leaves = [Tree(_part_tag(token, tag), word=token) for token in tokens]
    if tag[:2] in _COMPOUNDS and sum(token[0].isalnum() for token in tokens) > 1:
        return [Tree(_COMPOUNDS[tag[:2]], leaves)]
    return leaves


def _part_tag(token: str, whole: str) -> str:
    if token.isdigit():
        return "CD"
    return punctuation_tag(token) or ("POS" if token == "'s" else whole)
