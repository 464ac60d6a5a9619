"""Tuning the decoder's weights on forests whose rules are matched once."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from f2s._native.decode import RuleGraph
from f2s.decode.decoder import Decoder
from f2s.decode.nbest import NBestList, Weights
from f2s.progress import progress
from f2s.syntax.forests import Forest
from f2s.text.lines import batched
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
    """Decodes the same forests again and again."""

    def __init__(self, decoder: Decoder, forests: Sequence[Forest]) -> None:
        self._decoder, self._shards = decoder, list(batched(forests, _SHARD))
        self._graphs: dict[int, list[RuleGraph]] = {}

    def lists(self, workers: Workers, size: int, weights: Weights) -> list[NBestList]:
        shards = [(number, weights, size) for number in range(len(self._shards))]
        found = progress(workers.map(self._decode, shards), "Decoding the dev set", len(shards), "shards")
        return [nbest for lists in found for nbest in lists]

    def _decode(self, shard: tuple[int, Weights, int]) -> list[NBestList]:
        number, weights, size = shard
        if number not in self._graphs:
            self._graphs[number] = self._decoder.match(self._shards[number])
        return [one.nbest for one in self._decoder.decode(self._graphs[number], weights, size)]


def tune_decoder(
    decoder: Decoder,
    forests: Sequence[Forest],
    references: Sequence[References],
    initial: Weights,
    settings: TuneSettings,
    workers: Workers = Workers(),
) -> TuneResult:
    decode = partial(DevDecoder(decoder, forests).lists, workers, settings.nbest)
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
