"""Two ways to spoil a text, so that a model can learn to mend it."""

from collections import Counter
from itertools import pairwise

import numpy as np

from f2s.neural.sentences import UNKNOWN, Sentences

SHUFFLE, DROP, BLANK = 3, 0.1, 0.1
_WORD = 5
"""Two characters that prose has together this often count as a word, which dilution seldom parts."""


def noised(sentences: Sentences, random: np.random.Generator) -> Sentences:
    """The paper's noise: move characters by up to SHUFFLE places, drop some, and blank others."""
    rows = []
    for row in map(np.array, sentences.rows()):
        row = row[np.argsort(np.arange(len(row)) + random.uniform(0, SHUFFLE + 1, len(row)))]
        row[random.random(len(row)) < BLANK] = UNKNOWN
        rows.append(row[random.random(len(row)) >= DROP].tolist())
    return Sentences.of(rows)


class Diluter:
    """Makes a poem look like a vernacular retelling of itself, from statistics of the two texts alone.

    A retelling keeps most characters, but as parts of longer words. It loses those that only poets use,
    and adds words of its own.
    """

    def __init__(self, poems: Sentences, prose: Sentences, marks: list[int], size: int) -> None:
        """`marks` are the numbers of the comma and the full stop."""
        self._prose, self._marks = prose.tokens, marks
        in_poems, in_prose = (np.bincount(text.tokens, minlength=size) for text in (poems, prose))
        poetic = np.log((in_poems + 1) / len(poems.tokens) / ((in_prose + 1) / len(prose.tokens)))
        self._loss = np.clip(0.25 + 0.08 * poetic, 0.1, 0.6).tolist()
        self._places = np.split(np.argsort(prose.tokens, kind="stable"), np.cumsum(in_prose)[:-1])
        self._words = {
            pair for pair, count in Counter(pairwise(prose.tokens.tolist())).items() if count >= _WORD
        }

    def __call__(self, poems: Sentences, random: np.random.Generator) -> Sentences:
        return Sentences.of([self._dilute(poem, random) for poem in poems.rows()])

    def _dilute(self, poem: list[int], random: np.random.Generator) -> list[int]:
        wordiness, result = random.uniform(0.3, 1), []
        line: list[list[int]] = []
        for previous, character in pairwise([UNKNOWN, *poem]):
            lose, part, grow, add = random.random(4)
            if character in self._marks:
                order = np.argsort(np.arange(len(line)) + random.normal(0, 0.8, len(line)))
                result += [token for place in order for token in line[place]]
                result.append(character if part < 0.6 else self._marks[int(grow < 0.5)])
                line = []
            elif lose < self._loss[character]:
                line += [self._scrap(random)] if add < wordiness else []
            elif (
                line
                and line[-1][-1:] == [previous]
                and part < (0.7 if (previous, character) in self._words else 0.15)
            ):
                line[-1].append(character)
            else:
                line += [self._scrap(random)] if add < wordiness / 2 else []
                line.append(self._in_context(character, random) if grow < wordiness else [character])
        return result

    def _scrap(self, random: np.random.Generator) -> list[int]:
        start = random.integers(len(self._prose))
        return list(self._prose[start : start + random.integers(1, 4)].tolist())

    def _in_context(self, character: int, random: np.random.Generator) -> list[int]:
        """With a neighbour or two that it has somewhere in the prose."""
        if not len(places := self._places[character]):
            return [character]
        place = places[random.integers(len(places))]
        before, after = ((1, 0), (0, 1), (0, 1), (1, 0), (1, 1))[random.integers(5)]
        near = self._prose[max(place - before, 0) : place + after + 1].tolist()
        return [token for token in near if token not in self._marks]
