"""The native model against a plain one, which recounts for every pair and sums over every alignment."""

import random
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest

from f2s.align import units
from f2s.align.aligner import Aligner
from f2s.align.settings import AlignSettings

FAR, EDGE = 6, object()
JUMPS = np.arange(-FAR, FAR + 1)


def lexical_scores(pairs, links, n, side, levels):
    """For the words of one side of pair n: the score of each choice, and that of NULL."""
    choosers, chosen = pairs[n][side], pairs[n][1 - side]
    scores, null = np.ones((len(choosers), len(chosen))), np.ones(len(choosers))
    words = sum(len(pair[side]) for pair in pairs)
    usually_unlinked = max(1 - sum(weights.sum() for weights in links) / words, 0.05)
    for split, smoothing in levels:
        seen, seen_elsewhere, together, own, as_chooser, as_chosen = (Counter() for _ in range(6))
        for m, pair in enumerate(pairs):
            weights = links[m].T if side else links[m]
            for i, word in enumerate(pair[side]):
                for a in split(word):
                    seen[a] += 1 / len(split(word))
                    seen_elsewhere[a] += (m != n) / len(split(word))
                    for j, other in enumerate(pair[1 - side]):
                        for b in split(other):
                            share = weights[i, j] / len(split(word)) / len(split(other))
                            together[a, b] += share
                            own[a, b] += share * (m == n)
                            as_chooser[a] += share * (m != n)
                            as_chosen[b] += share * (m != n)
        for i, word in enumerate(choosers):
            for j, other in enumerate(chosen):
                terms = []
                for a, b in product(split(word), split(other)):
                    count = max(together[a, b] * (together[a, b] > 0.01) + (a == b) - own[a, b], 0)
                    terms.append(
                        (count * words / seen[a] + smoothing * scores[i, j]) / (as_chosen[b] + smoothing)
                    )
                scores[i, j] = np.mean(terms)
            null[i] = np.mean(
                [
                    (max(seen_elsewhere[a] - as_chooser[a], 0) / usually_unlinked + 4 * null[i])
                    / (seen_elsewhere[a] + 4)
                    for a in split(word)
                ]
            )
    return scores, null


class Jumps:
    def __init__(self, counts=None):
        self.base, self.factors = 1 / (1 + abs(JUMPS - 0.5)), defaultdict(lambda: np.ones(len(JUMPS)))
        if counts:
            share = 1 + sum(seen for (context, _), seen in counts.items() if context == "current")
            share /= share.sum()
            self.base = share * np.where(abs(JUMPS) == FAR, 0.2, 1)
            self.factors.update(
                {key: (seen / share + 50) / (seen.sum() + 50) for key, seen in counts.items()}
            )

    def posteriors(self, choosers, chosen, scores, null, counts):
        end = len(chosen) + 1
        distance = np.arange(end + 1) - np.arange(end)[:, None]
        kind = distance.clip(-FAR, FAR) + FAR
        leaving = np.array(
            [(self.base * self.factors["left", w])[k] for w, k in zip([EDGE, *chosen], kind, strict=True)]
        )
        leaving *= 0.9 ** (abs(distance) - FAR).clip(0)
        leaving *= 0.8 / leaving[:, 1:].sum(axis=1, keepdims=True)
        paths = []
        for path in product(range(end), repeat=len(choosers)):  # 0 is NULL.
            weight, here, taken = 1.0, 0, []
            for t, there in enumerate([*path, end]):
                if not there:
                    weight *= 0.2 * null[t]
                    continue
                keys = ("previous", [EDGE, *choosers][t]), ("current", [*choosers, EDGE][t])
                jump = kind[here, there]
                weight *= leaving[here, there] * self.factors[keys[0]][jump] * self.factors[keys[1]][jump]
                weight *= scores[t, there - 1] ** 0.75 if there < end else 1
                taken += [(key, jump) for key in (*keys, ("left", [EDGE, *chosen][here]))]
                here = there
            paths.append((weight, path, taken))
        total, result = sum(weight for weight, _, _ in paths), np.zeros((len(choosers), end))
        for weight, path, taken in paths:
            result[range(len(path)), path] += weight / total
            for key, jump in taken:
                counts[key][jump] += weight / total
        return result[:, 1:]


def plain_posteriors(pairs, schedule):
    """What the last pass of the schedule infers."""
    links = [np.full((len(s), len(t)), 1 / max(len(s), len(t))) for s, t in pairs]
    levels, jumps = [(units.pieces, 10), (lambda word: [word], 15)], [Jumps(), Jumps()]
    for number, hmm in enumerate(schedule):
        both = [], []
        for side in 0, 1:
            counts = defaultdict(lambda: np.zeros(len(JUMPS)))
            for n, pair in enumerate(pairs):
                scores, null = lexical_scores(pairs, links, n, side, levels if number else levels[:1])
                if hmm:
                    both[side].append(
                        jumps[side].posteriors(pair[side], pair[1 - side], scores, null, counts)
                    )
                else:
                    both[side].append(scores / (scores.sum(axis=1) + null * scores.shape[1] / 4)[:, None])
            jumps[side] = Jumps(counts)
        posteriors = [(a, b.T) for a, b in zip(*both, strict=True)]
        links = [a * b / 2 + (a + b) / 4 if hmm else np.sqrt(a * b) for a, b in posteriors]
        links = [weights * (weights >= (0.02 if hmm else 0.055)) for weights in links]
    return posteriors


@pytest.mark.parametrize(("ibm1", "hmm"), [(2, 0), (1, 2)])
def test_posteriors_equal_brute_force(ibm1, hmm):
    rng = random.Random(0)
    source = ["日本", "本", "日", "の", "東福寺", "1", "cd", *"あいうえおかきく"]
    target = ["japan", "japanese", "book", "tofuku-ji", "1", "cd", *"efghijklmnopq"]
    shapes = [(1, 1), (2, 8), (8, 2), (3, 4), (4, 3), (1, 10), (3, 3), (2, 2), (2, 7), (4, 4)]
    pairs = [(rng.choices(source, k=i), rng.choices(target, k=j)) for i, j in shapes]
    settings = AlignSettings(ibm1_iterations=ibm1, hmm_iterations=hmm)
    aligner = Aligner([" ".join(s) for s, _ in pairs], [" ".join(t) for _, t in pairs], settings)
    expected = plain_posteriors(pairs, [False] * ibm1 + [True] * hmm + [hmm > 0])
    for found, (of_source, of_target) in zip(aligner.posteriors(), expected, strict=True):
        assert found.of_source == pytest.approx(of_source, abs=1e-4)
        assert found.of_target == pytest.approx(of_target, abs=1e-4)
