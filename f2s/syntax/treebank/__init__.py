"""Treebanks as the parser learns from them: clean constituent trees over our tokeniser's words."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, cycle, islice
from pathlib import Path

from f2s.errors import UserError, located
from f2s.languages import language
from f2s.syntax.forests import Forest
from f2s.syntax.treebank.conventions import Sentence
from f2s.syntax.treebank.dependencies import read_conllu
from f2s.syntax.treebank.penn import without_annotation
from f2s.syntax.treebank.tree import Tree
from f2s.text.lines import read_lines

_SAMPLE = 200
"""The number of lines that show a file's format."""


def read_treebank(
    path: Path, lang: str, *, retokenize: bool = True, encoding: str = "utf-8"
) -> Iterator[Forest]:
    """Yield the trees of a Penn or CoNLL-U file, each with ROOT on top and one tag over each word.

    With `retokenize` their words are our tokeniser's, and otherwise the treebank's.
    """
    return _read(path, lang, encoding, ["ours" if retokenize else "gold"])


def training_trees(paths: Iterable[Path], lang: str, encoding: str = "utf-8") -> Iterator[Forest]:
    """Yield each tree once: some in our tokens, and the rest in other tokens that a grammar will meet.

    Repeating a tree in both forms would double the training time and make rare words look common.
    """
    for path in paths:
        yield from _read(path, lang, encoding, language(lang).treebanks.styles)


def _read(path: Path, lang: str, encoding: str, styles: Sequence[str]) -> Iterator[Forest]:
    for (number, sentence), style in zip(_sentences(path, lang, encoding), cycle(styles)):
        with _converting(path, number):
            tree = language(lang).treebanks.convert(sentence, style)
            forests = [tree.to_forest()] if tree else []
        yield from forests


@contextmanager
def _converting(path: Path, number: int) -> Iterator[None]:
    with located(path, number):
        try:
            yield
        except RecursionError:
            raise UserError("the tree is too deep to train on: the limit is about 300 levels") from None


def _sentences(path: Path, lang: str, encoding: str) -> Iterator[tuple[int, Sentence]]:
    """Yield each sentence that has words, with the number of its first line."""
    conventions = language(lang).treebanks
    rest = read_lines(path, encoding)
    sample = list(islice(rest, _SAMPLE))
    lines = chain(sample, rest)
    if not "".join(sample).lstrip().startswith("("):
        yield from read_conllu(lines, path)
        return
    for number, text in _bracketed(lines):
        with _converting(path, number):
            forest = Forest.from_penn(text)
            tree = without_annotation(Tree.from_forest(forest)) if forest.words else None
            sentence = tree and conventions.read(tree, sample)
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
