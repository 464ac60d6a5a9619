"""From the user's corpora to the token files that the other stages read."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.corpus import Corpus, CorpusSettings, Use, count_overlap
from f2s.experiment.model import TRUECASER
from f2s.experiment.translator import MAX_PIECE
from f2s.progress import progress
from f2s.text.lines import open_output, read_lines, split_tokens, write_lines
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser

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
        self.dev_corpus = corpus(CorpusSettings(pairs=config.dev))
        self.test_corpus = corpus(CorpusSettings(pairs=config.test)) if config.test else None
        for use in ("rules", "lm") if config.no_rerank else ("rules", "lm", "neural"):
            if not any(use == "lm" or corpus.kind != "text" for corpus in self.used_for(use)):
                raise UserError(f"no corpus has the use {use}: name one with --train, or under [[corpora]]")

        self._tokens = {corpus: sides(f"corpus{number}") for number, corpus in enumerate(self.training, 1)}
        self._tokens[self.dev_corpus] = sides("dev.all")
        self.train, self.neural, self.dev = sides("train"), sides("neural"), sides("dev")
        self.lm_texts = [self._tokens[corpus].target for corpus in self.used_for("lm")]
        self.truecaser = work / TRUECASER if "en" in self._languages and not config.tokenized else None

    def used_for(self, use: Use) -> list[Corpus]:
        return [corpus for corpus in self.training if use in corpus.use]

    def prepare(self) -> dict[str, Any]:
        """Write the token files, and count each corpus's pairs by whether they were kept, or why not."""
        self._tokenize()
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

        if not any(kept("rules")):
            counts = Counter(chain.from_iterable(verdicts[corpus] for corpus in self.used_for("rules")))
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items())
            raise UserError(f"no training pair is usable ({reasons}): see data.max_tokens and data.max_ratio")
        self.train.write(kept("rules"))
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
            "dev_in_train": count_overlap(self.training, self.dev_corpus),
        }

    def _tokenize(self) -> None:
        for corpus, files in self._tokens.items():
            for side, lang in enumerate(self._languages):
                split = split_tokens if self._config.tokenized else Tokenizer(lang).tokenize
                lines = progress(corpus.lines(side), f"Tokenising {corpus.path.name} ({lang})", corpus.size)
                write_lines(files[side], (" ".join(split(line)) for line in lines))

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
        pairs = [
            pair for pair in self._tokens[self.dev_corpus].read() if len(split_tokens(pair[0])) <= MAX_PIECE
        ]
        if not any(map(all, pairs)):
            raise UserError(
                f"{self.dev_corpus.path} has no pair with 1 to {MAX_PIECE} source tokens to tune on"
            )
        self.dev.write(pairs)
