"""From the user's corpora to the token files that the other stages read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, CorpusSettings, HeldOut, Use, count_overlap
from f2s.progress import progress
from f2s.text.lines import open_output, read_lines, split_tokens, write_lines
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser
from f2s.translate.model import TRUECASER
from f2s.translate.translator import MAX_PIECE
from f2s.workers import Workers

KEPT = "kept"


class Sides(NamedTuple):
    source: Path
    target: Path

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
        """For each pair that the user gave, 1 if `train` or `dev` has it, and otherwise 0."""
        self.lm_texts = [self._tokens[corpus].target for corpus in self.used_for("lm")]
        self.truecaser = work / TRUECASER if "en" in self._languages and not config.tokenized else None

    @property
    def files(self) -> list[Path]:
        """The user's."""
        sets: list[Corpus | HeldOut] = [*self.training, self.dev_set, *self.tests.values()]
        return [*(path for one in sets for path in one.files), *self._config.given.files]

    @property
    def outputs(self) -> list[Path]:
        pairs = *self.train, self.kept, *self.neural, self.dev.source, *self.dev_references, self.dev_kept
        return [*pairs, *self.lm_texts, *filter(None, [self.truecaser])]

    def used_for(self, use: Use) -> list[Corpus]:
        return [corpus for corpus in self.training if use in corpus.use]

    def prepare(self, workers: Workers) -> dict[str, Any]:
        """Write the token files, and count each corpus's pairs by whether they were kept, or why not."""
        self._tokenize(workers)
        if self.truecaser:
            self._truecase(self.truecaser)
        verdicts = {
            corpus: [self._verdict(*pair) for pair in self._tokens[corpus].read()] for corpus in self.training
        }

        def kept(use: Use) -> Iterator[tuple[str, str]]:
            for corpus in self.used_for(use):
                for pair, verdict in zip(self._tokens[corpus].read(), verdicts[corpus], strict=True):
                    if verdict == KEPT or (corpus.kind == "text" and pair[1]):
                        yield pair

        for_rules = [verdict for corpus in self.used_for("rules") for verdict in verdicts[corpus]]
        if for_rules and KEPT not in for_rules:
            counts = Counter(for_rules)
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
            raise UserError(f"no training pair is usable ({reasons}): see data.max_tokens and data.max_ratio")
        self.train.write(kept("rules"))
        write_lines(self.kept, (str(int(verdict == KEPT)) for verdict in for_rules))
        self.neural.write(kept("neural"))
        self._select_dev()
        return {
            "corpora": [
                {
                    "name": corpus.path.name,
                    "use": corpus.use,
                    "lines": {KEPT: corpus.size} if corpus.kind == "text" else Counter(verdicts[corpus]),
                }
                for corpus in self.training
            ],
            "dev_in_train": count_overlap(self.training, self.dev_set.corpus),
        }

    def _tokenize(self, workers: Workers) -> None:
        for corpus, files in self._tokens.items():
            for side, lang in enumerate(self._languages):
                lines = progress(corpus.lines(side), f"Tokenising {corpus.path.name} ({lang})", corpus.size)
                if self._config.tokenized:
                    write_lines(files[side], (" ".join(split_tokens(line)) for line in lines))
                else:
                    write_lines(files[side], Tokenizer(lang).stream(lines, workers))

    def _truecase(self, path: Path) -> None:
        side = self._languages.index("en")
        texts = (
            read_lines(self._tokens[corpus][side]) for corpus in self.training if corpus.kind != "dictionary"
        )
        truecaser = Truecaser.train(map(split_tokens, chain.from_iterable(texts)))
        truecaser.save(path)
        for files in self._tokens.values():
            lines = read_lines(files[side])
            write_lines(files[side], (" ".join(truecaser.truecase(split_tokens(line))) for line in lines))

    def _verdict(self, source: str, target: str) -> str:
        shorter, longer = sorted(len(split_tokens(line)) for line in (source, target))
        if shorter == 0:
            return "empty"
        if longer > self._config.data.max_tokens:
            return "too long"
        return "of unequal lengths" if longer > self._config.data.max_ratio * shorter else KEPT

    def _select_dev(self) -> None:
        """Tuning takes the pairs whose source is short enough to be translated in one piece."""
        sources, *targets = (
            self._tokens[self.dev_set.corpus].source,
            *(self._tokens[corpus].target for corpus in self._dev_texts),
        )
        kept = [len(split_tokens(line)) <= MAX_PIECE for line in read_lines(sources)]
        if not any(map(all, compress(self._tokens[self.dev_set.corpus].read(), kept))):
            raise UserError(
                f"{self.dev_set.corpus.path} has no pair with 1 to {MAX_PIECE} source tokens to tune on"
            )
        for whole, part in zip((sources, *targets), (self.dev.source, *self.dev_references), strict=True):
            write_lines(part, compress(read_lines(whole), kept))
        write_lines(self.dev_kept, (str(int(flag)) for flag in kept))
