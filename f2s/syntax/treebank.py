"""Treebanks as the parser learns from them: clean constituent trees over our tokeniser's words."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, cycle, islice
from pathlib import Path
from typing import Literal

from f2s.errors import UserError, located
from f2s.syntax.dependencies import Word, head_final_words, read_conllu, retokenize_words
from f2s.syntax.forests import Forest
from f2s.syntax.heads_ja import japanese_tree
from f2s.syntax.heads_ud import ud_tree
from f2s.syntax.penn import repair_english, retokenize_english, without_annotation
from f2s.syntax.retokenize import retokenize_tree
from f2s.syntax.tree import Tree
from f2s.text.languages import check_language
from f2s.text.lines import read_lines

_SAMPLE = 200
"""The number of lines that show a file's format."""

_KEYAKI_CLAUSE = re.compile(r"\(IP-(?:MAT|SUB|REL|EMB|ADV|IMP)")

_Sentence = Tree | list[Word]
_Style = Literal["ours", "gold", "kytea"]
_TRAINING_STYLES: dict[str, list[_Style]] = {"en": ["ours", "ours", "gold"], "ja": ["ours", "kytea"]}


def read_treebank(
    path: Path, lang: str, *, retokenize: bool = True, encoding: str = "utf-8"
) -> Iterator[Forest]:
    """Yield the trees of a Penn or CoNLL-U file, each with ROOT on top and one tag over each word.

    With `retokenize` their words are our tokeniser's, and otherwise the treebank's.
    """
    return _read(path, lang, encoding, ["ours" if retokenize else "gold"])


def training_trees(paths: Iterable[Path], lang: str, encoding: str = "utf-8") -> Iterator[Forest]:
    """Yield each tree once: some in our tokens, and the rest in other tokens that a grammar will meet.

    Every third English tree keeps its Penn tokens, and every second Japanese one has its inflection endings
    split off. Repeating a tree in both forms would double the training time and make rare words look common.
    """
    for path in paths:
        yield from _read(path, lang, encoding, _TRAINING_STYLES.get(lang, ["ours"]))


def _read(path: Path, lang: str, encoding: str, styles: list[_Style]) -> Iterator[Forest]:
    for (number, sentence), style in zip(_sentences(path, lang, encoding), cycle(styles)):
        with _converting(path, number):
            tree = _convert(sentence, lang, style)
            forests = [tree.to_forest()] if tree else []
        yield from forests


def _convert(sentence: _Sentence, lang: str, style: _Style) -> Tree | None:
    if lang == "en":
        tree = repair_english(sentence) if isinstance(sentence, Tree) else ud_tree(sentence, lang)
        return tree if style == "gold" else retokenize_english(tree)
    if isinstance(sentence, Tree):
        return sentence if style == "gold" else retokenize_tree(sentence, lang)
    words = sentence if style == "gold" else retokenize_words(sentence, lang)
    return japanese_tree(words, kytea=style == "kytea") if lang == "ja" else ud_tree(words, lang)


@contextmanager
def _converting(path: Path, number: int) -> Iterator[None]:
    with located(path, number):
        try:
            yield
        except RecursionError:
            raise UserError("the tree is too deep to train on: the limit is about 300 levels") from None


def _sentences(path: Path, lang: str, encoding: str) -> Iterator[tuple[int, _Sentence]]:
    """Yield each sentence that has words, with the number of its first line."""
    check_language(lang)
    rest = read_lines(path, encoding)
    sample = list(islice(rest, _SAMPLE))
    lines = chain(sample, rest)
    if not "".join(sample).lstrip().startswith("("):
        yield from read_conllu(lines, path)
        return
    is_keyaki = lang == "ja" and any(map(_KEYAKI_CLAUSE.search, sample))
    for number, text in _bracketed(lines):
        with _converting(path, number):
            forest = Forest.from_penn(text)
            tree = without_annotation(Tree.from_forest(forest)) if forest.words else None
            sentence = _keyaki_words(tree) if tree and is_keyaki else tree
        if sentence:
            yield number, sentence


def _bracketed(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Yield each tree's first line number and text. A tree goes on over indented lines until it is closed."""
    first, depth = 0, 0
    parts: list[str] = []
    for number, line in enumerate(lines, 1):
        if parts and (depth <= 0 or line.startswith("(")):
            yield first, " ".join(parts)
            parts, depth = [], 0
        if line.strip():
            first = first if parts else number
            parts.append(line)
            depth += line.count("(") - line.count(")")
    if parts:
        yield first, " ".join(parts)


def _keyaki_words(tree: Tree) -> list[Word]:
    """Keyaki's flat phrases do not suit translation, so only their dependencies are kept."""
    tops = tree.replace_leaves(lambda leaf: [] if leaf.word.startswith("*") else [leaf])
    return [word for top in tops for word in head_final_words(top)]
