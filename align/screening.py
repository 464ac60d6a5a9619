"""Finding the pairs of a corpus whose sides do not translate each other.

A pair's score is the aligner's evidence for each word: about 0 where one side says nothing of the other, and
1 to 2 for a translation. What counts as low depends on the corpus, so some pairs are made to swap targets
and are scored again. That shows how misaligned pairs score, and so how many there are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, pairwise

import numpy as np
from numpy.typing import NDArray

from f2s.align.aligner import Aligner
from f2s.align.settings import AlignSettings
from f2s.workers import Workers

Pair = tuple[str, str]
Floats = NDArray[np.float64]
Numbers = NDArray[np.intp]
Flags = NDArray[np.bool_]

_MODEL = AlignSettings(hmm_iterations=0)
_FEWEST_PAIRS, _FEWEST_TOKENS = 300, 7
"""A smaller corpus teaches too little to judge single pairs, and a shorter pair shows too little."""
_SMALL = 3_000_000
"""Tokens."""
_BANDS, _SWAPPED = (0.48, 0.24, 0.12, 0.06, 0.03), 500
_FARTHEST = 20
"""The most lines by which a stretch is looked at as shifted."""


@dataclass(frozen=True)
class Text:
    pairs: Sequence[Pair]
    """Lines of tokens."""
    wanted: Sequence[bool]
    """Which of them to judge and to learn from."""
    held_out: bool = False
    """Only its stretches are looked for."""


@dataclass(frozen=True)
class Stretch:
    """Lines from `begin` up to `end`, counted from 0, whose words and lengths both fail to match."""

    begin: int
    end: int
    shift: int | None
    """How many lines later each source's target stands, if the lengths show that."""


@dataclass(frozen=True)
class Findings:
    misaligned: Flags
    stretches: list[Stretch]


def screen(texts: Sequence[Text], workers: Workers = Workers()) -> list[Findings]:
    """One model is learned from all the texts, and each is judged by its own standard."""
    usable = [np.array(text.wanted) & list(map(_can_be_aligned, text.pairs)) for text in texts]
    numbers: dict[Pair, int] = {}  # A pair that came twice would vouch for itself.
    rows = [
        np.array([numbers.setdefault(pair, len(numbers)) for pair in compress(text.pairs, flags)], np.intp)
        for text, flags in zip(texts, usable, strict=True)
    ]
    pairs = list(numbers)
    if not (judged := (sizes := _sizes(pairs)) >= _FEWEST_TOKENS).any():
        return [Findings(np.zeros_like(flags), []) for flags in usable]
    scores = _scores(pairs, workers)
    doubtful = scores < max(0.35 * np.percentile(scores[judged], 75), 0.5)

    findings, groups = [], []
    for text, flags, own in zip(texts, usable, rows, strict=True):
        lines, own = np.flatnonzero(flags)[judged[own]], own[judged[own]]
        found = Findings(np.zeros_like(flags), list(_stretches(text.pairs, lines, doubtful[own])))
        for stretch in found.stretches:
            found.misaligned[stretch.begin : stretch.end] = True
        findings.append(found)
        if not text.held_out and len(rest := np.unique(own[~found.misaligned[lines]])) >= _FEWEST_PAIRS:
            groups.append(rest)

    low = np.zeros(len(pairs), bool)
    if sizes.sum() < _SMALL or any(doubtful[group].mean() > 0.08 for group in groups):
        groups = [band for group in groups for band in _bands(pairs, group, scores)]
        for band, swapped in zip(groups, _swapped(pairs, groups, workers), strict=True):
            low[band] = scores[band] < _threshold(scores[band], swapped)
        low |= _worded_like(pairs, low) if low.mean() > 0.01 else False
    else:  # So large and so clean a corpus is not worth the time of a second model.
        for group in groups:
            low[group] = scores[group] < -0.1
    for found, text, flags, own in zip(findings, texts, usable, rows, strict=True):
        found.misaligned[flags] |= low[own] & (not text.held_out)
    return findings


def _can_be_aligned(pair: Pair) -> bool:
    return all(pair) and max(pair[0].count(" "), pair[1].count(" ")) < _MODEL.max_length


def _sizes(pairs: Sequence[Pair]) -> Numbers:
    return np.array([source.count(" ") + target.count(" ") + 2 for source, target in pairs])


def _scores(pairs: Sequence[Pair], workers: Workers) -> Floats:
    aligner = Aligner([pair[0] for pair in pairs], [pair[1] for pair in pairs], _MODEL, workers)
    return aligner.evidence(workers) / _sizes(pairs)


