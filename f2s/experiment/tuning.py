"""Tuning the decoder's weights on forests whose rules are matched once."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from f2s._native.decode import RuleGraph
from f2s.decode.decoder import Decoded, Decoder
from f2s.decode.files import read_weights, write_weights
from f2s.decode.nbest import NBestList, Weights
from f2s.decode.settings import SearchSettings
from f2s.decode.weights import GUESS_WEIGHTS, NAME_WEIGHTS, SIZES, standard_weights, word_weights
from f2s.errors import UserError
from f2s.experiment.declaring import stage
from f2s.experiment.reading import DevText, parsed_dev
from f2s.languages import language
from f2s.memory.lookup import WEIGHT, is_close
from f2s.neural.settings import DeviceName
from f2s.progress import progress
from f2s.rerank.settings import RerankSettings
from f2s.syntax.settings import Binarisation
from f2s.text.lines import batched, read_lines, split_tokens
from f2s.text.orthography import Orthography
from f2s.translate.source import READING, Piece, SourceFiles, match_pieces
from f2s.translate.target import TokenizedTarget, target_for
from f2s.tune import loop
from f2s.tune.finish import Finish
from f2s.tune.judge import Originals
from f2s.tune.loop import TuneResult
from f2s.tune.mert import normalise
from f2s.tune.metrics import Bleu, References
from f2s.tune.settings import TuneSettings
from f2s.tune.terms import terms_of
from f2s.workers import Workers

if TYPE_CHECKING:
    from f2s.rerank.memo import Memo
    from f2s.rerank.reranker import Reranker

logger = logging.getLogger(__name__)

Lines = Sequence[Sequence[Piece]]

ENOUGH_WORDS = 1500
"""Weights that are fitted to a shorter reference follow its luck."""

_SHARD = 50
_NEAR_MATCHES = 0.1
"""The share of dev that must have a close one, for the training pairs to steer the decoder."""


class DevDecoder:
    """Decodes the same lines again and again. Each is its pieces, which have their forests."""

    def __init__(self, decoder: Decoder, lines: Lines) -> None:
        self._decoder, self._shards = decoder, list(batched(lines, _SHARD))
        self._graphs: dict[int, list[RuleGraph]] = {}

    def lists(
        self, workers: Workers, size: int, weights: Weights, search: SearchSettings | None = None
    ) -> list[NBestList]:
        found = self._decoded(workers, weights, size, search, 0)
        return [nbest for lines, decoded in found for nbest in self._joined(lines, decoded, weights, size)]

    def searched(
        self, workers: Workers, weights: Weights, reranker: "Reranker", memo: "Memo"
    ) -> list[NBestList]:
        """What the networks find. It is in their order, so a line's pieces join without weights."""
        lists = []
        for lines, decoded in self._decoded(workers, weights, 1, None, reranker.density):
            found = reranker.search([piece.tokens for line in lines for piece in line], decoded, memo)
            lists += self._joined(lines, found, {}, reranker.beam)
        return lists

    def _decoded(
        self, workers: Workers, weights: Weights, size: int, search: SearchSettings | None, density: int
    ) -> Iterator[tuple[Lines, list[Decoded]]]:
        found = workers.map(
            self._decode, ((at, weights, size, search, density) for at in range(len(self._shards)))
        )
        return zip(
            self._shards, progress(found, "Decoding the dev set", len(self._shards), "shards"), strict=True
        )

    def _decode(self, shard: tuple[int, Weights, int, SearchSettings | None, int]) -> list[Decoded]:
        number, weights, size, search, density = shard
        if number not in self._graphs:
            pieces = [piece for line in self._shards[number] for piece in line]
            forests = [piece.forest for piece in pieces if piece.forest]
            self._graphs[number] = match_pieces(self._decoder, pieces, forests)
        return self._decoder.decode(self._graphs[number], weights, size, search, density)

    def _joined(
        self, lines: Lines, decoded: Sequence[Decoded], weights: Weights, size: int
    ) -> list[NBestList]:
        lists = (one.nbest for one in decoded)
        empty = NBestList.of([[]], self._decoder.features, [[0] * len(self._decoder.features)])
        join = partial(NBestList.followed_by, weights=weights, count=size)
        return [reduce(join, islice(lists, len(line))) if line else empty for line in lines]


def tune_decoder(
    decoder: Decoder,
    lines: Lines,
    references: Sequence[References],
    initial: Weights,
    settings: TuneSettings,
    workers: Workers = Workers(),
    finish: Finish | None = None,
    originals: Originals | None = None,
) -> TuneResult:
    decode = partial(DevDecoder(decoder, lines).lists, workers, settings.nbest)
    start = {name: initial.get(name, 0.0) for name in decoder.features}
    if strange := [name for name in settings.leave_out if name not in start]:
        raise UserError(f"there is no feature {strange[0]} to leave out: expected some of {', '.join(start)}")
    narrow = decoder.settings.narrowed()
    quickly = None if narrow == decoder.settings else partial(decode, search=narrow)
    result = loop.tune(decode, references, start, settings, workers.threads, finish, quickly, originals)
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


