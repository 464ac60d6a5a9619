"""A metric is statistics for each sentence, and a function from their sum to a score from 0 to 100."""

import string
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pkgutil import resolve_name
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from f2s._native import metrics as native
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.tune.terms import Term, terms_of

Floats = NDArray[np.float64]
References = Sequence[Sequence[str]]
"""One sentence's references, each split into tokens."""


class Text(NamedTuple):
    """A sentence as people read it, with each hypothesis of its list."""

    source: str
    references: Sequence[str]
    hypotheses: Sequence[str]


class Neural(NamedTuple):
    """How a metric with a network runs."""

    lang: str = ""
    threads: int = 1
    quick: bool = False
    """Whether half precision will do."""


class Metric(ABC):
    size: int
    """How many statistics a sentence has."""
    title = model = ""
    """Its name in a table, and that of the network that it runs."""
    digits: int | None = 2
    """After the point, in a table."""
    scale = 1.0
    """What `score` multiplies the metric's own units by."""
    higher_is_better: bool | None = True
    """Of its `value`."""
    reads_text = is_of_characters = False
    """Whether it takes finished text, or text as it was typed, in place of a tokeniser's tokens."""
    is_smooth = False
    """Whether one word moves it so little that weights may follow dev closely."""

    @abstractmethod
    def statistics(self, nbest: NBestList, references: References) -> Floats:
        """A row for each hypothesis."""

    @abstractmethod
    def score(self, totals: Floats) -> Floats:
        """Score summed statistics, which lie along the last axis. Higher is better."""

    def value(self, totals: Floats) -> Floats:
        """What is reported, if that is not what tuning raises."""
        return self.score(totals)

    def sentences(self, rows: Floats) -> Floats:
        """The value of each sentence alone."""
        return self.value(rows)

    def tables(
        self, lists: Sequence[NBestList], references: Sequence[References], texts: Sequence[Text] = ()
    ) -> list[Floats]:
        """The `statistics` of many lists. One that `reads_text` needs their texts."""
        return [self.statistics(nbest, theirs) for nbest, theirs in zip(lists, references, strict=True)]

    def relaxed(self) -> "Metric":
        """The same statistics, scored without any term that holds the length."""
        return self

    def corpus_statistics(
        self, hypotheses: Sequence[Sequence[str]], references: Sequence[References]
    ) -> Floats:
        """A row for each sentence, given the tokens of its one hypothesis."""
        rows = [
            self.statistics(NBestList.of([tokens], (), [()]), theirs)
            for tokens, theirs in zip(hypotheses, references, strict=True)
        ]
        return np.array(rows).reshape(len(rows), self.size)


class Bleu(Metric):
    """BLEU as in sacreBLEU. The statistics: 4 match counts, 4 n-gram counts, the reference length."""

    size, title = 9, "BLEU"

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        return native.bleu(nbest.words, nbest.tokens, nbest.offsets, references)

    def score(self, totals: Floats) -> Floats:
        matches, ngrams = np.moveaxis(totals[..., :4], -1, 0), np.moveaxis(totals[..., 4:8], -1, 0)
        defined = (matches[0] > 0) & (ngrams[3] > 0)
        if not matches.all():  # The first order with no match counts for 1/2, the next for 1/4, and so on.
            matches = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=0))
        with np.errstate(divide="ignore", invalid="ignore"):
            precision = np.sqrt(np.sqrt((matches / ngrams).prod(axis=0)))
            brevity = np.exp(np.minimum(0, 1 - totals[..., 8] / ngrams[0]))
            return np.where(defined, 100 * precision * brevity, 0.0)

    def sentences(self, rows: Floats) -> Floats:
        """An order that a sentence is too short for does not count."""
        is_absent = np.concatenate([rows[..., 4:8] == 0] * 2 + [rows[..., :1] < 0], axis=-1)
        brevity = np.exp(np.minimum(0, 1 - rows[..., 8] / rows[..., 4].clip(1)))
        filled = np.where(is_absent & (rows[..., 4:5] > 0), 1, rows) * (np.arange(9) < 8)
        orders = np.count_nonzero(rows[..., 4:8], axis=-1).clip(1)
        return np.asarray(100 * brevity * (self.score(filled) / 100) ** (4 / orders))


class Ribes(Metric):
    """RIBES as NTT's script computes it, with case kept. The statistics: the sentence's score, and 1."""

    size, title = 2, "RIBES"

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        return native.ribes(nbest.words, nbest.tokens, nbest.offsets, references)

    def score(self, totals: Floats) -> Floats:
        return np.asarray(100 * totals[..., 0] / np.maximum(totals[..., 1], 1))


class Chrf(Metric):
    """chrF as in sacreBLEU. The statistics: for 6 orders, matched n-grams, the output's, the reference's."""

    size, title, is_smooth, is_of_characters = 18, "chrF", True, True
    _count = staticmethod(native.chrf)

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        texts = ["".join(map(_with_spaces, tokens)) for tokens in references]
        return self._count(list(map(_with_spaces, nbest.words)), nbest.tokens, nbest.offsets, texts)

    def score(self, totals: Floats) -> Floats:
        matches, ours, theirs = np.split(totals, 3, axis=-1)
        precision, recall = ((matches / np.maximum(counts, 1e-9)).sum(axis=-1) for counts in (ours, theirs))
        orders = np.count_nonzero(ours, axis=-1)
        return np.asarray(500 * precision * recall / np.maximum((4 * precision + recall) * orders, 1e-30))


class ChrfPlusPlus(Chrf):
    """Words and pairs of words are two further orders."""

    size, title = 24, "chrF++"
    _count = staticmethod(native.chrf_with_words)


