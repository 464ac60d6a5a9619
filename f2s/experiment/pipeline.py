"""The stages that turn trained parts into a tuned and tested system."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from f2s.decode.files import read_weights
from f2s.experiment.config import Config
from f2s.experiment.declaring import aside, out, stage
from f2s.experiment.holdings import holdings
from f2s.experiment.reading import DevText
from f2s.experiment.stages import EXPERIMENT, Stage
from f2s.experiment.testing import Test, translate_test
from f2s.experiment.training import Training
from f2s.experiment.tuning import DevFiles, tune_reranker, tune_weights
from f2s.folders import Folder
from f2s.translate import model
from f2s.translate.assembly import Parts
from f2s.tune.terms import code_files

logger = logging.getLogger(__name__)


class Pipeline:
    """It writes under `config.out`. That is the training's own folder, except in a comparison."""

    def __init__(self, config: Config, training: Training) -> None:
        self.config, self.training, self.workers = config, training, training.workers
        self.folder = Folder(config.out, EXPERIMENT)
        self.work, self.model = config.out / "work", config.out / "model"
        self.weights, self.rerank_weights = self.work / model.WEIGHTS, self.work / model.RERANK_WEIGHTS
        self.tests = [Test(name, held_out, config) for name, held_out in training.data.tests.items()]

    def stages(self) -> Iterator[Stage]:
        config, training, folder, workers = self.config, self.training, self.folder, self.workers
        data, files, forests = training.data, training.data.tokens, training.forests
        yield from training.stages()
        if config.unknown != training.config.unknown:  # A comparison reads dev in its own way.
            yield training.dev_stage(config, folder, forests := self.work / forests.name)

        text = None if data.dev_set.parses else DevText(data.dev_set.corpus, files.dev_kept)
        source = training.source_files(config)
        dev = DevFiles(
            text,
            forests,
            files.dev_references,
            source,
            training.rules,
            training.lm,
            training.memory,
            training.classes,
            training.context,
            config.rules.binarize,
            config.search,
            [DevText(one, files.dev_kept) for one in data.dev_texts],
        )
        code = code_files(config.tune.metric)
        yield tune_weights.at(folder, "tune", {self.weights: read_weights})(
            dev,
            files.train.target if config.tune.word_features else None,
            out(self.weights),
            config.tune,
            code,
            workers,
        )

        parts = Parts(
            training.rules,
            training.lm,
            self.weights,
            truecaser=source.truecaser,
            unknown=source.lexicon,
            source_orthography=source.orthographies[0],
            target_orthography=source.orthographies[1],
            memory=training.memory,
            classes=training.classes,
            context=training.context,
            aligner=training.saved_aligner,
        )
        if not config.no_rerank:
            tune, rerank = (
                config.tune.only("metric", "sentences"),
                config.rerank.only("nbest", "shortlist", "beam", "scorers"),
            )
            yield tune_reranker.at(folder, "rerank", {self.rerank_weights: _read_json})(
                dev,
                self.weights,
                training.networks,
                out(self.rerank_weights),
                tune,
                code,
                rerank,
                aside(config.rerank.device),
                workers,
            )
            parts = parts._replace(networks=training.networks, rerank_weights=self.rerank_weights)

        manifest = model.Manifest(
            rerank=not config.no_rerank,
            input=training.input,
            binarize=config.rules.binarize,
            holds=holdings(
                training.config,
                data.training,
                bool(training.memory),
                [path.name for path in (parts.context, parts.aligner, training.adapted) if path],
            ),
            **config.select("src", "trg", "tokenized", "parse", "search", "unknown"),
        )
        editable = {model.WEIGHTS: read_weights, model.MANIFEST: _read_json, model.RERANK_WEIGHTS: _read_json}
        grammar = training.grammar_files if training.input == "text" else []
        yield _write_model.at(folder, "model", {self.model / name: read for name, read in editable.items()})(
            parts, grammar, out(self.model), manifest
        )
        for test in self.tests:
            yield translate_test.at(folder, test.name, {test.output: test.check_whole})(
                test.held_out,
                data.training,
                self.model,
                out(test.output),
                out(test.details),
                aside(test.output),
                aside(config.rerank.device),
                workers,
            )


@stage("decode", "syntax", "translate")
def _write_model(parts: Parts, grammar: Sequence[Path], output: Path, manifest: model.Manifest) -> None:
    model.write_model(
        output, manifest, dict(parts._replace(grammar=grammar[0].parent if grammar else None).files())
    )
    if parts.memory:
        logger.info(
            "The model holds its training pairs, as a translation memory: --no-memory leaves them out"
        )
    if names := [one.name for one in manifest.holds or () if one.kind == "dictionary"]:
        logger.info("The model holds the entries of %s: --no-dictionaries leaves them out", ", ".join(names))


def _read_json(path: Path) -> object:
    return json.loads(path.read_bytes())
