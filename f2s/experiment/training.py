"""The stages from corpora to rules, language model and networks, which every tuning of them shares."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, compress
from pathlib import Path

from f2s.align.aligner import Aligner
from f2s.align.links import format_links
from f2s.align.supervised.aligner import align_supervised, load_model
from f2s.align.supervised.model import SHIPPED_MODEL
from f2s.errors import UserError
from f2s.experiment import given
from f2s.experiment.cleaning import KEPT
from f2s.experiment.config import Config
from f2s.experiment.data import Data
from f2s.experiment.stages import EXPERIMENT, Place, Stage
from f2s.folders import Folder
from f2s.lm.estimate import adopt_lm, train_lm
from f2s.lm.interpolate import train_interpolated
from f2s.meaning.anchors import Anchors
from f2s.meaning.keeper import Keeper
from f2s.progress import progress
from f2s.rules.extract import extract_rules
from f2s.rules.table import convert_rules
from f2s.syntax.forests import ForestFormat, read_forests, write_forests
from f2s.syntax.parser import Parser, grammar_files, grammar_folder
from f2s.text.lines import read_lines, split_tokens, write_lines
from f2s.translate import model
from f2s.translate.source import Piece, RawSource, TokenizedSource
from f2s.unknown.train import train_unknown
from f2s.workers import Workers


class Training:
    """Making one checks the corpora, the grammar, the aligner and the device, and writes nothing."""

    def __init__(self, config: Config, workers: Workers) -> None:
        self.config, self.workers = config, workers
        self.work = work = config.out / "work"
        self.folder = Folder(config.out, EXPERIMENT)
        self.data = Data(config, work)
        for path in config.given.files:
            if not path.is_file():
                raise UserError(f"there is no file {path}, which is named under [given]")
        self.grammar = config.grammar or grammar_folder(config.src)
        self.input = self._input_format()
        self.aligner = (config.aligner_model or SHIPPED_MODEL) if config.aligner == "supervised" else None
        if self.aligner:
            load_model(self.aligner, config.languages)
        if not config.no_rerank and config.rerank.device == "cuda":
            from f2s.rerank.device import choose_device

            choose_device("cuda")

        self.trees, self.target_trees = work / "train.trees", work / "train.target.trees"
        self.forests, self.links = work / "dev.forests", work / "train.align"
        self.further_links = work / "further-links"
        """A folder of the unsupervised aligner's other alignments."""
        self.lm, self.rules = work / model.LM, work / model.RULES
        self.unknown, self.networks = work / model.UNKNOWN, work / model.NETWORKS

    @property
    def dev_files(self) -> list[Path]:
        """What `dev_pieces` depends on."""
        data, is_raw = self.data, not self.config.tokenized
        return [
            data.dev_set.corpus.files[0],
            data.dev_kept,
            *filter(None, [data.truecaser]),
            *[self.unknown] * is_raw,
        ]

    def source(self, unknown: bool = True) -> TokenizedSource:
        """It reads text as the finished model will."""
        config = self.config
        if config.tokenized:
            return TokenizedSource(Keeper(*config.languages, False, config.unknown.negation))
        return RawSource.load(
            *config.languages, config.unknown, self.data.truecaser, self.unknown if unknown else None
        )

    def dev_pieces(self, source: TokenizedSource) -> list[list[Piece]]:
        kept = (verdict == KEPT for verdict in read_lines(self.data.dev_kept))
        return list(map(source.pieces, compress(self.data.dev_set.corpus.lines(0), kept)))

    def _input_format(self) -> model.InputFormat:
        """Rules from another parser's trees would match none of ours."""
        config, known = self.config, Parser.load(self.grammar).labels
        if path := config.given.rules:
            labels = given.labels_of_rules(path)
        elif path := config.given.trees:
            labels = given.labels_of_trees(path)
        if not path or given.fits_grammar(labels, known):
            return "text"
        for held_out in (self.data.dev_set, *self.data.tests.values()):
            if not held_out.parses:
                raise UserError(
                    f"{path} has labels that the grammar lacks: give that parser's trees or forests for "
                    f"{held_out.corpus.path} too, or name its grammar"
                )
        return self.data.dev_set.format

    def stages(self) -> Iterator[Stage]:
        config, data = self.config, self.data
        stage, settings, train = partial(Stage, self.folder), config.select, data.train
        corpora = [(corpus.kind, corpus.use, corpus.limit, corpus.encoding) for corpus in data.training]
        yield stage(
            "tokenize",
            partial(data.prepare, self.workers),
            {
                "corpora": corpora,
                **settings(
                    "src", "trg", "tokenized", "encoding", "data", "unknown.respelling", "unknown.numbers"
                ),
            },
            [*(file for corpus in data.training for file in corpus.files), *data.dev_set.texts],
            data.outputs,
        )
        alignments = [self.links, self.further_links]
        if links := config.given.links:  # Before parsing, since it may not fit.
            yield stage(
                "align",
                lambda place: given.adopt_links(links, train.read(), data.kept, place(self.links)),
                {"given.links": True},
                [*train, data.kept, links],
                alignments,
            )
        if config.given.trees:
            yield self._adopting(
                "parse", config.given.trees, "penn", train.source, data.kept, self.trees, "penn"
            )
        else:
            yield self._parsing("parse", self.grammar, train.source, self.trees)

        quantities = "unknown.numbers", "tokenized"
        if self.aligner and not links:
            yield self._parsing("parse-target", grammar_folder(config.trg), train.target, self.target_trees)
            inputs = [*train, self.trees, self.target_trees, self.aligner]
            run = partial(self._align_supervised, self.aligner)
            yield stage("align", run, settings("align", "supervised", *quantities), inputs, alignments)
        elif not links:
            yield stage("align", self._align, settings("align", *quantities), train, alignments)

        if lm := config.given.lm:
            yield stage("lm", lambda place: adopt_lm(lm, place(self.lm)), {"given.lm": True}, [lm], [self.lm])
        else:
            inputs = [*data.lm_texts, data.dev.target] if self._interpolates() else data.lm_texts
            yield stage("lm", self._estimate_lm, settings("lm"), inputs, [self.lm])

        if rules := config.given.rules:
            yield stage(
                "extract",
                lambda place: {"rules": convert_rules(rules, place(self.rules))},
                {"given.rules": True},
                [rules],
                [self.rules],
            )
        else:
            inputs = [self.trees, train.target, *alignments]
            yield stage(
                "extract",
                self._extract,
                settings("rules", "tokenized"),
                inputs,
                [self.rules],
            )

        if not config.tokenized:
            dictionaries = data.used_for("lookup")
            yield stage(
                "unknown",
                self._learn_unknown,
                {"dictionaries": [(corpus.limit, corpus.encoding) for corpus in dictionaries]},
                [*train, self.links, self.rules, *(corpus.path for corpus in dictionaries)],
                [self.unknown],
            )
        if parses := data.dev_set.parses:
            yield self._adopting(
                "forests", parses, data.dev_set.format, data.dev.source, data.dev_kept, self.forests, "egret"
            )
        else:
            own = {"parse": config.parse.model_dump(exclude={"threshold"}), **settings("unknown")}
            inputs = [*self.dev_files, *grammar_files(self.grammar)]
            yield stage("forests", self._parse_dev, own, inputs, [self.forests])
        if not config.no_rerank:
            learning = config.rerank.model_dump(exclude={"nbest", "shortlist"})
            learning["named"] = config.rerank.preset == "best" and "models" in config.rerank.model_fields_set
            yield stage("neural", self._train_networks, {"rerank": learning}, data.neural, [self.networks])

    def _parsing(self, name: str, grammar: Path, tokens: Path, output: Path) -> Stage:
        def run(place: Place) -> dict[str, int]:
            parser, total = Parser.load(grammar, self.config.parse), sum(1 for _ in read_lines(tokens))
            sentences = map(split_tokens, progress(read_lines(tokens), f"Parsing {tokens.name}", total))
            return {
                "fallbacks": write_forests(
                    place(output), parser.stream(sentences, workers=self.workers), "penn"
                )
            }

        settings = {"parse": self.config.parse.model_dump(exclude={"forest_threshold", "forest_size"})}
        return Stage(self.folder, name, run, settings, [tokens, *grammar_files(grammar)], [output])

    def _parse_dev(self, place: Place) -> dict[str, int]:
        """A forest for each piece."""
        sentences = [piece.tokens for line in self.dev_pieces(self.source()) for piece in line]
        parses = Parser.load(self.grammar, self.config.parse).stream(
            sentences, forests=True, workers=self.workers
        )
        return {
            "fallbacks": write_forests(
                place(self.forests), progress(parses, "Parsing dev", len(sentences)), "egret"
            )
        }

    def _adopting(
        self,
        name: str,
        path: Path,
        format: ForestFormat,
        tokens: Path,
        kept: Path,
        output: Path,
        written: ForestFormat,
    ) -> Stage:
        def run(place: Place) -> dict[str, int]:
            source = self.source(unknown=False)
            return given.adopt_parses(path, format, tokens, kept, place(output), written, source)

        return Stage(self.folder, name, run, {"the given format": format}, [tokens, kept, path], [output])

    def _align(self, place: Place) -> None:
        settings = self.config.align
        source, target = (list(read_lines(path)) for path in self.data.train)
        anchors = self._anchors(source, target)
        aligner = Aligner(anchors.source, anchors.target, settings, self.workers)
        write_lines(place(self.links), map(format_links, anchors.enforced(aligner.links(self.workers))))
        is_small = sum(line.count(" ") + 1 for line in source) <= settings.small_corpus
        if is_small and settings.symmetrisation == "posterior":
            for threshold in settings.further_thresholds:
                links = anchors.enforced(aligner.links(self.workers, threshold))
                write_lines(place(self.further_links) / f"{threshold}.align", map(format_links, links))

    def _align_supervised(self, aligner: Path, place: Place) -> None:
        config = self.config
        source, target = (list(read_lines(path)) for path in self.data.train)
        links = align_supervised(
            source,
            target,
            read_forests(self.trees, "penn"),
            read_forests(self.target_trees, "penn"),
            config.languages,
            config.align,
            aligner,
            self.workers,
            config.supervised,
        )
        write_lines(place(self.links), map(format_links, self._anchors(source, target).enforced(links)))

    def _anchors(self, source: list[str], target: list[str]) -> Anchors:
        config = self.config
        languages = config.languages if config.unknown.numbers and not config.tokenized else None
        return Anchors(source, target, languages, self.workers)

    def _interpolates(self) -> bool:
        return self.config.data.interpolate and len(self.data.lm_texts) > 1

    def _estimate_lm(self, place: Place) -> dict[str, list[float]] | None:
        texts = [read_lines(path) for path in self.data.lm_texts]
        how = self.config.lm, self.workers.memory
        if not self._interpolates():
            train_lm(chain.from_iterable(texts), place(self.lm), *how)
            return None
        return {"weights": train_interpolated(texts, read_lines(self.data.dev.target), place(self.lm), *how)}

    def _extract(self, place: Place) -> dict[str, int]:
        config = self.config
        languages = None if config.tokenized else config.languages
        alignments = [self.links, *self.folder.listing(self.further_links)]
        files = self.trees, self.data.train.target, alignments, place(self.rules)
        return {"rules": extract_rules(*files, config.rules, languages, workers=self.workers)}

    def _learn_unknown(self, place: Place) -> None:
        entries = chain.from_iterable(corpus.pairs() for corpus in self.data.used_for("lookup"))
        train_unknown(
            *self.data.train,
            self.links,
            self.rules,
            entries,
            *self.config.languages,
            place(self.unknown),
            workers=self.workers,
        )

    def _train_networks(self, place: Place) -> None:
        from f2s.rerank.train import train_models

        source, target = (list(read_lines(path)) for path in self.data.neural)
        train_models(
            source,
            target,
            place(self.networks),
            self.work / "checkpoints",
            self.config.rerank,
            self.workers.threads,
        )
