"""Split-merge EM training of a latent-annotation grammar (Petrov et al. 2006)."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from f2s.progress import progress
from f2s.syntax.forests import Forest
from f2s.syntax.parser.grammar import Floats, Grammar, Integers, Level, sort_rows
from f2s.syntax.parser.training_set import TrainingSet
from f2s.syntax.settings import GrammarSettings

logger = logging.getLogger(__name__)

PRUNING_CYCLE = 2
"""The grammar after this cycle prunes between the unsplit one and the finest."""
NOISE = 0.5
"""How far the two halves of a split differ at first."""
MIN_ROW_COUNT = 1e-4
"""A pair of children's substates is dropped for good once its expected count is below this."""
BACKOFF_COUNT = 5.0
"""A key's distribution over a tag's substates counts that of its signature as this many observations."""


@dataclass(frozen=True)
class Counts:
    """Expected counts, with a column for each substate."""

    substates: Integers
    """How many each symbol has."""
    rows: Integers
    """As in `Level`."""
    rules: Floats
    """For each row."""
    words: Floats
    """For each entry of a word."""


def train_grammar(trees: Iterable[Forest], lang: str, settings: GrammarSettings) -> Grammar:
    data = TrainingSet(trees, lang)
    trainer = Trainer(data, settings)
    levels = [trainer.estimate(trainer.unsplit_counts())]
    judges = settings.grammars if settings.cycles else 1
    for number in range(1, judges + 1):
        counts = trainer.unsplit_counts()
        for cycle in range(1, settings.cycles + 1):
            counts = trainer.improve(trainer.split(counts), settings.split_iterations, f"Split {cycle}")
            counts = trainer.improve(trainer.merge(counts), settings.merge_iterations, f"Merge {cycle}")
            if cycle == settings.cycles or (number == 1 and cycle == PRUNING_CYCLE):
                levels.append(trainer.estimate(counts))
            logger.info(
                "Grammar %d of %d, cycle %d: %d substates", number, judges, cycle, counts.substates.sum()
            )
    common = data.rule_counts >= settings.rare_rules * data.rule_counts.sum()
    levels = [_with_rules(level, common) for level in levels]
    return Grammar(
        data.labels, data.rules, data.lexicon, data.first_entry, data.entry_tags, levels, judges, lang
    )


def _with_rules(level: Level, is_kept: NDArray[np.bool_]) -> Level:
    kept = is_kept[level.rows[:, 0]]
    return Level(level.rows[kept], level.weights[kept], level.lexicon)