class DevFiles(NamedTuple):
    """All that decoding the dev set takes, but the weights."""

    text: DevText | None
    forests: Path
    references: Sequence[Path]
    source: SourceFiles
    table: Path
    lm: Path
    memory: Path | None
    classes: Path | None
    context: Path | None
    binarize: Binarisation
    search: SearchSettings
    texts: Sequence[DevText]
    """One for each reference."""

    def finish(self) -> Finish | None:
        """English, Japanese and Chinese are tuned on their tokens, unless those are pieces."""
        theirs = Orthography.load(self.source.orthographies[1])
        if not language(self.source.trg).is_learned and not theirs.subwords:
            return None
        return Finish(not self.source.tokenized, theirs.capitals, theirs.spaced)

    def decoder(self, weights: Weights) -> Decoder:
        watcher = self.source.keeper().watched
        return Decoder(
            self.table,
            self.lm,
            self.search,
            self.binarize,
            watcher,
            weights,
            classes=self.classes,
            context=self.context,
        )

    def load(
        self, size: int | None, weights: Weights
    ) -> tuple[Decoder, list[list[Piece]], Sequence[References]]:
        source = self.source.load()
        lines = parsed_dev(self.text, self.forests, source, self.memory if "memory" in weights else None)
        kept = _spread(len(lines), size)
        texts = [map(split_tokens, read_lines(path)) for path in self.references]
        references = [*zip(*texts, strict=True)]
        return self.decoder(weights), [lines[at] for at in kept], [references[at] for at in kept]

    def originals(self, lines: Lines, metric: str) -> Originals | None:
        """Of the lines that `load` gave, if the metric reads them."""
        if not any(term.place or term.name == "bertscore" for term in terms_of(metric)):
            return None
        rows = list(zip(self.texts[0].lines(0), *(one.lines(1) for one in self.texts), strict=True))
        rows = [rows[at] for at in _spread(len(rows), len(lines))]
        write = line_writer(target_for(self.source.load()), lines)
        return Originals([row[0] for row in rows], [row[1:] for row in rows], write, self.source.trg)


def line_writer(target: TokenizedTarget, lines: Lines) -> Callable[[int, list[str]], str]:
    words = [[word for piece in line for word in piece.words] for line in lines]
    return lambda at, tokens: target.text(target.finish(tokens, words[at], ())[0])


def _spread(total: int, size: int | None) -> list[int]:
    size = min(size or total, total)
    return [at * total // size for at in range(size)]


def _memory_helps(
    decoder: Decoder,
    lines: Lines,
    references: Sequence[References],
    weights: Weights,
    workers: Workers,
) -> bool:
    """Whether enough of dev has a close match in training, and gains by it."""
    close = [at for at, line in enumerate(lines) if any(is_close(piece.bonuses) for piece in line)]
    if len(close) < _NEAR_MATCHES * len(lines):
        return False
    own, bleu = DevDecoder(decoder, [lines[at] for at in close]), Bleu()
    outputs = (
        [nbest.hypothesis(0) for nbest in own.lists(workers, 1, {**weights, "memory": weight})]
        for weight in (0, WEIGHT)
    )
    without, steered = (
        bleu.score(bleu.corpus_statistics(one, [references[at] for at in close]).sum(axis=0))
        for one in outputs
    )
    return bool(steered > without + 0.3)


_DECODING = *READING, "align", "context", "decode", "lm", "rules", "syntax", "translate", "tune"


@stage(*_DECODING, "neural")
def tune_weights(
    dev: DevFiles,
    target: Path | None,
    output: Path,
    tune: TuneSettings,
    code: Sequence[Path],
    workers: Workers,
) -> TuneResult:
    """`target` is the training text, whose commonest words get features. `code` is the metric's."""
    finish, initial = dev.finish(), standard_weights(dev.binarize, bool(dev.classes), bool(dev.context))
    initial |= SIZES if finish else {}
    initial |= GUESS_WEIGHTS if dev.source.unknown.guesses else {}
    initial |= NAME_WEIGHTS if dev.source.has_offers else {}
    initial |= {"memory": WEIGHT} if dev.memory else {}
    if target:
        size = min(sum(1 for _ in read_lines(dev.references[0])), tune.sentences or sys.maxsize)
        initial |= word_weights(read_lines(target), min(tune.word_features, size // 5))
    decoder, lines, references = dev.load(tune.sentences, initial)
    if "memory" in initial and not _memory_helps(decoder, lines, references, initial, workers):
        del initial["memory"]
        decoder = dev.decoder(initial)
    result = tune_decoder(
        decoder, lines, references, initial, tune, workers, finish, dev.originals(lines, tune.metric)
    )
    write_weights(output, result.weights)
    return result


@stage(*_DECODING, "neural", "rerank")
def tune_reranker(
    dev: DevFiles,
    weights: Path,
    networks: Path,
    output: Path,
    tune: TuneSettings,
    code: Sequence[Path],
    rerank: RerankSettings,
    device: DeviceName,
    workers: Workers,
) -> dict[str, Any]:
    from f2s.rerank.models import Models
    from f2s.rerank.reranker import Reranker
    from f2s.rerank.scorers import named_scorer

    reranker = Reranker(Models(networks, device, workers.threads), list(map(named_scorer, rerank.scorers)))
    reranker.nbest, reranker.shortlist, reranker.beam = rerank.nbest, rerank.shortlist, rerank.beam
    decoder, lines, references = dev.load(tune.sentences, values := read_weights(weights))
    lists = (own := DevDecoder(decoder, lines)).lists(workers, reranker.nbest, values)
    sources = [[token for piece in line for token in piece.tokens] for line in lines]
    searched = partial(own.searched, workers, values, reranker)
    before, after = reranker.tune(
        sources,
        lists,
        references,
        values,
        tune.metric,
        dev.finish(),
        searched,
        dev.originals(lines, tune.metric),
    )
    reranker.save_weights(output)
    assert reranker.tuned
    return {"dev_before": before, "dev_after": after, "unused": reranker.tuned.unused}
