"""Tuning the decoder's weights on forests whose rules are matched once."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice

from f2s._native.decode import RuleGraph
from f2s.decode.decoder import Decoder
from f2s.decode.nbest import NBestList, Weights
from f2s.progress import progress
from f2s.text.lines import batched
from f2s.translate.source import Piece
from f2s.tune.loop import TuneResult, tune
from f2s.tune.mert import normalise
from f2s.tune.metrics import References
from f2s.tune.settings import TuneSettings
from f2s.workers import Workers

logger = logging.getLogger(__name__)

ENOUGH_WORDS = 1500
"""Weights that are fitted to a shorter reference follow its luck."""

_SHARD = 50


class DevDecoder:
    """Decodes the same lines again and again. Each is its pieces, which have their forests."""

    def __init__(self, decoder: Decoder, lines: Sequence[Sequence[Piece]]) -> None:
        self._decoder, self._shards = decoder, list(batched(lines, _SHARD))
        self._graphs: dict[int, list[RuleGraph]] = {}

    def lists(self, workers: Workers, size: int, weights: Weights) -> list[NBestList]:
        shards = [(number, weights, size) for number in range(len(self._shards))]
        found = progress(workers.map(self._decode, shards), "Decoding the dev set", len(shards), "shards")
        return [nbest for lists in found for nbest in lists]

    def _decode(self, shard: tuple[int, Weights, int]) -> list[NBestList]:
        number, weights, size = shard
        lines = self._shards[number]
        if number not in self._graphs:
            pieces = [piece for line in lines for piece in line]
            forests = [piece.forest for piece in pieces if piece.forest]
            self._graphs[number] = self._decoder.match(forests, [piece.marks for piece in pieces])
        lists = (one.nbest for one in self._decoder.decode(self._graphs[number], weights, size))
        empty = NBestList.of([[]], self._decoder.features, [[0] * len(self._decoder.features)])
        join = partial(NBestList.followed_by, weights=weights, count=size)
        return [reduce(join, islice(lists, len(line))) if line else empty for line in lines]


def tune_decoder(
    decoder: Decoder,
    lines: Sequence[Sequence[Piece]],
    references: Sequence[References],
    initial: Weights,
    settings: TuneSettings,
    workers: Workers = Workers(),
) -> TuneResult:
    decode = partial(DevDecoder(decoder, lines).lists, workers, settings.nbest)
    start = {name: initial.get(name, 0.0) for name in decoder.features}
    result = tune(decode, references, start, settings, workers.threads)
    words = sum(max(map(len, own)) for own in references)
    if words >= ENOUGH_WORDS:
        return result
    share = words / ENOUGH_WORDS
    logger.warning(
        "The dev set is too small to tune on, with %d words where %d are needed: "
        "the weights stay near their start, and go only %.0f%% of the way",
        *(words, ENOUGH_WORDS, 100 * share),
    )
    near = {name: value + share * (result.weights[name] - value) for name, value in normalise(start).items()}
    return replace(result, weights=normalise(near))