class Trainer:
    """The steps of training. Each takes counts and gives counts."""

    def __init__(self, data: TrainingSet, settings: GrammarSettings) -> None:
        self._data, self._settings = data, settings
        self._random = np.random.default_rng(settings.seed)
        self._word_tags = data.entry_tags[: len(data.word_counts)]

    def unsplit_counts(self) -> Counts:
        data = self._data
        rows = np.zeros_like(data.rules)
        rows[:, 0] = np.arange(len(rows))
        substates = np.ones(len(data.labels), np.int32)
        return Counts(substates, rows, data.rule_counts[:, None], data.word_counts[:, None])

    def improve(self, counts: Counts, iterations: int, description: str) -> Counts:
        for _ in progress(range(iterations), description, unit="iterations"):
            _, counts = self.step(counts)
        return counts

    def step(self, counts: Counts) -> tuple[float, Counts]:
        """One iteration of EM. Also returns the log likelihood before it, up to a constant."""
        level = self.estimate(counts).to_native(len(self._data.rules))
        likelihood, rules, words = self._data.trees.count(level)
        kept, width = rules.sum(1) >= MIN_ROW_COUNT, counts.rules.shape[1]
        words = words[: len(counts.words), :width]
        return likelihood, Counts(counts.substates, counts.rows[kept], rules[kept, :width], words)

    def estimate(self, counts: Counts) -> Level:
        """The M step: smoothed relative frequencies."""
        data, settings = self._data, self._settings
        exists = (np.arange(counts.rules.shape[1]) < counts.substates[:, None]).astype(np.float32)
        totals = self._totals(counts)
        parents = self._parents(counts)
        weights = counts.rules * _divide(exists, totals)[parents]
        mean = weights.sum(1, keepdims=True) * _divide(exists, exists.sum(1, keepdims=True))[parents]
        weights += settings.rule_smoothing * (mean - weights)

        # P(substate | tag, key), with each key backing off to the next wider signature.
        pooled = data.pool @ counts.words
        sums = pooled.sum(1, keepdims=True)
        priors = _divide(totals, totals.sum(1, keepdims=True))[data.entry_tags]
        shares = np.empty_like(pooled)
        for depth, entries in enumerate(data.by_depth):
            wider = shares[data.backoffs[entries]] if depth else priors[entries]
            shares[entries] = (pooled[entries] + BACKOFF_COUNT * wider) / (sums[entries] + BACKOFF_COUNT)
        shares += settings.word_smoothing * (priors - shares)
        # By Bayes' rule, P(key | substate) / P(key) = P(tag | key) P(substate | tag, key) / P(substate).
        shares *= sums / data.key_counts[:, None]
        shares *= _divide(exists * data.word_counts.sum(), totals)[data.entry_tags]
        return Level(counts.rows, weights, shares)

    def split(self, counts: Counts) -> Counts:
        """Substate i of every symbol but the root becomes 2i and 2i + 1."""
        substates = 2 * counts.substates
        substates[-1] = 1
        # A missing child is numbered -1, like the root, and so is not split either.
        limits = substates[self._data.rules[counts.rows[:, 0], 1:]]
        halves = np.array([(0, 0), (0, 1), (1, 0), (1, 1)], np.int32)
        children = 2 * counts.rows[:, None, 1:] + halves
        exists = (children < limits[:, None]).all(2)
        origins = np.nonzero(exists)[0]
        rows = np.column_stack([counts.rows[origins, 0], children[exists]])
        order = sort_rows(rows)
        rules = (counts.rules / exists.sum(1, keepdims=True, dtype=np.float32))[origins[order]]

        def halve(table: Floats, symbols: Integers) -> Floats:
            noise = 1 + NOISE * (2 * self._random.random((len(table), 2 * table.shape[1]), np.float32) - 1)
            table = table.repeat(2, axis=1)
            table *= noise / 2
            table[substates[symbols] == 1, :2] *= np.array([2, 0], np.float32)
            return table

        parents = self._data.rules[rows[order, 0], 0]
        return Counts(substates, rows[order], halve(rules, parents), halve(counts.words, self._word_tags))

    def merge(self, counts: Counts) -> Counts:
        """Undo the splits whose undoing loses the least likelihood."""
        data, totals = self._data, self._totals(counts)
        width = totals.shape[1]
        shares = _divide(totals, (totals[:, ::2] + totals[:, 1::2]).repeat(2, axis=1))
        level = self.estimate(counts).to_native(len(data.rules))
        losses = data.trees.merge_losses(level, shares)[:, : width // 2]
        candidates = np.argwhere(np.arange(1, width, 2) < counts.substates[:, None])
        cheapest = np.argsort(losses[tuple(candidates.T)], kind="stable")
        symbol, pair = candidates[cheapest[: int(self._settings.merge * len(candidates))]].T
        starts = np.arange(width) < counts.substates[:, None]
        starts[symbol, 2 * pair + 1] = False
        substates = starts.sum(1, dtype=np.int32)
        renumbered = starts.cumsum(1, dtype=np.int32) - 1

        def merge_columns(table: Floats, symbols: Integers) -> Floats:
            result = np.zeros((len(table), substates.max()), np.float32)
            for column in range(width):
                result[np.arange(len(table)), renumbered[symbols, column]] += table[:, column]
            return result

        rows = counts.rows.copy()
        rows[:, 1:] = renumbered[data.rules[rows[:, 0], 1:], rows[:, 1:]]
        rows, groups = np.unique(rows, axis=0, return_inverse=True)
        rules = _sum_groups(merge_columns(counts.rules, self._parents(counts)), groups.ravel(), len(rows))
        order = sort_rows(rows)
        return Counts(substates, rows[order], rules[order], merge_columns(counts.words, self._word_tags))

    def _parents(self, counts: Counts) -> Integers:
        return self._data.rules[:, 0].take(counts.rows[:, 0])

    def _totals(self, counts: Counts) -> Floats:
        """The expected count of each symbol's substates."""
        symbols = len(counts.substates)
        as_parent = _sum_groups(counts.rules, self._parents(counts), symbols)
        return as_parent + _sum_groups(counts.words, self._word_tags, symbols)


def _sum_groups(table: Floats, groups: NDArray[np.integer], size: int) -> Floats:
    ones = np.ones(len(groups), np.float32)
    sums: Floats = csr_array((ones, groups, np.arange(len(groups) + 1)), (len(groups), size)).T @ table
    return sums


def _divide(above: Floats, below: Floats) -> Floats:
    quotient: Floats = np.divide(above, np.maximum(below, 1e-10))
    return quotient
