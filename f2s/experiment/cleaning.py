"""Which lines of the training corpora to use. Each gets a verdict: KEPT, or the reason why it is left out."""

import csv
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress
from pathlib import Path

import numpy as np
import regex

from f2s.align.screening import Pair, Stretch, Text, screen
from f2s.errors import UserError
from f2s.experiment.corpus import DataSettings
from f2s.languages import language
from f2s.text.lines import batched, open_output, split_tokens
from f2s.text.scripts import Script, is_other_script
from f2s.text.tables import as_text
from f2s.workers import Workers

logger = logging.getLogger(__name__)

KEPT = "kept"
EMPTY, TOO_LONG, UNEQUAL = "empty", "too long", "of unequal lengths"
BY_LENGTH = EMPTY, TOO_LONG, UNEQUAL
"""With these verdicts, the target still serves the language model."""
COPY, LANGUAGE, REPEATED = "a copy of the source", "in another language", "repeated too often"
MISALIGNED, IN_DEV = "misaligned", "in dev"

_WORD = regex.compile(r"\p{L}+")
_MISLEADING = 0.1
"""The share of dev's words at which tuning starts to trust long, rare rules too much."""


@dataclass
class Lines:
    """A corpus as tokens."""

    name: Path
    kind: str
    read: Callable[[], Iterable[Pair]]
    verdicts: list[str]

    @classmethod
    def by_length(
        cls, name: Path, kind: str, read: Callable[[], Iterable[Pair]], settings: DataSettings
    ) -> "Lines":
        def verdict(source: str, target: str) -> str:
            if not target or not (source or kind == "text"):
                return EMPTY
            shorter, longer = sorted((source.count(" ") + 1, target.count(" ") + 1))
            if kind == "text":
                return KEPT
            if longer > settings.max_tokens:
                return TOO_LONG
            return UNEQUAL if longer > settings.max_ratio * shorter else KEPT

        return cls(name, kind, read, [verdict(*pair) for pair in read()])

    def kept(self) -> list[bool]:
        return [verdict == KEPT for verdict in self.verdicts]

    def leave_out(self, verdict: str, flags: Iterable[object]) -> None:
        """An earlier verdict stands."""
        self.verdicts = [
            verdict if flag and old == KEPT else old for old, flag in zip(self.verdicts, flags, strict=True)
        ]


def clean(corpora: Sequence[Lines], dev: Lines | None, languages: tuple[str, str], workers: Workers) -> None:
    """Change the verdicts on junk. Refuse a corpus that has slipped, where the user can mend more than we."""
    corpora = [corpus for corpus in corpora if corpus.kind != "dictionary"]
    scripts = [language(code).script for code in languages]
    for corpus in corpora:
        shards = workers.map_python(partial(_faults, scripts), batched(corpus.read(), 2000))
        faults = list(chain.from_iterable(shards))
        for verdict in COPY, LANGUAGE:
            corpus.leave_out(verdict, map(verdict.__eq__, faults))
        for side in (1,) if corpus.kind == "text" else (0, 1):
            corpus.leave_out(REPEATED, _floods(pair[side] for pair in corpus.read()))

    parallel = [corpus for corpus in (*corpora, dev) if corpus and corpus.kind == "pairs"]
    texts = [Text(list(corpus.read()), corpus.kept(), corpus is dev) for corpus in parallel]
    for corpus, text, found in zip(parallel, texts, screen(texts, workers), strict=True):
        elsewhere = (
            {source for source, _ in compress(text.pairs, ~found.misaligned)} if found.stretches else set()
        )
        for stretch in found.stretches:
            lost = sum(source not in elsewhere for source, _ in text.pairs[stretch.begin : stretch.end])
            if corpus is dev or lost > (0.05 if stretch.shift else 0.45) * len(text.pairs):
                raise UserError(
                    f"{_describe(corpus.name, stretch)}. "
                    "Mend the files there, or set data.clean=false if they are right"
                )
            logger.warning("%s. They are left out", _describe(corpus.name, stretch))
        corpus.leave_out(MISALIGNED, found.misaligned)
    if dev:
        _hold_out(corpora, dev)


