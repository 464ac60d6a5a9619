"""The stages of an experiment, and the files that they pass on."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from f2s.align.aligner import align_corpus
from f2s.align.links import format_links
from f2s.align.supervised.aligner import align_supervised, load_model
from f2s.align.supervised.model import SHIPPED_MODEL
from f2s.decode.decoder import Decoder
from f2s.decode.files import INITIAL_WEIGHTS, read_weights, write_weights
from f2s.experiment import model
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, count_overlap
from f2s.experiment.data import Data
from f2s.experiment.stages import Stage
from f2s.experiment.translator import Translator
from f2s.experiment.tuning import decode_lists, tune_decoder
from f2s.lm.estimate import train_lm
from f2s.lm.interpolate import train_interpolated
from f2s.progress import progress
from f2s.rules.extract import extract_rules
from f2s.syntax.forests import Forest, ForestFormat, read_forests, write_forests
from f2s.syntax.parser import Parser, grammar_folder
from f2s.text.lines import batched, check_parallel, read_lines, split_tokens, write_lines
from f2s.tune.loop import TuneResult
from f2s.tune.score import score_corpus
from f2s.unknown.train import train_unknown


class Pipeline:
    """Making one checks the corpora, the grammar, the aligner and the device, and writes nothing."""

    def __init__(self, config: Config, threads: int) -> None:
        self.config, self.threads = config, threads
        self.work = work = config.out / "work"
        self.data = Data(config, work)
        self.grammar = config.grammar or grammar_folder(config.src)
        Parser.load(self.grammar)
        self.aligner = (config.aligner_model or SHIPPED_MODEL) if config.aligner == "supervised" else None
        if self.aligner:
            load_model(self.aligner, config.languages)
        if not config.no_rerank and config.rerank.device == "cuda":
            from f2s.rerank.device import choose_device

            choose_device("cuda")

        self.links, self.unknown = work / "train.align", work / model.UNKNOWN
        self.trees, self.forests = work / "train.trees", work / "dev.forests"
        self.target_trees = work / "train.target.trees"
        self.lm, self.rules, self.weights = work / model.LM, work / model.RULES, work / model.WEIGHTS
        self.networks, self.rerank_weights = work / "networks", work / "rerank-weights.json"
        self.model = config.out / "model"
        self.translations = config.out / f"test.{config.trg}"

    def stages(self) -> Iterator[Stage]:
        settings, data = self._settings, self.data
        train, dev = data.train, data.dev
        corpora = [(corpus.kind, corpus.use, corpus.limit, corpus.encoding) for corpus in data.training]
        yield Stage(
            "tokenize",
            data.prepare,
            {"corpora": corpora, **settings("src", "trg", "tokenized", "encoding", "data")},
            [file for corpus in (*data.training, data.dev_corpus) for file in corpus.files],
            [*train, *data.neural, *dev, *data.lm_texts, *filter(None, [data.truecaser])],
        )
        yield self._parsing("parse", self.grammar, train.source, self.trees, "penn")
        yield self._parsing("forests", self.grammar, dev.source, self.forests, "egret")
        if self.aligner:
            yield self._parsing(
                "parse-target", grammar_folder(self.config.trg), train.target, self.target_trees, "penn"
            )
            inputs = [*train, self.trees, self.target_trees, self.aligner]
            yield Stage(
                "align", self._align, settings("aligner", "align", "supervised"), inputs, [self.links]
            )
        else:
            yield Stage("align", self._align, settings("aligner", "align"), train, [self.links])
        lm_inputs = [*data.lm_texts, dev.target] if self._interpolates() else data.lm_texts
        yield Stage("lm", self._estimate_lm, settings("lm"), lm_inputs, [self.lm])
        yield Stage(
            "extract",
            self._extract,
            settings("rules", "tokenized"),
            [self.trees, train.target, self.links],
            [self.rules],
        )
        decoding = [self.forests, dev.target, self.rules, self.lm]
        yield Stage("tune", self._tune, settings("tune", "search"), decoding, [self.weights])

        parts = {
            model.GRAMMAR: self.grammar,
            model.RULES: self.rules,
            model.LM: self.lm,
            model.WEIGHTS: self.weights,
        }
        if data.truecaser and self.config.src == "en":
            parts[model.TRUECASER] = data.truecaser
        if not self.config.tokenized:
            dictionaries = data.used_for("lookup")
            yield Stage(
                "unknown",
                self._learn_unknown,
                {"dictionaries": [(corpus.limit, corpus.encoding) for corpus in dictionaries]},
                [*train, self.links, self.rules, *(corpus.path for corpus in dictionaries)],
                [self.unknown],
            )
            parts[model.UNKNOWN] = self.unknown
        if not self.config.no_rerank:
            yield Stage("neural", self._train_networks, settings("rerank"), data.neural, [self.networks])
            yield Stage(
                "rerank",
                self._tune_reranker,
                {"tune.metric": self.config.tune.metric, **settings("search")},
                [*decoding, self.weights, self.networks],
                [self.rerank_weights],
            )
            parts |= {model.NETWORKS: self.networks, model.RERANK_WEIGHTS: self.rerank_weights}
        manifest = model.Manifest(
            rerank=not self.config.no_rerank,
            **settings("src", "trg", "tokenized", "parse", "search", "unknown"),
        )
        yield Stage(
            "model",
            partial(model.write_model, self.model, manifest, parts),
            dict(manifest),
            list(parts.values()),
            [self.model / name for name in (model.MANIFEST, *parts)],
        )
        if test := data.test_corpus:
            inputs = [*test.files, *(corpus.files[0] for corpus in data.training), self.model]
            yield Stage("test", partial(self._test, test), settings("encoding"), inputs, [self.translations])

    def _settings(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self.config, name) for name in names}

    def _parsing(self, name: str, grammar: Path, tokens: Path, output: Path, format: ForestFormat) -> Stage:
        counts = {"fallbacks": 0}

        def parses() -> Iterator[Forest]:
            parser = Parser.load(grammar, self.config.parse)
            sentences = map(split_tokens, progress(list(read_lines(tokens)), f"Parsing {tokens.name}"))
            for batch in batched(sentences, 500 * self.threads):
                for forest in parser.parse(batch, forests=format == "egret", threads=self.threads):
                    counts["fallbacks"] += forest.fallback
                    yield forest

        def run() -> dict[str, int]:
            write_forests(output, parses(), format)
            return counts

        return Stage(name, run, self._settings("parse"), [tokens, grammar], [output])

    def _align(self) -> None:
        config = self.config
        source, target = (list(read_lines(path)) for path in self.data.train)
        if self.aligner:
            source_trees, target_trees = (
                read_forests(path, "penn") for path in (self.trees, self.target_trees)
            )
            links = align_supervised(
                source,
                target,
                source_trees,
                target_trees,
                config.languages,
                config.align,
                self.aligner,
                self.threads,
                config.supervised,
            )
        else:
            links = align_corpus(source, target, config.align, self.threads)
        write_lines(self.links, map(format_links, links))

    def _interpolates(self) -> bool:
        return self.config.data.interpolate and len(self.data.lm_texts) > 1

    def _estimate_lm(self) -> dict[str, list[float]] | None:
        texts = [read_lines(path) for path in self.data.lm_texts]
        if not self._interpolates():
            train_lm(chain.from_iterable(texts), self.lm, self.config.lm)
            return None
        dev = read_lines(self.data.dev.target)
        return {"weights": train_interpolated(texts, dev, self.lm, self.config.lm)}

    def _extract(self) -> dict[str, int]:
        config = self.config
        languages = None if config.tokenized else config.languages
        size = extract_rules(
            self.trees, self.data.train.target, self.links, self.rules, config.rules, languages
        )
        return {"rules": size}

    def _dev(self) -> tuple[list[Forest], list[list[list[str]]]]:
        references = [[split_tokens(line)] for line in read_lines(self.data.dev.target)]
        forests = list(read_forests(self.forests, "egret"))
        check_parallel((self.forests, len(forests)), (self.data.dev.target, len(references)))
        return forests, references

    def _tune(self) -> TuneResult:
        decoder = Decoder(self.rules, self.lm, self.config.search.narrowed(), self.threads)
        result = tune_decoder(decoder, *self._dev(), INITIAL_WEIGHTS, self.config.tune)
        write_weights(self.weights, result.weights)
        return result

    def _learn_unknown(self) -> None:
        entries = chain.from_iterable(corpus.pairs() for corpus in self.data.used_for("lookup"))
        train_unknown(*self.data.train, self.links, self.rules, entries, *self.config.languages, self.unknown)

    def _train_networks(self) -> None:
        from f2s.rerank.train import train_models

        source, target = (list(read_lines(path)) for path in self.data.neural)
        train_models(
            source, target, self.networks, self.work / "checkpoints", self.config.rerank, self.threads
        )

    def _tune_reranker(self) -> None:
        from f2s.rerank.reranker import Reranker

        reranker = Reranker.load(self.networks, self.config.rerank.device, self.threads)
        decoder = Decoder(self.rules, self.lm, self.config.search, self.threads)
        (forests, references), weights = self._dev(), read_weights(self.weights)
        lists = decode_lists(decoder, decoder.match(forests), weights, reranker.nbest)
        reranker.tune(
            [forest.words for forest in forests], lists, references, weights, self.config.tune.metric
        )
        reranker.save_weights(self.rerank_weights)

    def _test(self, test: Corpus) -> dict[str, Any]:
        config = self.config
        translator = Translator.load(self.model, threads=self.threads, device=config.rerank.device)
        translations = list(progress(translator.stream(test.lines(0)), "Translating the test set", test.size))
        write_lines(self.translations, (translation.text for translation in translations))

        texts = {"test": [translation.text for translation in translations]}
        for key, system in (("test_without_rerank", "decoder"), ("test_with_rnnlm", "lm")):
            if system in translations[0].choices:
                texts[key] = [translation.choices[system] for translation in translations]
        references = [list(test.lines(1))]
        return {
            "scores": {
                key: asdict(score_corpus(lines, references, config.trg, config.tokenized))
                for key, lines in texts.items()
            },
            "unknown_words": sum(len(translation.unknown) for translation in translations),
            "fallbacks": sum(translation.fallbacks for translation in translations),
            "test_in_train": count_overlap(self.data.training, test),
        }