@lru_cache(1 << 16)
def _with_spaces(text: str) -> str:
    """chrF++ splits one mark off a word: from its end, or else from its start."""

    def split(word: str) -> str:
        if len(word) > 1 and word[-1] in string.punctuation:
            return f"{word[:-1]} {word[-1]} "
        return f"{word[0]} {word[1:]} " if len(word) > 1 and word[0] in string.punctuation else f"{word} "

    return "".join(map(split, text.split()))


class Ter(Metric):
    """100 less TER, so that higher is better. The statistics: the edits, and the reference length."""

    size, title, higher_is_better = 2, "TER", False

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        return native.ter(nbest.words, nbest.tokens, nbest.offsets, references)

    def score(self, totals: Floats) -> Floats:
        return 100 - self.value(totals)

    def value(self, totals: Floats) -> Floats:
        edits, length = totals[..., 0], totals[..., 1]
        return np.asarray(100 * edits / np.where(length > 0, length, np.maximum(edits, 1)))


class Length(Metric):
    """100 where the output is as long as the references. 1% off loses 0.25, 2% loses 1, and 5% loses 6.

    The statistics: the two lengths, in words as BLEU counts them, or in characters other than spaces.
    """

    size, title, digits, higher_is_better = 2, "Length ratio", 3, None

    def __init__(self, characters: bool = False) -> None:
        self.characters = characters

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        ours, theirs = np.diff(nbest.offsets), np.array(sorted(map(len, references)))
        if self.characters:
            before = np.append(0, np.cumsum(np.array(list(map(len, nbest.words)), int)[nbest.tokens]))
            ours, theirs = np.diff(before[nbest.offsets]), np.sort([sum(map(len, one)) for one in references])
        return np.column_stack([ours, theirs[abs(ours[:, None] - theirs).argmin(axis=1)]]).astype(float)

    def score(self, totals: Floats) -> Floats:
        return np.asarray(100 / (1 + 25 * np.log(np.maximum(self.value(totals), 1e-9)) ** 2))

    def value(self, totals: Floats) -> Floats:
        return np.asarray(totals[..., 0] / np.where(totals[..., 1] > 0, totals[..., 1], np.inf))


def length_ratio(
    hypotheses: Sequence[Sequence[str]], references: Sequence[References], characters: bool = False
) -> float:
    """Hypothesis words for each reference word, or the same in characters."""
    length = Length(characters)
    return float(length.value(length.corpus_statistics(hypotheses, references).sum(axis=0)))


class WeightedSum(Metric):
    """Its statistics are those of its terms, side by side."""

    def __init__(self, terms: Sequence[tuple[float, Metric]]) -> None:
        self.terms = terms
        self.size = sum(metric.size for _, metric in terms)
        self.is_smooth = any(metric.is_smooth for _, metric in terms)
        self.reads_text = any(metric.reads_text for _, metric in terms)

    def tables(
        self, lists: Sequence[NBestList], references: Sequence[References], texts: Sequence[Text] = ()
    ) -> list[Floats]:
        parts = (metric.tables(lists, references, texts) for _, metric in self.terms)
        return list(map(np.hstack, zip(*parts, strict=True)))

    def statistics(self, nbest: NBestList, references: References) -> Floats:
        return np.hstack([metric.statistics(nbest, references) for _, metric in self.terms])

    def score(self, totals: Floats) -> Floats:
        result, begin = np.zeros(totals.shape[:-1]), 0
        for weight, metric in self.terms:
            result += weight * metric.score(totals[..., begin : begin + metric.size])
            begin += metric.size
        return result

    def relaxed(self) -> Metric:
        terms = [(0 if isinstance(metric, Length) else weight, metric) for weight, metric in self.terms]
        return self if terms == list(self.terms) else WeightedSum(terms)


METRICS: dict[str, type[Metric] | str] = {
    "bleu": Bleu,
    "ribes": Ribes,
    "chrf": Chrf,
    "chrf++": ChrfPlusPlus,
    "ter": Ter,
    "length": Length,
    "length_ratio": Length,
}
"""A class in another module is given as "module:Class", since that module imports this one."""


def checked_terms(text: str) -> list[Term]:
    """It loads no model, and runs nobody's code."""
    terms = terms_of(text)
    for term in terms:
        if not term.place and term.name not in (*METRICS, "bertscore"):
            raise UserError(
                f"unknown metric {term.name!r}: expected {', '.join(METRICS)}, bertscore, FILE.py:NAME, "
                "MODULE:NAME, or a sum such as 0.5*bleu+0.5*ribes"
            )
    if not sum(term.weight for term in terms):
        raise UserError(f"the metric {text!r} is always 0: give a term a weight above 0")
    return terms


def metric_of(term: Term, characters: bool, neural: Neural) -> Metric:
    """`characters` is the unit of the term length."""
    if term.place:
        from f2s.tune.functions import OfText, users_function

        return OfText(term.name, users_function(term))
    if term.name == "bertscore":
        from f2s.tune.bertscore import bertscore, model_of
        from f2s.tune.functions import OfText

        name, layer = model_of(term.model, neural.lang)
        return OfText(
            str(term) if term.model else "BERTScore", bertscore(name, layer, neural), f"{name}@{layer}"
        )
    kind = METRICS[term.name]
    kind = resolve_name(kind) if isinstance(kind, str) else kind
    return Length(characters) if kind is Length else kind()


def parse_metric(text: str, characters: bool = False, neural: Neural = Neural()) -> Metric:
    """Read a name, or a sum such as "0.5*bleu+0.5*ribes". Weights are scaled to add up to 1."""
    terms = [(term.weight, metric_of(term, characters, neural)) for term in checked_terms(text)]
    total = sum(weight for weight, _ in terms)
    return terms[0][1] if len(terms) == 1 else WeightedSum([(weight / total, m) for weight, m in terms])
