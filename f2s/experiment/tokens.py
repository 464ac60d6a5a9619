"""The stage from the user's corpora to the token files that the other stages read."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

from f2s.errors import UserError
from f2s.experiment import spelling
from f2s.experiment.cleaning import BY_LENGTH, KEPT, TOO_LONG, Lines, clean, summary, write_left_out
from f2s.experiment.corpus import Corpus, DataSettings, Use, count_overlap
from f2s.experiment.declaring import stage
from f2s.languages import language
from f2s.markup.inline import without_tags
from f2s.progress import progress
from f2s.text.lines import open_output, read_lines, split_tokens, write_lines
from f2s.text.orthography import Orthography
from f2s.text.settings import TextSettings
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import Truecaser
from f2s.translate.source import MAX_PIECE, READING, RawSource
from f2s.unknown.settings import UnknownSettings
from f2s.workers import Workers

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 100_000
"""A longer line is not even tokenised, since its tokens might pass the limit on a line."""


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


class TokenFiles(NamedTuple):
    corpora: list[Sides]
    """Each training corpus whole, and then each text of dev."""
    train: Sides
    kept: Path
    """The verdict on each pair that the user gave for rules. `train` has those that are KEPT."""
    neural: Sides
    lm_texts: list[Path]
    dev_source: Path
    dev_references: list[Path]
    dev_kept: Path
    truecasers: list[Path | None]
    """For the source and for the target."""
    orthographies: list[Path | None]
    left_out: Path


@stage("align", *READING)
def tokenize(
    corpora: Sequence[Corpus],
    dev: Sequence[Corpus],
    files: TokenFiles,
    tokenized: bool,
    data: DataSettings,
    text: TextSettings,
    unknown: UnknownSettings,
    left_out: Path,
    workers: Workers,
) -> dict[str, Any]:
    """`dev` is the set and then its further references. Count each corpus's pairs by their verdicts."""
    languages, tokens = dev[0].languages, dict(zip([*corpora, *dev], files.corpora, strict=True))
    learns = [language(code).is_learned and not tokenized for code in languages]
    orthographies = [
        spelling.learn_letters(corpora, dev[0], side) if learns[side] else Orthography() for side in (0, 1)
    ]
    enormous = {
        corpus: _tokenize(corpus, own, tokenized, orthographies, workers) for corpus, own in tokens.items()
    }
    truecasers = {}
    for side, path in enumerate(files.truecasers):
        if path:
            texts = (read_lines(tokens[corpus][side]) for corpus in corpora if corpus.kind != "dictionary")
            truecasers[side] = Truecaser.train(map(split_tokens, chain.from_iterable(texts)), learns[side])
            truecasers[side].save(path)
    for own in tokens.values() if 1 in truecasers else ():
        cased = map(truecasers[1].truecase, map(split_tokens, read_lines(own.target)))
        write_lines(own.target, map(" ".join, cased))
    learned = {}
    for side, (path, pieces) in enumerate(
        zip(files.orthographies, (text.source_subwords, text.target_subwords), strict=True)
    ):
        if path:
            training, follows = [tokens[corpus][side] for corpus in corpora], learns[side] and text.follow_dev
            changes = [spelling.follow(one, tokens[dev[0]][side]) if follows else [] for one in training]
            counts = spelling.count_words(training, None if side else truecasers.get(0)) if pieces else {}
            orthographies[side] = spelling.with_subwords(orthographies[side], counts, pieces, not side)
            orthographies[side].save(path)
            learned[languages[side]] = spelling.report(languages[side], orthographies[side], changes)
    source = RawSource(*languages, unknown, truecasers.get(0), orthographies=orthographies)
    for corpus, own in () if tokenized else tokens.items():
        lines = progress(read_lines(own.source), f"Reading {corpus.path.name}", corpus.size)
        write_lines(own.source, source.stream(lines, workers))
        if orthographies[1].subwords:
            pieces_of = map(orthographies[1].split, map(split_tokens, read_lines(own.target)))
            write_lines(own.target, map(" ".join, pieces_of))

    judged = {
        corpus: Lines.by_length(corpus.path, corpus.kind, tokens[corpus].read, data) for corpus in corpora
    }
    judged[dev[0]] = held_out = _judge_dev(dev[0], tokens[dev[0]])
    for corpus, own_lines in judged.items():
        for at in enormous[corpus]:
            own_lines.verdicts[at] = TOO_LONG
    if data.clean:
        clean([judged[corpus] for corpus in corpora], held_out, languages, workers)
    for corpus in corpora:
        logger.info("%s", summary(judged[corpus]))

    _write_training({corpus: judged[corpus] for corpus in corpora}, files)
    write_left_out(files.left_out, ((own_lines, corpus.pairs()) for corpus, own_lines in judged.items()))
    if not all(all(own_lines.kept()) for own_lines in judged.values()):
        logger.info("The lines left out are in %s", left_out)
    write_lines(files.dev_kept, held_out.verdicts)
    whole = tokens[dev[0]].source, *(tokens[corpus].target for corpus in dev)
    for own_text, part in zip(whole, (files.dev_source, *files.dev_references), strict=True):
        write_lines(part, compress(read_lines(own_text), held_out.kept()))
    return {
        "corpora": [
            {"name": corpus.path.name, "use": corpus.use, "lines": Counter(judged[corpus].verdicts)}
            for corpus in corpora
        ],
        "learned": learned,
        "dev_in_train": count_overlap(corpora, dev[0]),
    }


