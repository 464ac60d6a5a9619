"""Where systems differ: on which sentences, and in which words. A system's figure is its runs' mean."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np

from f2s.tune.compare import Systems
from f2s.tune.metrics import Floats

Ngram = tuple[str, ...]

_LENGTHS = 0, 10, 20, 30, 40, 60
_COUNTS = 0, 1, 2, 5, 10, 100, 1000, 10_000
_ORDER, _MOST_NGRAMS, _MOST_GROUPS = 4, 20, 200


class Group(NamedTuple):
    name: str
    size: int
    values: Floats
    """For each system."""


class Favoured(NamedTuple):
    """An n-gram, and how often the baseline and another system have it right."""

    words: Ngram
    baseline: float
    other: float


def _ranges(starts: Sequence[int]) -> list[str]:
    names = [f"{low:,}" + f" to {high - 1:,}" * (high > low + 1) for low, high in pairwise(starts)]
    return [*names, f"{starts[-1]:,} or more"]


def by_length(systems: Systems) -> dict[str, list[int]]:
    """The lines, by the tokens in their first reference."""
    names, groups = _ranges(_LENGTHS), [list[int]() for _ in _LENGTHS]
    for line, tokens in enumerate(systems.outputs.reference_tokens):
        groups[bisect_right(_LENGTHS, len(tokens)) - 1].append(line)
    return {name: lines for name, lines in zip(names, groups, strict=True) if lines}


def by_label(labels: Sequence[str]) -> dict[str, list[int]]:
    """A line may have several, with tabs between. Of very many, only the commonest are kept."""
    groups = defaultdict(list)
    for line, text in enumerate(labels):
        for label in dict.fromkeys(filter(None, map(str.strip, text.split("\t")))):
            groups[label].append(line)
    kept = set(sorted(groups, key=lambda name: -len(groups[name]))[:_MOST_GROUPS])
    return {name: lines for name, lines in groups.items() if name in kept}


def scores_in(systems: Systems, metric: str, groups: Mapping[str, list[int]]) -> list[Group]:
    measure = systems.measures[metric]
    return [
        Group(name, len(lines), systems.means(measure.metric.value(measure.statistics[:, lines].sum(axis=1))))
        for name, lines in groups.items()
    ]


class Matches:
    """The n-grams that each output shares with the first reference, line by line."""

    def __init__(self, systems: Systems) -> None:
        self._systems, self._right = systems, [Counter[Ngram]() for _ in systems.outputs.tokens]
        for wanted, *found in zip(systems.outputs.reference_tokens, *systems.outputs.tokens, strict=True):
            limits = Counter(_ngrams(wanted))
            repeated = [ngram for ngram, count in limits.items() if count > 1]
            for right, tokens in zip(self._right, found, strict=True):
                shared = Counter(filter(limits.__contains__, _ngrams(tokens)))
                right.update(shared.keys())  # Counting keys is far faster than adding counters.
                for ngram in filter(shared.__contains__, repeated):
                    right[ngram] += min(shared[ngram], limits[ngram]) - 1

    def by_frequency(self, counts: Mapping[str, int]) -> list[Group]:
        """The F-measure of words, by how often some text has them."""

        def totals(words: Mapping[str, int]) -> Floats:
            places = [bisect_right(_COUNTS, counts.get(word, 0)) - 1 for word in words]
            return np.bincount(np.array(places, int), list(words.values()), len(_COUNTS)).astype(float)

        outputs = self._systems.outputs
        wanted, *found = (
            totals(Counter(chain(*text))) for text in (outputs.reference_tokens, *outputs.tokens)
        )
        right = [
            totals({one[0]: count for one, count in own.items() if len(one) == 1}) for own in self._right
        ]
        scores = self._systems.means(200 * np.array(right) / (wanted + found).clip(1))
        groups = map(Group, _ranges(_COUNTS), map(int, wanted), scores.T)
        return [group for group in groups if group.size]

    def favouring(self, system: str) -> tuple[list[Favoured], list[Favoured]]:
        """The baseline, and this system. Those that chance explains least come first. A lead of 1 is none."""
        runs = self._systems.runs
        sides = [[self._right[at] for at in runs[name]] for name in (next(iter(runs)), system)]
        ngrams = list(dict.fromkeys(chain(*sides[0], *sides[1])))
        first, second = (
            np.mean([list(map(own.get, ngrams, repeat(0))) for own in side], axis=0) for side in sides
        )
        gains = (second - first) / np.sqrt(first + second + 4) * (abs(second - first) > 1)

        def best(gains: Floats) -> list[Favoured]:
            found = list[Favoured]()
            for at in np.lexsort(np.array([list(map(len, ngrams)), gains]))[::-1][: 10 * _MOST_NGRAMS]:
                new = Favoured(ngrams[at], first[at], second[at])
                if gains[at] > 0 and not any(
                    old[1:] == new[1:] and set(old.words) & set(new.words) for old in found
                ):
                    found.append(new)
            return found[:_MOST_NGRAMS]

        return best(-gains), best(gains)


def _ngrams(tokens: Sequence[str]) -> Iterator[Ngram]:
    shifted = [tokens[at:] for at in range(_ORDER)]
    return chain.from_iterable(zip(*shifted[:order], strict=False) for order in range(1, _ORDER + 1))
