"""Reading source text in an experiment as its model will, and the stages that parse."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from f2s.experiment.cleaning import KEPT
from f2s.experiment.corpus import Corpus
from f2s.experiment.declaring import stage
from f2s.markup.inline import without_tags
from f2s.memory.lookup import Memories
from f2s.memory.store import Store
from f2s.progress import progress
from f2s.syntax.forests import Forest, read_forests, write_forests
from f2s.syntax.parser import Parser
from f2s.syntax.settings import ParseSettings
from f2s.text.lines import check_parallel, read_lines, split_tokens
from f2s.translate.source import READING, Piece, RawSource, SourceFiles, TokenizedSource
from f2s.workers import Workers


class DevText(NamedTuple):
    dev: Corpus
    kept: Path

    def lines(self, side: int) -> Iterator[str]:
        return compress(self.dev.lines(side), (verdict == KEPT for verdict in read_lines(self.kept)))

    def pieces(self, source: TokenizedSource, memory: Path | None = None) -> list[list[Piece]]:
        lines = self.lines(0)
        memories = Memories([], [Store.load(memory)] if memory else [], source.target_tokens)
        plain = map(without_tags, lines) if isinstance(source, RawSource) else lines
        return [source.steered(source.pieces(line), line, memories) for line in plain]


def parsed_dev(
    text: DevText | None, forests: Path, source: TokenizedSource, memory: Path | None
) -> list[list[Piece]]:
    """Each line's pieces, with their forests. With no text, they are the user's own, one for each line."""
    parses = list(read_forests(forests, "egret"))
    if not text:
        return list(map(source.pieces, parses))
    lines, rest = text.pieces(source, memory), iter(parses)
    check_parallel((forests, len(parses)), ("dev", sum(map(len, lines))))
    return [[replace(piece, forest=next(rest)) for piece in line] for line in lines]


@stage("syntax")
def parse_tokens(
    tokens: Path, grammar: Sequence[Path], trees: Path, parse: ParseSettings, workers: Workers
) -> dict[str, int]:
    """`grammar` is the files of one folder."""
    total = sum(1 for _ in read_lines(tokens))
    sentences = map(split_tokens, progress(read_lines(tokens), f"Parsing {tokens.name}", total))
    return {
        "fallbacks": write_forests(trees, _parsed(sentences, grammar, parse, False, workers), "penn")
        * bool(grammar)
    }


@stage("syntax", *READING)
def parse_dev(
    text: DevText,
    source: SourceFiles,
    grammar: Sequence[Path],
    forests: Path,
    parse: ParseSettings,
    workers: Workers,
) -> dict[str, int]:
    sentences = [piece.tokens for line in text.pieces(source.load()) for piece in line]
    parses = _parsed(sentences, grammar, parse, True, workers)
    return {
        "fallbacks": write_forests(forests, progress(parses, "Parsing dev", len(sentences)), "egret")
        * bool(grammar)
    }


def _parsed(
    sentences: Iterable[Sequence[str]],
    grammar: Sequence[Path],
    parse: ParseSettings,
    forests: bool,
    workers: Workers,
) -> Iterator[Forest]:
    """With no grammar, each tree is flat."""
    if not grammar:
        return map(Forest.flat, sentences)
    return Parser.load(grammar[0].parent, parse).stream(sentences, forests=forests, workers=workers)
