"""Parsing and decoding: the part of translation that runs in shards."""

from collections.abc import Sequence
from dataclasses import dataclass

from f2s._native.decode import RuleGraph
from f2s.decode.decoder import Application, Decoded, Decoder
from f2s.decode.files import check_weights
from f2s.decode.marks import Watcher
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser
from f2s.translate.model import GRAMMAR, WEIGHTS, Model
from f2s.translate.source import Piece
from f2s.unknown.glossary import restore_terms


@dataclass(frozen=True)
class Found:
    piece: Piece
    forest: Forest
    decoded: Decoded

    def tokens(self, rank: int) -> list[str]:
        """A hypothesis with its glossary terms as given. For an empty one, the source stands in."""
        return restore_terms(self.decoded.nbest.hypothesis(rank) or self.piece.tokens, self.piece.words)


class Engine:
    def __init__(self, model: Model, watcher: Watcher) -> None:
        self.parser = None
        if model.manifest and (model.path / GRAMMAR).is_dir():
            self.parser = Parser.load(model.path / GRAMMAR, model.manifest.parse)
        self.decoder, self.weights = (
            Decoder(model.rules, model.lm, model.search, model.binarize, watcher, model.weights),
            model.weights,
        )
        check_weights(
            model.weights, self.decoder.features, model.path / WEIGHTS if model.manifest else model.path
        )

    def run(self, size: int, pieces: Sequence[Piece]) -> list[Found]:
        """A list of up to `size` translations for each piece."""
        unparsed = [piece.tokens for piece in pieces if not piece.forest]
        parses = iter(
            self.parser.parse(unparsed, forests=True) if self.parser else map(Forest.flat, unparsed)
        )
        forests = [piece.forest or next(parses) for piece in pieces]
        decoded = self.decoder.decode(self._match(pieces, forests), self.weights, size)
        return list(map(Found, pieces, forests, decoded))

    def derivation(self, found: Found, rank: int) -> list[Application]:
        if rank == 0:
            return found.decoded.derivation
        return self.decoder.explain(self._match([found.piece], [found.forest])[0], self.weights, rank)

    def _match(self, pieces: Sequence[Piece], forests: Sequence[Forest]) -> list[RuleGraph]:
        return self.decoder.match(forests, [piece.marks for piece in pieces])
