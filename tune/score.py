"""Score a file's worth of translations, or several for one source."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from sacrebleu import __version__ as sacrebleu_version

from f2s._native.tokens import numbered
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.languages import language
from f2s.text.lines import check_parallel, split_tokens
from f2s.tune.metrics import METRICS, Floats, Metric, Neural, Text, checked_terms, metric_of
from f2s.tune.terms import Term, anchored
from f2s.tune.tokens import Scoring, Texts

MAX_TOKENS = 50_000
"""In a line. RIBES takes time for the square of it."""
DEFAULT = "bleu", "ribes", "length_ratio", "chrf++"

Lines = Sequence[str]
_ByLine = tuple[list[NBestList], list[list[list[str]]]]


@dataclass(frozen=True)
class Measure:
    metric: Metric
    statistics: Floats
    """[output, line, statistic]"""

    @property
    def values(self) -> Floats:
        return self.metric.value(self.statistics.sum(axis=1))

    @property
    def sentences(self) -> Floats:
        return self.metric.sentences(self.statistics)

    @property
    def digits(self) -> int:
        """After the point. A metric in unknown units gets four that are significant."""
        size = abs(self.values).max() or 1
        return self.metric.digits or int(np.clip(3 - np.floor(np.log10(size)), 0, 12))


class Outputs:
    """Translations of one test set, line for line with its references."""

    def __init__(
        self,
        outputs: Sequence[Lines],
        references: Sequence[Lines],
        scoring: Scoring,
        sources: Lines | None = None,
        threads: int = 1,
    ) -> None:
        if not (outputs and references and any(map(len, (*outputs, *references)))):
            raise UserError("there is nothing to score: expected at least one translation and its reference")
        check_parallel(
            *(("the output", len(lines)) for lines in outputs),
            *(("a reference", len(lines)) for lines in references),
            *([("the source", len(sources))] if sources is not None else []),
        )
        self.outputs, self.references, self.sources = outputs, references, sources
        self.scoring, self._threads = scoring, threads
        self._spaced, self.tokeniser = scoring.spaced([*outputs, *references])
        for number, lines in enumerate(zip(*self._spaced, strict=True), 1):
            if max(map(len, lines)) > MAX_TOKENS and max(map(len, map(split_tokens, lines))) > MAX_TOKENS:
                raise UserError(f"line {number} has more tokens than the limit of {MAX_TOKENS:,} for scoring")

    @cached_property
    def tokens(self) -> list[list[list[str]]]:
        return [list(map(split_tokens, text)) for text in self._spaced[: len(self.outputs)]]

    @cached_property
    def reference_tokens(self) -> list[list[str]]:
        """Of the first."""
        return list(map(split_tokens, self._spaced[len(self.outputs)]))

    def signature(self, measures: Mapping[str, Measure]) -> str:
        """How the scores were computed, in sacreBLEU's notation."""
        models = "".join(f"|bertscore:{one.metric.model}" for one in measures.values() if one.metric.model)
        case, size = "lc" if self.scoring.lowercase else "mixed", len(self.references)
        return (
            f"nrefs:{size}|case:{case}|eff:no|tok:{self.tokeniser}|smooth:exp|version:{sacrebleu_version}"
            + models
        )

    def measures(self, metrics: Sequence[str]) -> dict[str, Measure]:
        """By name. Each term of a sum counts as one. A function goes by its own, unless that is taken."""
        terms = dict.fromkeys(
            term._replace(weight=1) for text in metrics for term in checked_terms(anchored(text, Path()))
        )
        names = [*METRICS, "signature", *(term.name for term in terms)]
        found = {
            term.name if term.place and names.count(term.name) == 1 else str(term): self._metric(term)
            for term in terms
        }
        for (name, metric), term in zip(found.items(), terms, strict=True):
            metric.title = name if term.place else metric.title or name
        return {name: Measure(metric, self._statistics(metric)) for name, metric in found.items()}

    def _metric(self, term: Term) -> Metric:
        lang = self.scoring.lang
        return metric_of(term, bool(lang) and language(lang).is_learned, Neural(lang, self._threads))

    def _statistics(self, metric: Metric) -> Floats:
        lists, references = self._as_typed if metric.is_of_characters else self._tokenised
        sources = self.sources or [""] * len(lists)
        texts = map(Text, sources, zip(*self.references, strict=True), zip(*self.outputs, strict=True))
        return np.stack(metric.tables(lists, references, list(texts)), axis=1)

    @cached_property
    def _tokenised(self) -> _ByLine:
        return self._by_line(self._spaced)

    @cached_property
    def _as_typed(self) -> _ByLine:
        return self._by_line(self.scoring.as_typed([*self.outputs, *self.references]))

    def _by_line(self, texts: Texts) -> _ByLine:
        """A line's translations make one list, so that its references are indexed once."""
        size, nothing = len(self.outputs), np.empty((len(self.outputs), 0))
        lists = [NBestList(*numbered(own), (), nothing) for own in zip(*texts[:size], strict=True)]
        return lists, [list(map(split_tokens, own)) for own in zip(*texts[size:], strict=True)]


def with_length(metrics: Sequence[str]) -> list[str]:
    """Each term, and just one length ratio, since a score means little without it."""
    names = [str(term) for text in metrics for term in checked_terms(text)]
    lengths = "length", "length_ratio"
    first = next((name for name in names if name in lengths), "length_ratio")
    return list(dict.fromkeys(first if name in lengths else name for name in [*names, first]))


def summary(scores: Iterable[tuple[str, float, int]]) -> str:
    """Each has a title, and its digits."""
    return "  ".join(
        f"{title.replace('Length ratio', 'length ratio')} {value:5.{digits}f}"
        for title, value, digits in scores
    )


@dataclass(frozen=True)
class Scores:
    bleu: float
    ribes: float
    length_ratio: float
    """In words for English, Japanese and Chinese, and otherwise in characters."""
    chrf_plus_plus: float
    signature: str

    def __str__(self) -> str:
        titles, values = ("BLEU", "RIBES", "Length ratio", "chrF++"), vars(self).values()
        return summary(zip(titles, values, (2, 2, 3, 2), strict=False))

    def as_json(self) -> dict[str, float | str]:
        return dict(zip((*DEFAULT, "signature"), vars(self).values(), strict=True))

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        return cls(*(values[name] for name in (*DEFAULT, "signature")))


def score_corpus(hypotheses: Lines, references: Sequence[Lines], lang: str, tokenized: bool) -> Scores:
    """Cased scores. `references` holds one sequence of lines for each reference translation."""
    outputs = Outputs([hypotheses], references, Scoring(lang, tokenized))
    bleu, ribes, length, chrf = (float(one.values[0]) for one in outputs.measures(DEFAULT).values())
    return Scores(bleu, ribes, length, chrf, outputs.signature({}))
