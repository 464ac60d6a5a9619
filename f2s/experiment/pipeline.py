"""The stages of an experiment, and the files that they pass on."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from f2s.align.aligner import align_corpus
from f2s.align.links import format_links
from f2s.decode.decoder import Decoder
from f2s.decode.files import INITIAL_WEIGHTS, read_weights, write_weights
from f2s.experiment import model
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, clean, count_overlap, select_dev, tokenize_side
from f2s.experiment.stages import Stage
from f2s.experiment.translator import MAX_PIECE, Translator
from f2s.experiment.tuning import decode_lists, tune_decoder
from f2s.lm.estimate import train_lm
from f2s.progress import progress
from f2s.rules.extract import extract_rules
from f2s.syntax.forests import Forest, ForestFormat, read_forests, write_forests
from f2s.syntax.parser import Parser, grammar_folder
from f2s.text.lines import batched, check_parallel, read_lines, split_tokens, write_lines
from f2s.tune.loop import TuneResult
from f2s.tune.score import score_corpus


class Pipeline:
    """Making one checks the corpora, the grammar and the device, and writes nothing."""

    def __init__(self, config: Config, threads: int) -> None:
        self.config, self.threads = config, threads
        self.train, self.dev = Corpus.find(config.train, config), Corpus.find(config.dev, config)
        self.test = Corpus.find(config.test, config) if config.test else None
        self.grammar = config.grammar or grammar_folder(config.src)
        self.parser = Parser.load(self.grammar, config.parse)
        if not config.no_rerank and config.rerank.device == "cuda":
            from f2s.rerank.device import choose_device

            choose_device("cuda")

        self.work = work = config.out / "work"
        self.all_train, self.all_dev, self.clean_train, self.clean_dev = (
            (work / f"{name}.{config.src}", work / f"{name}.{config.trg}")
            for name in ("train.all", "dev.all", "train", "dev")
        )
        self.truecaser, self.links = work / model.TRUECASER, work / "train.align"
        self.trees, self.forests = work / "train.trees", work / "dev.forests"
        self.lm, self.rules, self.weights = work / model.LM, work / model.RULES, work / model.WEIGHTS
        self.networks, self.rerank_weights = work / "networks", work / "rerank-weights.json"
        self.model = config.out / "model"
        self.translations = config.out / f"test.{config.trg}"

    def stages(self) -> Iterator[Stage]:
        settings, train, dev = self._settings, self.clean_train, self.clean_dev
        cased = self.config.src == "en" and not self.config.tokenized
        yield Stage(
            "tokenize",
            self._tokenize,
            settings("src", "trg", "tokenized", "encoding", "data"),
            [self.train.source, self.train.target, self.dev.source, self.dev.target],
            [*self.all_train, *train, *dev, *[self.truecaser] * cased],
        )
        for name, tokens, output in (("parse", train[0], self.trees), ("forests", dev[0], self.forests)):
            yield Stage(
                name,
                partial(self._parse, tokens, output),
                settings("parse"),
                [tokens, self.grammar],
                [output],
            )
        yield Stage("align", self._align, settings("align"), train, [self.links])
        yield Stage("lm", self._estimate_lm, settings("lm"), [self.all_train[1]], [self.lm])
        yield Stage(
            "extract",
            self._extract,
            settings("rules", "tokenized"),
            [self.trees, train[1], self.links],
            [self.rules],
        )
        decoding = [self.forests, dev[1], self.rules, self.lm]
        yield Stage("tune", self._tune, settings("tune", "search"), decoding, [self.weights])

        parts = {
            model.GRAMMAR: self.grammar,
            model.RULES: self.rules,
            model.LM: self.lm,
            model.WEIGHTS: self.weights,
        }
        if cased:
            parts[model.TRUECASER] = self.truecaser
        if not self.config.no_rerank:
            yield Stage("neural", self._train_networks, settings("rerank"), train, [self.networks])
            yield Stage(
                "rerank",
                self._tune_reranker,
                {"tune.metric": self.config.tune.metric, **settings("search")},
                [*decoding, self.weights, self.networks],
                [self.rerank_weights],
            )
            parts |= {model.NETWORKS: self.networks, model.RERANK_WEIGHTS: self.rerank_weights}
        manifest = model.Manifest(
            rerank=not self.config.no_rerank, **settings("src", "trg", "tokenized", "parse", "search")
        )
        yield Stage(
            "model",
            partial(model.write_model, self.model, manifest, parts),
            dict(manifest),
            list(parts.values()),
            [self.model / name for name in (model.MANIFEST, *parts)],
        )
        if self.test:
            inputs = [self.test.source, self.test.target, self.train.source, self.model]
            yield Stage(
                "test", partial(self._test, self.test), settings("encoding"), inputs, [self.translations]
            )

    def _settings(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self.config, name) for name in names}

    def _tokenize(self) -> dict[str, Any]:
        config = self.config
        texts = [(self.train.source, self.dev.source), (self.train.target, self.dev.target)]
        for side, lang in enumerate((config.src, config.trg)):
            files = dict(zip((self.all_train[side], self.all_dev[side]), texts[side], strict=True))
            tokenize_side(files, lang, config, self.truecaser)
        select_dev(self.all_dev, self.clean_dev, MAX_PIECE, self.dev.source)
        return {
            "pairs": clean(self.all_train, self.clean_train, config.data),
            "dev_in_train": count_overlap(self.train, self.dev, config.encoding),
        }

    def _parse(self, tokens: Path, output: Path) -> dict[str, int]:
        format: ForestFormat = "egret" if output == self.forests else "penn"
        counts = {"fallbacks": 0}

        def parses() -> Iterator[Forest]:
            sentences = map(split_tokens, progress(list(read_lines(tokens)), f"Parsing {tokens.name}"))
            for batch in batched(sentences, 500 * self.threads):
                for forest in self.parser.parse(batch, forests=format == "egret", threads=self.threads):
                    counts["fallbacks"] += forest.fallback
                    yield forest

        write_forests(output, parses(), format)
        return counts

    def _align(self) -> None:
        source, target = (list(read_lines(path)) for path in self.clean_train)
        write_lines(
            self.links, map(format_links, align_corpus(source, target, self.config.align, self.threads))
        )

    def _estimate_lm(self) -> None:
        train_lm(read_lines(self.all_train[1]), self.lm, self.config.lm)

    def _extract(self) -> dict[str, int]:
        config = self.config
        languages = None if config.tokenized else (config.src, config.trg)
        size = extract_rules(self.trees, self.clean_train[1], self.links, self.rules, config.rules, languages)
        return {"rules": size}

    def _dev(self) -> tuple[list[Forest], list[list[list[str]]]]:
        references = [[split_tokens(line)] for line in read_lines(self.clean_dev[1])]
        forests = list(read_forests(self.forests, "egret"))
        check_parallel((self.forests, len(forests)), (self.clean_dev[1], len(references)))
        return forests, references

    def _tune(self) -> TuneResult:
        decoder = Decoder(self.rules, self.lm, self.config.search.narrowed(), self.threads)
        result = tune_decoder(decoder, *self._dev(), INITIAL_WEIGHTS, self.config.tune)
        write_weights(self.weights, result.weights)
        return result

    def _train_networks(self) -> None:
        from f2s.rerank.train import train_models

        source, target = (list(read_lines(path)) for path in self.clean_train)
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
        lines = read_lines(test.source, config.encoding)
        translations = list(progress(translator.stream(lines), "Translating the test set", test.size))
        write_lines(self.translations, (translation.text for translation in translations))

        texts = {"test": [translation.text for translation in translations]}
        for key, system in (("test_without_rerank", "decoder"), ("test_with_rnnlm", "lm")):
            if system in translations[0].choices:
                texts[key] = [translation.choices[system] for translation in translations]
        references = [list(read_lines(test.target, config.encoding))]
        return {
            "scores": {
                key: asdict(score_corpus(lines, references, config.trg, config.tokenized))
                for key, lines in texts.items()
            },
            "unknown_words": sum(len(translation.unknown) for translation in translations),
            "fallbacks": sum(translation.fallbacks for translation in translations),
            "test_in_train": count_overlap(self.train, test, config.encoding),
        }
