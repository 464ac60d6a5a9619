"""The stages from corpora to rules, language model and networks, which every tuning of them shares."""

from collections.abc import Iterator
from pathlib import Path

from f2s.align.supervised.aligner import load_model
from f2s.align.supervised.model import SHIPPED_MODEL
from f2s.context.settings import LEAST_PAIRS
from f2s.errors import UserError
from f2s.experiment import given, learning
from f2s.experiment.config import Config
from f2s.experiment.data import Data
from f2s.experiment.declaring import aside, listed, out
from f2s.experiment.reading import DevText, parse_dev, parse_tokens
from f2s.experiment.stages import EXPERIMENT, Stage
from f2s.experiment.tokens import Sides, tokenize
from f2s.folders import Folder
from f2s.syntax.parser import Parser, grammar_files, grammar_folder
from f2s.syntax.settings import shipped_grammar
from f2s.translate import model
from f2s.translate.source import SourceFiles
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
        self.grammar = None if config.rules.binarize == "spans" else config.grammar
        if not self.grammar and config.rules.binarize != "spans":
            self.grammar = (shipped_grammar if config.given.trees or config.given.rules else grammar_folder)(
                config.src
            )
        self.grammar_files = grammar_files(self.grammar) if self.grammar else []
        self.input = self._input_format()
        self.aligner = (config.aligner_model or SHIPPED_MODEL) if config.aligner == "supervised" else None
        if self.aligner:
            load_model(self.aligner, config.languages)
        if not config.no_rerank and config.rerank.device == "cuda":
            from f2s.neural.device import choose_device

            choose_device("cuda")

        self.trees, self.target_trees = work / "train.trees", work / "train.target.trees"
        self.forests, self.links = work / "dev.forests", work / "train.align"
        self.further_links = work / "further-links"
        """A folder of the unsupervised aligner's other alignments."""
        self.saved_aligner = (
            None if self.aligner or config.given.links or config.given.rules else work / model.ALIGNER
        )
        self.lm, self.rules = work / model.LM, work / model.RULES
        self.classes = work / model.CLASSES if config.lm.classes and self.data.used_for("lm") else None
        pairs = sum(corpus.size for corpus in self.data.used_for("rules")) * (not config.given.rules)
        is_wanted = pairs >= LEAST_PAIRS if config.context.passes is None else pairs * config.context.passes
        self.context = work / model.CONTEXT if is_wanted else None
        is_free = self.grammar and not (config.given.trees or self.aligner)
        self.adapted = work / model.GRAMMAR if is_free and 0 < config.adapt_grammar <= pairs else None
        self._first_grammar = self.grammar_files
        if self.adapted:
            self.grammar_files = listed(self.folder, self.adapted)
        has_pairs = any(corpus.kind == "pairs" for corpus in self.data.used_for("rules"))
        is_ours = has_pairs and self.input == "text" and not config.given.rules
        self.memory = work / model.MEMORY if is_ours and not config.no_memory else None
        self.unknown, self.networks = work / model.UNKNOWN, work / model.NETWORKS

    def source_files(self, config: Config, lexicon: bool = True) -> SourceFiles:
        """How `config`, which may be a comparison's, reads source text."""
        folder = self.unknown if lexicon and not config.tokenized else None
        unknown = config.unknown if lexicon else config.unknown.only("respelling", "numbers")
        return SourceFiles(
            *config.languages,
            config.tokenized,
            unknown,
            self.data.tokens.truecasers[0],
            folder,
            self.data.tokens.orthographies,
        )

    def _input_format(self) -> model.InputFormat:
        """Rules from another parser's trees would match none of ours."""
        config, known = self.config, Parser.load(self.grammar).labels if self.grammar else []
        if path := config.given.rules:
            labels = given.labels_of_rules(path)
        elif path := config.given.trees:
            labels = given.labels_of_trees(path)
        if not path or config.rules.binarize == "spans" or given.fits_grammar(labels, known):
            return "text"
        for held_out in (self.data.dev_set, *self.data.tests.values()):
            if not held_out.parses:
                raise UserError(
                    f"{path} has labels that the grammar lacks: give that parser's trees or forests for "
                    f"{held_out.corpus.path} too, or name its grammar"
                )
        return self.data.dev_set.format

    def stages(self) -> Iterator[Stage]:
        config, data, folder, workers = self.config, self.data, self.folder, self.workers
        files, own, source = data.tokens, config.given, self.source_files(config, lexicon=False)
        train, raw = files.train, None if config.tokenized else config.languages
        yield tokenize.at(folder, "tokenize")(
            data.training,
            data.dev_texts,
            out(files),
            config.tokenized,
            config.data,
            config.text,
            source.unknown,
            aside(files.left_out),
            workers,
        )

        links, parse = (
            (out(self.links), out(self.further_links)),
            config.parse.without("forest_threshold", "forest_size"),
        )
        quantities = raw if config.unknown.numbers else None
        unsupervised = learning.align_words.at(folder, "align")(
            train, *links, out(self.work / model.ALIGNER), config.align, quantities, workers
        )
        if own.links:  # Before parsing, since it may not fit.
            yield given.adopt_links.at(folder, "align")(own.links, train, files.kept, *links)
        if self.adapted:
            yield from () if own.links else [unsupervised]
            yield learning.learn_grammar.at(folder, "grammar")(
                train.source, self.links, self._first_grammar, out(self.adapted), config.src, workers
            )
        if own.trees:
            yield given.adopt_parses.at(folder, "parse")(
                own.trees, "penn", train.source, files.kept, out(self.trees), "penn", source
            )
        else:
            yield parse_tokens.at(folder, "parse")(
                train.source, self.grammar_files, out(self.trees), parse, workers
            )

        if self.aligner and not own.links:
            grammar, trees = grammar_files(grammar_folder(config.trg)), Sides(self.trees, self.target_trees)
            yield parse_tokens.at(folder, "parse-target")(
                train.target, grammar, out(trees.target), parse, workers
            )
            yield learning.align_trees.at(folder, "align")(
                train,
                trees,
                self.aligner,
                *links,
                config.languages,
                config.align,
                config.supervised,
                quantities,
                workers,
            )
        elif not own.links and not self.adapted:
            yield unsupervised

        if own.lm:
            yield given.adopt_lm.at(folder, "lm")(own.lm, out(self.lm))
        else:
            dev = files.dev_references[0] if config.data.interpolate and len(files.lm_texts) > 1 else None
            yield learning.estimate_lm.at(folder, "lm")(
                files.lm_texts, dev, out(self.lm), config.lm.without("classes"), workers
            )

        if self.classes:
            yield learning.estimate_class_lm.at(folder, "classes")(
                files.lm_texts, out(self.classes), config.lm.classes, workers
            )
        if own.rules:
            yield given.adopt_rules.at(folder, "extract")(own.rules, out(self.rules))
        else:
            further = listed(folder, self.further_links)
            yield learning.extract.at(folder, "extract")(
                self.trees, train.target, self.links, further, out(self.rules), config.rules, raw, workers
            )
        if self.context:
            yield learning.learn_context.at(folder, "context")(
                train, self.links, out(self.context), config.context, workers
            )
        if raw:
            yield learning.learn_unknown.at(folder, "unknown")(
                train, self.links, self.rules, data.used_for("lookup"), out(self.unknown), raw, workers
            )
        if self.memory:
            yield learning.remember.at(folder, "memory")(data.used_for("rules"), files.kept, out(self.memory))
        yield self.dev_stage(config, folder, self.forests)
        if not config.no_rerank:
            yield learning.train_networks.at(folder, "neural")(
                files.neural,
                [] if own.rules else [*train, self.links],
                out(self.networks),
                aside(self.work / "checkpoints"),
                config.languages,
                config.rerank.for_training(),
                workers,
            )

    def dev_stage(self, config: Config, folder: Folder, forests: Path) -> Stage:
        dev, files = self.data.dev_set, self.data.tokens
        if dev.parses:
            source = self.source_files(self.config, lexicon=False)
            return given.adopt_parses.at(folder, "forests")(
                dev.parses, dev.format, files.dev_source, files.dev_kept, out(forests), "egret", source
            )
        text, parse = DevText(dev.corpus, files.dev_kept), config.parse.without("threshold")
        return parse_dev.at(folder, "forests")(
            text, self.source_files(config), self.grammar_files, out(forests), parse, self.workers
        )
