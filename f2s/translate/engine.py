"""Parsing and decoding: the part of translation that runs in shards."""

from collections.abc import Sequence
from dataclasses import dataclass

from f2s.decode.decoder import Application, Decoded, Decoder
from f2s.decode.files import check_weights
from f2s.decode.marks import Watcher
from f2s.memory.lookup import WEIGHT
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser
from f2s.translate.model import CLASSES, CONTEXT, GRAMMAR, WEIGHTS, Model
from f2s.translate.source import Piece, match_pieces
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
    def __init__(self, model: Model, watcher: Watcher, has_near_matches: bool = False) -> None:
        self.parser = None
        if model.manifest and (model.path / GRAMMAR).is_dir():
            self.parser = Parser.load(model.path / GRAMMAR, model.manifest.parse)
        self.weights, lm = dict(model.weights), model.weights.get("lm", 0)
        if has_near_matches:
            self.weights.setdefault("memory", WEIGHT * lm)
        else:
            self.weights.pop("memory", None)
        if model.overlay:
            self.weights = {
                "update": 0.5 * lm,
                "update_lm": sum(model.weights.get(name, 0) for name in ("lm", "classlm", "joint")),
            } | self.weights
        self.decoder = Decoder(
            model.rules,
            model.lm,
            model.search,
            model.binarize,
            watcher,
            self.weights,
            model.overlay,
            *(model.path / name if (model.path / name).is_dir() else None for name in (CLASSES, CONTEXT)),
        )
        check_weights(
            self.weights, self.decoder.features, model.path / WEIGHTS if model.manifest else model.path
        )

    def run(self, size: int, density: int, pieces: Sequence[Piece]) -> list[Found]:
        """A list of up to `size` translations for each piece, and a hypergraph of this density."""
        unparsed = [piece for piece in pieces if not piece.forest]
        tokens, brackets = [piece.tokens for piece in unparsed], [piece.brackets for piece in unparsed]
        parses = iter(
            self.parser.parse(tokens, forests=True, brackets=brackets)
            if self.parser
            else map(Forest.flat, tokens)
        )
        forests = [piece.forest or next(parses) for piece in pieces]
        decoded = self.decoder.decode(
            match_pieces(self.decoder, pieces, forests), self.weights, size, density=density
        )
        return list(map(Found, pieces, forests, decoded))

    def derivation(self, found: Found, rank: int) -> list[Application]:
        if rank == 0:
            return found.decoded.derivation
        return self.decoder.explain(
            match_pieces(self.decoder, [found.piece], [found.forest])[0],
            self.weights,
            found.decoded.paths[rank],
        )
