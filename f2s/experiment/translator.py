"""Text in, text out, with a trained model."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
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
from f2s.unknown.glossary import Glossary, Word, restore_terms
from f2s.unknown.words import UnknownWords

MAX_PIECE = 100
"""A line with more tokens than this is translated in pieces."""

_BATCH = 32
"""Pieces for each thread at a time. It bounds the memory that forests and n-best lists take."""


@dataclass(frozen=True)
class Translation:
    text: str
    unknown: list[str]
    """The source words that no rule translated, other than glossary terms, URLs, numbers and the like."""
    removed: list[str]
    """The words that were taken out of English text, for want of any way to write them in Latin letters."""
    fallbacks: int
    """How many of the line's pieces had no parse."""
    choices: dict[str, str]
    """The text as chosen by "decoder" alone and, with a reranker, by its "lm" and by "all" its models."""


@dataclass(frozen=True)
class _Piece:
    choices: dict[str, list[str]]
    unknown: list[str]
    fallback: bool


class Translator:
    """
    >>> Translator.load("experiment/model").translate(["京都は美しい。"])
    """

    def __init__(
        self,
        folder: Path,
        threads: int,
        rerank: bool,
        device: DeviceName,
        glossary: Iterable[tuple[str, str]],
    ) -> None:
        self.manifest = manifest = model.Manifest.read(folder)
        self._threads = threads
        self._source, self._target = Tokenizer(manifest.src), Tokenizer(manifest.trg)
        cased = manifest.src == "en" and not manifest.tokenized
        self._truecaser = Truecaser.load(folder / model.TRUECASER) if cased else None
        self._glossary = Glossary(glossary, manifest.src, manifest.trg, manifest.tokenized)
        self._unknown = None
        if not manifest.tokenized:
            self._unknown = UnknownWords.load(
                folder / model.UNKNOWN, manifest.src, manifest.trg, manifest.unknown
            )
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
        glossary: Mapping[str, str] | None = None,
    ) -> Self:
        """`device` is where the reranker runs, if the model has one: auto, cpu or cuda.

        `glossary` maps source terms to the text that must stand for them.
        """
        return cls(Path(folder), threads, rerank, device, (glossary or {}).items())

    def translate(self, lines: Iterable[str]) -> list[str]:
        """One translation for each line, and an empty one for an empty line."""
        return [translation.text for translation in self.stream(lines)]

    def stream(self, lines: Iterable[str]) -> Iterator[Translation]:
        """Like `translate`, but with details, and holding only a few lines at a time."""
        if isinstance(lines, str):
            raise TypeError("expected lines, such as a list of strings, but got one string")
        for batch in batched(lines, _BATCH * self._threads):
            sentences = [self._read(line) for line in batch]
            cut = [_cut(words) for words in sentences]
            groups = batched(chain.from_iterable(cut), _BATCH * self._threads)
            pieces = chain.from_iterable(map(self._translate_pieces, groups))
            for words, parts in zip(sentences, cut, strict=True):
                yield self._join(words, list(islice(pieces, len(parts))))

    def _read(self, line: str) -> list[Word]:
        if len(line) > MAX_LINE:
            raise UserError(f"a line is longer than the limit of {MAX_LINE:,} characters")
        if not self._unknown:
            return self._glossary.mark(split_tokens(line.rstrip("\r\n").replace("\n", " ")))
        words = self._glossary.mark(self._source.tokenize(line), self._unknown.lexicon.counts)
        if self._truecaser:
            tokens = self._truecaser.truecase(_tokens(words))
            words = [replace(word, text=token) for word, token in zip(words, tokens, strict=True)]
        return self._unknown.prepare(words)

    def _translate_pieces(self, pieces: Sequence[list[Word]]) -> Iterator[_Piece]:
        sources = [_tokens(words) for words in pieces]
        given = [{at: word.given for at, word in enumerate(words) if word.given} for words in pieces]
        forests = self._parser.parse(sources, forests=True, threads=self._threads)
        size = self._reranker.nbest if self._reranker else 2
        decoded = self._decoder.decode(self._decoder.match(forests, given), self._weights, size)
        lists = [one.nbest for one in decoded]
        chosen = self._reranker.compare(sources, lists) if self._reranker else {"decoder": [0] * len(lists)}
        for i, words in enumerate(pieces):
            found = {name: _not_empty(lists[i], chosen[name][i]) for name in self._systems}
            choices = {name: restore_terms(tokens or sources[i], words) for name, tokens in found.items()}
            copied = {rule.begin for rule in decoded[i].derivation if rule.source == rule.target}
            copied = copied if found["decoder"] else set(range(len(words)))
            unknown = [
                words[at].text for at in sorted(copied | given[i].keys()) if not self._is_fixed(words[at])
            ]
            yield _Piece(choices, unknown, forests[i].fallback)

    def _join(self, words: list[Word], pieces: list[_Piece]) -> Translation:
        unknown = [word for piece in pieces for word in piece.unknown]
        written = {
            name: self._write([token for piece in pieces for token in piece.choices[name]], words, unknown)
            for name in self._systems
        }
        text, removed = written[self._systems[-1]]
        choices = {name: choice for name, (choice, _) in written.items()}
        return Translation(text, unknown, removed, sum(piece.fallback for piece in pieces), choices)

    def _write(self, tokens: list[str], words: list[Word], unknown: list[str]) -> tuple[str, list[str]]:
        """The text of a translation of `words`, and what was removed from it."""
        if not self._unknown:
            return " ".join(tokens), []
        keep = {word.term or word.text for word in words if self._is_fixed(word)}
        # The reranker's choice may copy a word that the decoder's best translation did not.
        copied = {word.text for word in words if not self._unknown.is_known(word.text)}.union(unknown)
        tokens, removed = self._unknown.finish(tokens, copied, keep)
        if self.manifest.trg == "en":
            tokens = [old if old in keep else new for old, new in zip(tokens, recase(tokens), strict=True)]
        return self._target.detokenize(tokens), removed

    def _is_fixed(self, word: Word) -> bool:
        """Whether a word is a glossary term or verbatim, so that its case and characters must stay."""
        return bool(word.term) or (not self.manifest.tokenized and is_verbatim(word.text, self.manifest.src))


def _tokens(words: Iterable[Word]) -> list[str]:
    return [word.text for word in words]


def _cut(words: list[Word]) -> list[list[Word]]:
    rest = iter(words)
    return [list(islice(rest, len(piece))) for piece in split_pieces(_tokens(words), MAX_PIECE)]


def _not_empty(nbest: NBestList, index: int) -> list[str]:
    """Rules can drop every word of a piece. Then the best hypothesis that says something is taken, if any."""
    return next(filter(None, map(nbest.hypothesis, chain([index], range(len(nbest))))), [])
