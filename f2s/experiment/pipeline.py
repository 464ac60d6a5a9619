"""The stages that turn trained parts into a tuned and tested system."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from f2s.decode.decoder import Decoder
from f2s.decode.files import INITIAL_WEIGHTS, read_weights, write_weights
from f2s.experiment.config import Config
from f2s.experiment.stages import Stage
from f2s.experiment.testing import Test
from f2s.experiment.training import Training
from f2s.experiment.tuning import DevDecoder, tune_decoder
from f2s.syntax.forests import Forest, read_forests
from f2s.text.lines import check_parallel, read_lines, split_tokens
from f2s.translate import model
from f2s.tune.loop import TuneResult
from f2s.tune.metrics import References


class Pipeline:
    """It writes under `config.out`. That is the training's own folder, except in a comparison."""

    def __init__(self, config: Config, training: Training) -> None:
        self.config, self.training, self.workers = config, training, training.workers
        self.work, self.model = config.out / "work", config.out / "model"
        self.weights, self.rerank_weights = self.work / model.WEIGHTS, self.work / model.RERANK_WEIGHTS
        self.tests = [
            Test(name, held_out, config, self.model) for name, held_out in training.data.tests.items()
        ]

    def stages(self) -> Iterator[Stage]:
        config, training, data = self.config, self.training, self.training.data
        stage, settings = partial(Stage, self.work), config.select
        yield from training.stages()

        decoding = [training.forests, *data.dev_references, training.rules, training.lm]
        yield stage("tune", self._tune, settings("tune", "search"), decoding, [self.weights])
        parts = {model.RULES: training.rules, model.LM: training.lm, model.WEIGHTS: self.weights}
        if training.input == "text":
            parts[model.GRAMMAR] = training.grammar
        if data.truecaser and config.src == "en":
            parts[model.TRUECASER] = data.truecaser
        if not config.tokenized:
            parts[model.UNKNOWN] = training.unknown
        if not config.no_rerank:
            yield stage(
                "rerank",
                self._tune_reranker,
                settings("tune.metric", "tune.sentences", "search", "rerank.nbest", "rerank.shortlist"),
                [*decoding, self.weights, training.networks],
                [self.rerank_weights],
            )
            parts |= {model.NETWORKS: training.networks, model.RERANK_WEIGHTS: self.rerank_weights}

        manifest = model.Manifest(
            rerank=not config.no_rerank,
            input=training.input,
            **settings("src", "trg", "tokenized", "parse", "search", "unknown"),
        )
        yield stage(
            "model",
            partial(model.write_model, self.model, manifest, parts),
            dict(manifest),
            list(parts.values()),
            [self.model, *(self.model / name for name in (model.MANIFEST, *parts))],
        )
        for test in self.tests:
            inputs = [*test.held_out.files, *(corpus.files[0] for corpus in data.training), self.model]
            run = partial(test.run, data.training, self.workers)
            yield stage(test.name, run, settings("encoding"), inputs, [test.output, test.details])

    def _dev(self) -> tuple[list[Forest], Sequence[References]]:
        paths, size = self.training.data.dev_references, self.config.tune.sentences
        texts = [list(map(split_tokens, read_lines(path))) for path in paths]
        forests = list(read_forests(self.training.forests, "egret"))
        check_parallel((self.training.forests, len(forests)), *zip(paths, map(len, texts), strict=True))
        return forests[:size], [*zip(*texts, strict=True)][:size]

    def _tune(self) -> TuneResult:
        decoder = Decoder(self.training.rules, self.training.lm, self.config.search.narrowed())
        result = tune_decoder(decoder, *self._dev(), INITIAL_WEIGHTS, self.config.tune, self.workers)
        write_weights(self.weights, result.weights)
        return result

    def _tune_reranker(self) -> None:
        from f2s.rerank.reranker import Reranker

        config, training = self.config, self.training
        reranker = Reranker.load(training.networks, config.rerank.device, self.workers.threads)
        reranker.nbest, reranker.shortlist = config.rerank.nbest, config.rerank.shortlist
        (forests, references), weights = self._dev(), read_weights(self.weights)
        decoder = DevDecoder(Decoder(training.rules, training.lm, config.search), forests)
        lists = decoder.lists(self.workers, reranker.nbest, weights)
        reranker.tune([forest.words for forest in forests], lists, references, weights, config.tune.metric)
        reranker.save_weights(self.rerank_weights)

    @property
    def outputs(self) -> list[Path]:
        return [self.work, self.model, *(test.output for test in self.tests)]
