"""The stages that turn trained parts into a tuned and tested system."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from f2s.decode.decoder import Decoder
from f2s.decode.files import INITIAL_WEIGHTS, read_weights, write_weights
from f2s.decode.settings import SearchSettings
from f2s.experiment.config import Config
from f2s.experiment.holdings import holdings
from f2s.experiment.stages import EXPERIMENT, Place, Stage
from f2s.experiment.testing import Test
from f2s.experiment.training import Training
from f2s.experiment.tuning import DevDecoder, tune_decoder
from f2s.folders import Folder
from f2s.syntax.forests import read_forests
from f2s.syntax.parser import grammar_files
from f2s.text.lines import check_parallel, read_lines, split_tokens
from f2s.translate import model
from f2s.translate.source import Piece, TokenizedSource
from f2s.tune.loop import TuneResult
from f2s.tune.metrics import References

logger = logging.getLogger(__name__)


class Pipeline:
    """It writes under `config.out`. That is the training's own folder, except in a comparison."""

    def __init__(self, config: Config, training: Training) -> None:
        self.config, self.training, self.workers = config, training, training.workers
        self.folder = Folder(config.out, EXPERIMENT)
        self.work, self.model = config.out / "work", config.out / "model"
        self.weights, self.rerank_weights = self.work / model.WEIGHTS, self.work / model.RERANK_WEIGHTS
        self.tests = [
            Test(name, held_out, config, self.model) for name, held_out in training.data.tests.items()
        ]

    def stages(self) -> Iterator[Stage]:
        config, training, data = self.config, self.training, self.training.data
        stage, settings = partial(Stage, self.folder), config.select
        yield from training.stages()

        decoding = [training.forests, *training.dev_files, *data.dev_references, training.rules, training.lm]
        tuning = settings("tune", "search", "rules.binarize", "unknown")
        yield stage("tune", self._tune, tuning, decoding, [self.weights], {self.weights: read_weights})
        parts = {model.RULES: training.rules, model.LM: training.lm, model.WEIGHTS: self.weights}
        if training.input == "text":
            parts |= {f"{model.GRAMMAR}/{path.name}": path for path in grammar_files(training.grammar)}
        if data.truecaser and config.src == "en":
            parts[model.TRUECASER] = data.truecaser
        if not config.tokenized:
            parts[model.UNKNOWN] = training.unknown
        if not config.no_rerank:
            yield stage(
                "rerank",
                self._tune_reranker,
                settings(
                    "tune.metric",
                    "tune.sentences",
                    "search",
                    "rules.binarize",
                    "unknown",
                    "rerank.nbest",
                    "rerank.shortlist",
                ),
                [*decoding, self.weights, training.networks],
                [self.rerank_weights],
                {self.rerank_weights: _read_json},
            )
            parts |= {model.NETWORKS: training.networks, model.RERANK_WEIGHTS: self.rerank_weights}

        manifest = model.Manifest(
            rerank=not config.no_rerank,
            input=training.input,
            binarize=config.rules.binarize,
            holds=holdings(training.config, data.training),
            **settings("src", "trg", "tokenized", "parse", "search", "unknown"),
        )
        editable = {model.WEIGHTS: read_weights, model.MANIFEST: _read_json, model.RERANK_WEIGHTS: _read_json}
        yield stage(
            "model",
            partial(self._write_model, manifest, parts),
            dict(manifest),
            list(parts.values()),
            [self.model],
            {self.model / name: read for name, read in editable.items()},
        )
        for test in self.tests:
            inputs = [*test.held_out.files, *(corpus.files[0] for corpus in data.training), self.model]
            run, outputs = partial(test.run, data.training, self.workers), [test.output, test.details]
            yield stage(
                test.name, run, settings("encoding"), inputs, outputs, {test.output: test.check_whole}
            )

    def _write_model(self, manifest: model.Manifest, parts: Mapping[str, Path], place: Place) -> None:
        """Of a folder, it takes only what a stage wrote there."""
        files = {name: path for name, path in parts.items() if not path.is_dir()}
        for name in parts.keys() - files:
            written = self.training.folder.listing(parts[name])
            files |= {f"{name}/{path.name}": path for path in written if not path.name.startswith(".")}
        model.write_model(place(self.model), manifest, files)
        if names := [one.name for one in manifest.holds or () if one.kind == "dictionary"]:
            logger.info(
                "The model holds the entries of %s: --no-dictionaries leaves them out", ", ".join(names)
            )

    def _decoder(self, search: SearchSettings, source: TokenizedSource) -> Decoder:
        training = self.training
        return Decoder(training.rules, training.lm, search, self.config.rules.binarize, source.keeper.watched)

    def _dev(self, source: TokenizedSource) -> tuple[list[list[Piece]], Sequence[References]]:
        training, size = self.training, self.config.tune.sentences
        texts = [list(map(split_tokens, read_lines(path))) for path in training.data.dev_references]
        forests = list(read_forests(training.forests, "egret"))
        if training.data.dev_set.parses:
            lines = list(map(source.pieces, forests))
        else:
            lines, rest = training.dev_pieces(source), iter(forests)
            check_parallel((training.forests, len(forests)), ("dev", sum(map(len, lines))))
            lines = [[replace(piece, forest=next(rest)) for piece in line] for line in lines]
        return lines[:size], [*zip(*texts, strict=True)][:size]

    def _tune(self, place: Place) -> TuneResult:
        decoder = self._decoder(self.config.search.narrowed(), source := self.training.source())
        result = tune_decoder(decoder, *self._dev(source), INITIAL_WEIGHTS, self.config.tune, self.workers)
        write_weights(place(self.weights), result.weights)
        return result

    def _tune_reranker(self, place: Place) -> None:
        from f2s.rerank.reranker import Reranker

        config, training = self.config, self.training
        reranker = Reranker.load(training.networks, config.rerank.device, self.workers.threads)
        reranker.nbest, reranker.shortlist = config.rerank.nbest, config.rerank.shortlist
        source = training.source()
        (lines, references), weights = self._dev(source), read_weights(self.weights)
        decoder = DevDecoder(self._decoder(config.search, source), lines)
        lists = decoder.lists(self.workers, reranker.nbest, weights)
        sources = [[token for piece in line for token in piece.tokens] for line in lines]
        reranker.tune(sources, lists, references, weights, config.tune.metric)
        reranker.save_weights(place(self.rerank_weights))


def _read_json(path: Path) -> object:
    return json.loads(path.read_bytes())