def _faults(scripts: Sequence[Script], pairs: list[Pair]) -> list[str]:
    return [
        COPY if _is_copy(*pair) else LANGUAGE if any(map(is_other_script, pair, scripts)) else KEPT
        for pair in pairs
    ]


def _is_copy(source: str, target: str) -> bool:
    """A name or a term of a word or two may well be its own translation."""
    if source[:1].casefold() != target[:1].casefold():
        return False
    ours, theirs = (_WORD.findall(line.casefold()) for line in (source, target))
    return max(len(ours), len(theirs)) >= 3 and "".join(ours) == "".join(theirs)


def _floods(lines: Iterable[str]) -> Iterable[bool]:
    """A line may come 20 times, or once in 500 lines. Headings such as "Summary" do."""
    hashes = np.fromiter(map(hash, lines), np.int64)
    order = np.argsort(hashes, kind="stable")
    earlier = np.empty_like(order)
    earlier[order] = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    return list(earlier >= max(20, len(hashes) // 500))


def _describe(name: object, stretch: Stretch) -> str:
    where = f"{name}: from about line {stretch.begin + 1} to {stretch.end}, the sides do not match"
    if not stretch.shift:
        return where
    lines = f"{abs(stretch.shift)} line{'s' if abs(stretch.shift) > 1 else ''}"
    return f"{where}: each target stands {lines} {'below' if stretch.shift > 0 else 'above'} its source"


def _hold_out(corpora: Sequence[Lines], dev: Lines) -> None:
    """If much of dev is in training, take it out of there. Beyond a fifth of training, dev gives way."""
    pairs = list(dev.read())
    sources, targets = ({pair[side] for pair in compress(pairs, dev.kept()) if pair[side]} for side in (0, 1))
    seen: set[Pair] = set()
    places: dict[tuple[int, str], list[tuple[int, int]]] = defaultdict(list)
    for number, corpus in enumerate(corpora):
        for at, (source, target) in enumerate(corpus.read()):
            if corpus.verdicts[at] in (KEPT, *BY_LENGTH) and (source in sources or target in targets):
                seen.add((source, target))
                places[0, source].append((number, at))
                places[1, target].append((number, at))
    shared = [at for at, pair in enumerate(pairs) if pair[1] and (pair in seen or ("", pair[1]) in seen)]
    sizes = [len(split_tokens(target)) * kept for (_, target), kept in zip(pairs, dev.kept(), strict=True)]
    if sum(sizes[at] for at in shared) <= _MISLEADING * (left := sum(sizes)):
        return

    budget, taken = sum(corpus.verdicts.count(KEPT) for corpus in corpora) // 5, set[tuple[int, int]]()
    for at in shared:
        own = {*places[0, pairs[at][0]], *places[1, pairs[at][1]]} - taken
        if len(taken) + len(own) <= budget:
            taken |= own
        elif (
            dev.verdicts[at] == KEPT and left > sizes[at]
        ):  # Tuning needs a line, however little it trusts it.
            dev.verdicts[at], left = "in training", left - sizes[at]
    for number, at in taken:
        if corpora[number].verdicts[at] not in BY_LENGTH:
            corpora[number].verdicts[at] = IN_DEV
    logger.warning(
        "%s: %d of its %d pairs are in training, which would mislead tuning. "
        "Training gives up %d lines, and dev %d",
        *(dev.name, len(shared), len(pairs), len(taken), dev.verdicts.count("in training")),
    )


def summary(corpus: Lines) -> str:
    counts = Counter(corpus.verdicts)
    kept = f"{corpus.name}: {counts.pop(KEPT, 0):,} of {len(corpus.verdicts):,} lines kept"
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.most_common())
    return f"{kept}. Left out: {reasons}" if counts else kept


def write_left_out(path: Path, corpora: Iterable[tuple[Lines, Iterable[Pair]]]) -> None:
    """Each corpus comes with its pairs as the user wrote them."""
    with open_output(path) as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(["corpus", "line", "reason", "source", "target"])
        for corpus, pairs in corpora:
            for number, (pair, verdict) in enumerate(zip(pairs, corpus.verdicts, strict=True), 1):
                if verdict != KEPT:
                    name, *texts = (
                        as_text(" ".join(text[:1000].split())) for text in (corpus.name.name, *pair)
                    )
                    writer.writerow([name, number, verdict, *texts])
