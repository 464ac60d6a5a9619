"""Text in, text out, with a trained model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self

from f2s.decode.decoder import Decoder
from f2s.decode.files import read_weights
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.experiment import model
from f2s.rerank.settings import DeviceName
from f2s.syntax.parser import Parser
from f2s.text.lines import MAX_LINE, batched, split_tokens
from f2s.text.sentences import split_pieces
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser, recase
from f2s.text.verbatim import is_verbatim

MAX_PIECE = 100
"""A line with more tokens than this is translated in pieces."""

_BATCH = 32
"""Pieces for each thread at a time. It bounds the memory that forests and n-best lists take."""


@dataclass(frozen=True)
class Translation:
    text: str
    unknown: list[str]
    """The source words that the decoder copied for want of a rule, other than URLs, numbers and the like."""
    fallbacks: int
    """How many of the line's pieces had no parse."""
    choices: dict[str, str]
    """The text as chosen by "decoder" alone and, with a reranker, by its "lm" and by "all" its models."""


@dataclass(frozen=True)
class _Piece:
    choices: dict[str, list[str]]
    verbatim: set[str]
    unknown: list[str]
    fallback: bool


class Translator:
    """
    >>> Translator.load("experiment/model").translate(["京都は美しい。"])
    """

    def __init__(self, folder: Path, threads: int, rerank: bool, device: DeviceName) -> None:
        self.manifest = manifest = model.Manifest.read(folder)
        self._threads = threads
        self._source, self._target = Tokenizer(manifest.src), Tokenizer(manifest.trg)
        cased = manifest.src == "en" and not manifest.tokenized
        self._truecaser = Truecaser.load(folder / model.TRUECASER) if cased else None
        self._parser = Parser.load(folder / model.GRAMMAR, manifest.parse)
        self._decoder = Decoder(folder / model.RULES, folder / model.LM, manifest.search, threads)
        self._weights = read_weights(folder / model.WEIGHTS)
        self._reranker, self._systems = None, ["decoder"]
        if rerank and manifest.rerank:
            from f2s.rerank.reranker import Reranker

            self._reranker = Reranker.load(
                folder / model.NETWORKS, device, threads, folder / model.RERANK_WEIGHTS
            )
            self._systems += ["lm", "all"] if "lm" in self._reranker.settings.models else ["all"]

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        *,
        threads: int = 1,
        rerank: bool = True,
        device: DeviceName = "auto",
    ) -> Self:
        """`device` is where the reranker runs, if the model has one: auto, cpu or cuda."""
        return cls(Path(folder), threads, rerank, device)

    def translate(self, lines: Iterable[str]) -> list[str]:
        """One translation for each line, and an empty one for an empty line."""
        return [translation.text for translation in self.stream(lines)]

    def stream(self, lines: Iterable[str]) -> Iterator[Translation]:
        """Like `translate`, but with details, and holding only a few lines at a time."""
        if isinstance(lines, str):
            raise TypeError("expected lines, such as a list of strings, but got one string")
        for batch in batched(lines, _BATCH * self._threads):
            cut = [split_pieces(self._tokenize(line), MAX_PIECE) for line in batch]
            groups = batched(chain.from_iterable(cut), _BATCH * self._threads)
            pieces = chain.from_iterable(map(self._translate_pieces, groups))
            for line in cut:
                yield self._join(list(islice(pieces, len(line))))

    def _join(self, pieces: list[_Piece]) -> Translation:
        verbatim = set().union(*(piece.verbatim for piece in pieces))
        choices = {
            name: self._detokenize([token for piece in pieces for token in piece.choices[name]], verbatim)
            for name in self._systems
        }
        unknown = [word for piece in pieces for word in piece.unknown]
        return Translation(
            choices[self._systems[-1]], unknown, sum(piece.fallback for piece in pieces), choices
        )

    def _tokenize(self, line: str) -> list[str]:
        if len(line) > MAX_LINE:
            raise UserError(f"a line is longer than the limit of {MAX_LINE:,} characters")
        if self.manifest.tokenized:
            return split_tokens(line.rstrip("\r\n").replace("\n", " "))
        tokens = self._source.tokenize(line)
        return self._truecaser.truecase(tokens) if self._truecaser else tokens

    def _detokenize(self, tokens: list[str], verbatim: set[str]) -> str:
        if self.manifest.tokenized:
            return " ".join(tokens)
        if self.manifest.trg == "en":
            tokens = [
                old if old in verbatim else new for old, new in zip(tokens, recase(tokens), strict=True)
            ]
        return self._target.detokenize(tokens)

    def _translate_pieces(self, sources: Sequence[list[str]]) -> list[_Piece]:
        forests = self._parser.parse(sources, forests=True, threads=self._threads)
        size = self._reranker.nbest if self._reranker else 2
        decoded = self._decoder.decode(self._decoder.match(forests), self._weights, size)
        lists = [one.nbest for one in decoded]
        chosen = self._reranker.compare(sources, lists) if self._reranker else {"decoder": [0] * len(lists)}
        pieces = []
        for i, source in enumerate(sources):
            choices = {name: _not_empty(lists[i], chosen[name][i]) or source for name in self._systems}
            copied = [source[rule.begin] for rule in decoded[i].derivation if rule.source == rule.target]
            verbatim = self._verbatim(source)
            unknown = [word for word in copied if word not in verbatim]
            pieces.append(_Piece(choices, verbatim, unknown, forests[i].fallback))
        return pieces

    def _verbatim(self, source: list[str]) -> set[str]:
        return {
            token for token in source if not self.manifest.tokenized and is_verbatim(token, self.manifest.src)
        }


def _not_empty(nbest: NBestList, index: int) -> list[str]:
    """Rules can drop every word of a piece. Then the best hypothesis that says something is taken, if any."""
    return next(filter(None, map(nbest.hypothesis, chain([index], range(len(nbest))))), [])
