"""From the user's corpora to the token files that the other stages read."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

from f2s.errors import UserError
from f2s.experiment.cleaning import BY_LENGTH, KEPT, TOO_LONG, Lines, clean, summary, write_left_out
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, CorpusSettings, HeldOut, Use, count_overlap
from f2s.experiment.stages import Place
from f2s.progress import progress
from f2s.text.lines import open_output, read_lines, split_tokens, write_lines
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser
from f2s.translate.model import TRUECASER
from f2s.translate.source import MAX_PIECE, RawSource
from f2s.workers import Workers

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 100_000
"""A longer line is not even tokenised, since its tokens might pass the limit on a line."""


class Sides(NamedTuple):
    source: Path
    target: Path

    def at(self, place: Place) -> "Sides":
        return Sides(*map(place, self))

    def read(self) -> Iterator[tuple[str, str]]:
        return zip(*map(read_lines, self), strict=True)

    def write(self, pairs: Iterable[tuple[str, str]]) -> None:
        with open_output(self.source) as source_file, open_output(self.target) as target_file:
            for source, target in pairs:
                source_file.write(source + "\n")
                target_file.write(target + "\n")


class Data:
    """Making one checks the corpora, and writes nothing."""

    def __init__(self, config: Config, work: Path) -> None:
        self._config, self._languages = config, config.languages

        def corpus(settings: CorpusSettings) -> Corpus:
            return Corpus(settings, self._languages, config.encoding)

        def sides(name: str) -> Sides:
            return Sides(work / f"{name}.{config.src}", work / f"{name}.{config.trg}")

        self.training = list(map(corpus, config.training))
        self.dev_set = HeldOut(config.dev, self._languages, config.encoding)
        tests = {"test": config.test, **{f"test-{name}": own for name, own in config.tests.items()}}
        self.tests = {
            name: HeldOut(own, self._languages, config.encoding) for name, own in tests.items() if own
        }
        needs: dict[Use, bool] = {
            "rules": not (config.given.rules and config.tokenized),
            "lm": not config.given.lm,
            "neural": not config.no_rerank,
        }
        for use in filter(needs.get, needs):
            if not any(use == "lm" or corpus.kind != "text" for corpus in self.used_for(use)):
                raise UserError(f"no corpus has the use {use}: name one with --train, or under [[corpora]]")

        self._dev_texts = [self.dev_set.corpus, *self.dev_set.further]
        self._tokens = {corpus: sides(f"corpus{number}") for number, corpus in enumerate(self.training, 1)}
        self._tokens |= {
            corpus: sides(f"dev{number}.all") for number, corpus in enumerate(self._dev_texts, 1)
        }
        self.train, self.neural, self.dev = sides("train"), sides("neural"), sides("dev")
        further = (sides(f"dev{number}").target for number in range(2, len(self._dev_texts) + 1))
        self.dev_references = [self.dev.target, *further]
        self.kept, self.dev_kept = work / "train.kept", work / "dev.kept"
        """The verdict on each pair that the user gave. `train` and `dev` have those that are KEPT."""
        self._lm_texts = {
            corpus: sides(f"lm{self.training.index(corpus) + 1}").target for corpus in self.used_for("lm")
        }
        self.lm_texts, self.left_out = list(self._lm_texts.values()), config.out / "left-out.tsv"
        self.truecaser = work / TRUECASER if "en" in self._languages and not config.tokenized else None

    @property
    def files(self) -> list[Path]:
        """The user's."""
        sets: list[Corpus | HeldOut] = [*self.training, self.dev_set, *self.tests.values()]
        return [*(path for one in sets for path in one.files), *self._config.given.files]

    @property
    def outputs(self) -> list[Path]:
        pairs = *self.train, self.kept, *self.neural, self.dev.source, *self.dev_references, self.dev_kept
        whole = chain.from_iterable(self._tokens.values())
        return [*whole, *pairs, *self.lm_texts, self.left_out, *filter(None, [self.truecaser])]

    def used_for(self, use: Use) -> list[Corpus]:
        return [corpus for corpus in self.training if use in corpus.use]

    def prepare(self, workers: Workers, place: Place) -> dict[str, Any]:
        """Write the token files, and count each corpus's pairs by whether they were kept, or why not."""
        tokens = {corpus: files.at(place) for corpus, files in self._tokens.items()}
        enormous = {corpus: self._tokenize(corpus, files, workers) for corpus, files in tokens.items()}
        if self.truecaser:
            self._truecase(tokens, place(self.truecaser))
        if not self._config.tokenized:
            source = RawSource.load(
                *self._languages, self._config.unknown, self.truecaser and place(self.truecaser), None
            )
            for corpus, files in tokens.items():
                lines = progress(read_lines(files.source), f"Reading {corpus.path.name}", corpus.size)
                write_lines(files.source, source.stream(lines, workers))
        judged = {
            corpus: Lines.by_length(corpus.path, corpus.kind, tokens[corpus].read, self._config.data)
            for corpus in self.training
        }
        judged[self.dev_set.corpus] = dev = self._judge_dev(tokens[self.dev_set.corpus])
        for corpus, own in judged.items():
            for at in enormous[corpus]:
                own.verdicts[at] = TOO_LONG
        if self._config.data.clean:
            clean([judged[corpus] for corpus in self.training], dev, self._languages, workers)
        for corpus in self.training:
            logger.info("%s", summary(judged[corpus]))

        self._write_training(judged, place)
        write_left_out(place(self.left_out), ((lines, corpus.pairs()) for corpus, lines in judged.items()))
        if not all(all(lines.kept()) for lines in judged.values()):
            logger.info("The lines left out are in %s", self.left_out)
        write_lines(place(self.dev_kept), dev.verdicts)
        whole = tokens[self.dev_set.corpus].source, *(tokens[corpus].target for corpus in self._dev_texts)
        for path, part in zip(whole, (self.dev.source, *self.dev_references), strict=True):
            write_lines(place(part), compress(read_lines(path), dev.kept()))
        return {
            "corpora": [
                {"name": corpus.path.name, "use": corpus.use, "lines": Counter(judged[corpus].verdicts)}
                for corpus in self.training
            ],
            "dev_in_train": count_overlap(self.training, self.dev_set.corpus),
        }

    def _tokenize(self, corpus: Corpus, files: Sides, workers: Workers) -> set[int]:
        """Return the places of the enormous lines, which become empty."""
        enormous = set()

        def bounded(side: int) -> Iterator[str]:
            for at, line in enumerate(corpus.lines(side)):
                if len(line) > MAX_CHARACTERS:
                    enormous.add(at)
                yield line if len(line) <= MAX_CHARACTERS else ""

        for side, lang in enumerate(self._languages):
            lines = progress(bounded(side), f"Tokenising {corpus.path.name} ({lang})", corpus.size)
            if self._config.tokenized:
                write_lines(files[side], (" ".join(split_tokens(line)) for line in lines))
            else:
                write_lines(files[side], Tokenizer(lang).stream(lines, workers))
        return enormous

    def _truecase(self, tokens: dict[Corpus, Sides], path: Path) -> None:
        side = self._languages.index("en")
        texts = (read_lines(tokens[corpus][side]) for corpus in self.training if corpus.kind != "dictionary")
        truecaser = Truecaser.train(map(split_tokens, chain.from_iterable(texts)))
        truecaser.save(path)
        for files in tokens.values() if side else ():  # The source has steps of its own.
            lines = read_lines(files[side])
            write_lines(files[side], (" ".join(truecaser.truecase(split_tokens(line))) for line in lines))

    def _judge_dev(self, tokens: Sides) -> Lines:
        """Tuning takes the pairs whose source is short enough to be translated in one piece."""
        verdicts = [
            KEPT if len(split_tokens(line)) <= MAX_PIECE else TOO_LONG for line in read_lines(tokens.source)
        ]
        dev = Lines(self.dev_set.corpus.path, "pairs", tokens.read, verdicts)
        if not any(map(all, compress(dev.read(), dev.kept()))):
            raise UserError(f"{dev.name} has no pair with 1 to {MAX_PIECE} source tokens to tune on")
        return dev

    def _write_training(self, judged: dict[Corpus, Lines], place: Place) -> None:
        def kept(use: Use) -> Iterator[tuple[str, str]]:
            for corpus in self.used_for(use):
                yield from compress(judged[corpus].read(), judged[corpus].kept())

        for_rules = [verdict for corpus in self.used_for("rules") for verdict in judged[corpus].verdicts]
        if for_rules and KEPT not in for_rules:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in Counter(for_rules).items())
            raise UserError(f"no training pair is usable ({reasons}): see the settings under [data]")
        self.train.at(place).write(kept("rules"))
        write_lines(place(self.kept), for_rules)
        self.neural.at(place).write(kept("neural"))
        for corpus, path in self._lm_texts.items():
            rows = zip(judged[corpus].read(), judged[corpus].verdicts, strict=True)
            write_lines(
                place(path), (target for (_, target), verdict in rows if verdict in (KEPT, *BY_LENGTH))
            )