def _bands(pairs: Sequence[Pair], rows: Numbers, scores: Floats) -> list[Numbers]:
    """The pairs, cut into bands by how their words fare in the other pairs.

    Two sentences from a foreign domain or language say something of each other even if they are unrelated. So
    they must be judged against their own kind, which this brings together.
    """
    counts: Counter[str] = Counter()
    totals: defaultdict[str, float] = defaultdict(float)
    for row, score in zip(rows.tolist(), scores[rows].tolist(), strict=True):
        counts.update(words := set(" ".join(pairs[row]).split(" ")))
        for word in words:
            totals[word] += score

    def standing(row: int) -> float:
        own, sides = float(scores[row]), (side.split(" ") for side in pairs[row])
        return min(sum((totals[word] - own) / counts[word] for word in words) / len(words) for words in sides)

    cuts = [int(len(rows) * (1 - share)) for share in _BANDS if len(rows) * share >= _FEWEST_PAIRS / 2]
    return np.split(np.array(sorted(rows.tolist(), key=standing, reverse=True)), cuts)


def _swapped(pairs: Sequence[Pair], bands: list[Numbers], workers: Workers) -> list[Floats]:
    """The scores of a sample of each band, in a corpus where each of those has the next one's target."""
    changed, samples = list(pairs), [band[:: max(len(band) // _SWAPPED, 3)].tolist() for band in bands]
    for sample in samples:
        for row, other in pairwise([*sample, sample[-2]]):
            changed[row] = pairs[row][0], pairs[other][1]
    scores = _scores(changed, workers) if bands else np.zeros(0)
    return [np.sort(scores[sample]) for sample in samples]


def _threshold(scores: Floats, swapped: Floats) -> float:
    """The score below which the misaligned pairs outnumber the others by most."""
    below = np.searchsorted(np.sort(scores), swapped) / len(scores)
    misaligned = 2 * below[len(swapped) // 2] * np.arange(len(swapped)) / len(swapped)
    return float(swapped[np.argmax(2 * misaligned - below)])


def _worded_like(pairs: Sequence[Pair], low: Flags) -> Flags:
    """The pairs with a side whose words mostly stand in low pairs, as those of a third language do."""
    found = np.zeros_like(low)
    for side in (0, 1):
        lines = [set(pair[side].split(" ")) for pair in pairs]
        counts, in_low = (
            Counter(chain.from_iterable(lines)),
            Counter(chain.from_iterable(compress(lines, low))),
        )
        found |= [sum(in_low[word] / counts[word] for word in words) > 0.55 * len(words) for words in lines]
    return found


def _stretches(pairs: Sequence[Pair], lines: Numbers, doubtful: Flags) -> Iterator[Stretch]:
    """Rare words make a run of good pairs doubtful too. But then long lines still go with long ones."""
    for first, last in _runs(doubtful):
        begin, end = int(lines[first]), int(lines[last]) + 1
        lengths = np.diff(np.log1p([[len(side) for side in pair] for pair in pairs[begin:end]]), axis=0)
        error = len(lengths) ** -0.5
        if (straight := _correlation(lengths, 0)) is None:
            continue
        reach = min(_FARTHEST, len(lengths) // 4)
        shifted = {
            shift: _correlation(lengths[:500], shift) or 0 for shift in range(-reach, reach + 1) if shift
        }
        best = max(shifted, key=shifted.__getitem__)
        if straight < 0.3 and shifted[best] > max(4.5 * error, 0.3):
            yield Stretch(begin, end, best)
        elif straight < min(0.5 - 4 * error, 0.2):
            yield Stretch(begin, end, None)


def _runs(doubtful: Flags) -> Iterator[tuple[int, int]]:
    """The first and last place of each long run in which more than two pairs of three are doubtful."""
    totals = [0, *accumulate(np.where(doubtful, 1, -2).tolist())]
    low = high = 0
    for at, total in enumerate([*totals, totals[-1] - 10**9]):
        if total <= totals[low] or total < totals[high] - 40:
            if totals[high] - totals[low] >= 15:
                yield low, high - 1
            low = high = at
        elif total > totals[high]:
            high = at


def _correlation(lengths: Floats, shift: int) -> float | None:
    """Of the sources' lengths with those of the targets `shift` lines later, unless one never varies."""
    sources, targets = lengths[max(-shift, 0) : len(lengths) - max(shift, 0), 0], lengths[max(shift, 0) :, 1]
    targets = targets[: len(sources)]
    return float(np.corrcoef(sources, targets)[0, 1]) if sources.std() * targets.std() > 1e-9 else None
