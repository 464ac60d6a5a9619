"""Tuning the decoder's weights on forests whose rules are matched once."""

from collections.abc import Sequence
from functools import partial

from f2s._native.decode import RuleGraph
from f2s.decode.decoder import Decoder
from f2s.decode.nbest import NBestList, Weights
from f2s.progress import progress
from f2s.syntax.forests import Forest
from f2s.text.lines import batched
from f2s.tune.loop import TuneResult, tune
from f2s.tune.metrics import References
from f2s.tune.settings import TuneSettings


def tune_decoder(
    decoder: Decoder,
    forests: Sequence[Forest],
    references: Sequence[References],
    initial: Weights,
    settings: TuneSettings,
) -> TuneResult:
    decode = partial(decode_lists, decoder, decoder.match(forests), size=settings.nbest)
    start = {name: initial.get(name, 0.0) for name in decoder.features}
    return tune(decode, references, start, settings, decoder.threads)


def decode_lists(
    decoder: Decoder, graphs: Sequence[RuleGraph], weights: Weights, size: int
) -> list[NBestList]:
    batches = batched(progress(graphs, "Decoding the dev set", unit="sentences"), 100 * decoder.threads)
    return [one.nbest for batch in batches for one in decoder.decode(batch, weights, size)]
