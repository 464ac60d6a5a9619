"""The constituency parser: words in, best trees or packed forests out."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Self

from f2s._native import parser as native
from f2s.errors import UserError, located
from f2s.syntax.forests import Brackets, Forest
from f2s.syntax.parser.egret import egret_files, is_egret_grammar, load_egret_grammar
from f2s.syntax.parser.grammar import GRAMMAR_FILE, Grammar, load_grammar
from f2s.syntax.parser.lexicon import TagLexicon
from f2s.syntax.settings import ParseSettings, shipped_grammar
from f2s.text.lines import batched
from f2s.workers import Workers

_SHARD = 200
_DEFAULTS = ParseSettings()
_BREAKS = (frozenset(".!?。．！？"), frozenset(";:,、，；："))
"""Words after which a long sentence is cut, the best first."""


def grammar_folder(lang: str) -> Path:
    """The grammar that ships for a language."""
    if not (folder := shipped_grammar(lang)):
        raise UserError(
            f"no grammar ships for {lang!r}: train one with f2s train-parser, and name its folder"
        )
    return folder


def grammar_files(folder: Path) -> list[Path]:
    return egret_files(folder) if is_egret_grammar(folder) else [folder / GRAMMAR_FILE]


class Parser:
    def __init__(self, grammar: Grammar, settings: ParseSettings = _DEFAULTS) -> None:
        self.settings, self.lang = settings, grammar.lang
        self.labels, self._grammar = grammar.labels, grammar
        self._native = grammar.to_native()
        self._mixture = lru_cache(200_000)(partial(_packed_mixture, grammar.lexicon))
        # Binarisation added the labels X' (ours, from the right) and @X (Egret's, from the left).
        labels = set(grammar.labels)
        phrases = {grammar.labels[parent] for parent in grammar.rules[:, 0]}
        primed = {label + "'" for label in labels} & phrases
        marked = {"@" + label for label in labels} & phrases
        self._hidden_in_forests = [label in marked for label in grammar.labels]
        self._hidden_in_trees = [label in marked or label in primed for label in grammar.labels]

    def __reduce__(self) -> tuple[type[Self], tuple[Grammar, ParseSettings]]:
        return type(self), (self._grammar, self.settings)

    @classmethod
    def for_language(cls, lang: str, settings: ParseSettings = _DEFAULTS) -> Self:
        return cls.load(grammar_folder(lang), settings)

    @classmethod
    def load(cls, folder: Path, settings: ParseSettings = _DEFAULTS) -> Self:
        """Read a folder that `f2s train-parser` wrote, or one of Egret's."""
        if is_egret_grammar(folder):
            grammar = load_egret_grammar(folder)
        elif (folder / GRAMMAR_FILE).is_file():
            with located(folder):
                grammar = load_grammar(folder)
        else:
            raise UserError(f"{folder} is not a grammar: expected {GRAMMAR_FILE}, or Egret's level0.grammar")
        with located(folder):
            return cls(grammar, settings)

    def stream(
        self, sentences: Iterable[Sequence[str]], *, forests: bool = False, workers: Workers = Workers()
    ) -> Iterator[Forest]:
        """`parse`, in shards."""
        return chain.from_iterable(
            workers.map(partial(self.parse, forests=forests), batched(sentences, _SHARD))
        )

    def parse(
        self, sentences: Sequence[Sequence[str]], *, forests: bool = False, brackets: Sequence[Brackets] = ()
    ) -> list[Forest]:
        """The best tree of each sentence or, with `forests`, a right-binarised forest of its best trees.

        `brackets` are each sentence's spans that should be constituents.
        """
        settings = self.settings
        pieces = [list(_pieces(words, settings.max_words)) for words in sentences]
        parses = self._native.parse(
            [
                (
                    words,
                    list(map(self._mixture, words, chain([True], repeat(False)))),
                    spans if len(sentence) == 1 else (),
                )
                for sentence, spans in zip(pieces, brackets or [()] * len(pieces), strict=True)
                for words in sentence
            ],
            settings.first_threshold,
            settings.forest_threshold if forests else settings.threshold,
            settings.forest_size if forests else 0,
            self._hidden_in_forests if forests else self._hidden_in_trees,
        )
        rest = iter(parses)
        return [next(rest) if len(own) == 1 else native.join(list(islice(rest, len(own)))) for own in pieces]


def _packed_mixture(lexicon: TagLexicon, word: str, is_first: bool) -> bytes:
    return b"".join(struct.pack("if", *share) for share in lexicon.mixture(word, is_first))


def _pieces(words: Sequence[str], limit: int) -> Iterator[Sequence[str]]:
    start = 0
    while len(words) - start > limit:
        ends = range(start + limit, start + limit // 8, -1)
        end = next((end for marks in _BREAKS for end in ends if words[end - 1] in marks), start + limit)
        yield words[start:end]
        start = end
    yield words[start:]