def _tokenize(
    corpus: Corpus, files: Sides, tokenized: bool, orthographies: Sequence[Orthography], workers: Workers
) -> set[int]:
    """Return the places of the enormous lines, which become empty."""
    enormous = set()

    def bounded(side: int) -> Iterator[str]:
        for at, line in enumerate(corpus.lines(side)):
            if len(line) > MAX_CHARACTERS:
                enormous.add(at)
            yield line if len(line) <= MAX_CHARACTERS else ""

    for side, lang in enumerate(corpus.languages):
        lines = progress(bounded(side), f"Tokenising {corpus.path.name} ({lang})", corpus.size)
        if tokenized:
            write_lines(files[side], (" ".join(split_tokens(line)) for line in lines))
        else:
            write_lines(
                files[side], Tokenizer(lang, orthographies[side]).stream(map(without_tags, lines), workers)
            )
    return enormous


def _judge_dev(corpus: Corpus, tokens: Sides) -> Lines:
    """Tuning takes the pairs whose source is short enough to be translated in one piece."""
    verdicts = [
        KEPT if len(split_tokens(line)) <= MAX_PIECE else TOO_LONG for line in read_lines(tokens.source)
    ]
    dev = Lines(corpus.path, "pairs", tokens.read, verdicts)
    if not any(map(all, compress(dev.read(), dev.kept()))):
        raise UserError(f"{dev.name} has no pair with 1 to {MAX_PIECE} source tokens to tune on")
    return dev


def _write_training(judged: dict[Corpus, Lines], files: TokenFiles) -> None:
    def used_for(use: Use) -> list[Lines]:
        return [lines for corpus, lines in judged.items() if use in corpus.use]

    def kept(use: Use) -> Iterator[tuple[str, str]]:
        return chain.from_iterable(compress(lines.read(), lines.kept()) for lines in used_for(use))

    for_rules = [verdict for lines in used_for("rules") for verdict in lines.verdicts]
    if for_rules and KEPT not in for_rules:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in Counter(for_rules).items())
        raise UserError(f"no training pair is usable ({reasons}): see the settings under [data]")
    files.train.write(kept("rules"))
    write_lines(files.kept, for_rules)
    files.neural.write(kept("neural"))
    for lines, path in zip(used_for("lm"), files.lm_texts, strict=True):
        rows = zip(lines.read(), lines.verdicts, strict=True)
        write_lines(path, (target for (_, target), verdict in rows if verdict in (KEPT, *BY_LENGTH)))
