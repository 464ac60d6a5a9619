"""Every metric for several systems' outputs, as a table, JSON, CSV or LaTeX."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

from tabulate import tabulate

from f2s.errors import UserError
from f2s.progress import progress
from f2s.text.lines import check_parallel
from f2s.text.tables import as_text
from f2s.tune.metrics import Bleu, Chrf, Floats, Length, Metric, Ribes, Ter
from f2s.tune.score import signature, tokenise_alike
from f2s.tune.significance import SAMPLES, Estimate, estimate

TITLES = {"bleu": "BLEU", "ribes": "RIBES", "chrf": "chrF", "ter": "TER", "length_ratio": "Length ratio"}
_MEASURES: dict[str, tuple[Metric, Callable[[Floats], Floats]]] = {
    "bleu": (Bleu(), Bleu().score),
    "ribes": (Ribes(), Ribes().score),
    "chrf": (Chrf(), Chrf().score),
    "ter": (Ter(), Ter().error_rate),
    "length_ratio": (Length(), Length().ratio),
}


@dataclass(frozen=True)
class Comparison:
    systems: dict[str, dict[str, Estimate]]
    """By name and metric. The first system is the baseline."""
    signature: str
    samples: int

    def render(self, format: str) -> str:
        if format == "json":
            return json.dumps(asdict(self), indent=2, ensure_ascii=False)
        if format == "csv":
            return self._csv()
        style = "latex_booktabs" if format == "latex" else "simple"
        table = tabulate(self.rows(), "firstrow", style, disable_numparse=True)
        if format == "latex":
            # A row that starts with [ or * would be read as an option of the \\ before it.
            return (
                table.replace("±", r"$\pm$")
                .replace("\\\\\n [", "\\\\\n {}[")
                .replace("\\\\\n *", "\\\\\n {}*")
            )
        return f"{table}\n\n± is the standard deviation over seeds. Intervals are 95%.\n{self.signature}"

    def rows(self) -> Iterator[list[str]]:
        """The header, and then a row for each metric and system."""
        yield ["Metric", "System", "Runs", "Mean", "Interval", "Difference", "Interval", "p"]
        for metric, title in TITLES.items():
            digits = 3 if metric == "length_ratio" else 2
            for number, (name, estimates) in enumerate(self.systems.items()):
                one = estimates[metric]
                yield [
                    "" if number else title,
                    name,
                    str(len(one.runs)),
                    f"{one.mean:.{digits}f}" + ("" if one.spread is None else f" ± {one.spread:.{digits}f}"),
                    _interval(one.interval, f".{digits}f"),
                    "" if one.difference is None else f"{one.difference:+.{digits}f}",
                    _interval(one.difference_interval, f"+.{digits}f"),
                    "" if one.p is None else f"{one.p:.3f}",
                ]

    def _csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        text.write("system,metric,runs,mean,spread,low,high,difference,difference_low,difference_high,p\n")
        for name, estimates in self.systems.items():
            cell = as_text(name)
            for metric, one in estimates.items():
                against = one.difference, *(one.difference_interval or (None, None)), one.p
                writer.writerow([cell, metric, len(one.runs), one.mean, one.spread, *one.interval, *against])
        return text.getvalue().rstrip("\n")


def _interval(ends: tuple[float, float] | None, form: str) -> str:
    return f"{ends[0]:{form}} to {ends[1]:{form}}" if ends else ""


def compare_outputs(
    systems: Mapping[str, Sequence[Sequence[str]]],
    references: Sequence[Sequence[str]],
    lang: str,
    tokenized: bool,
    samples: int = SAMPLES,
) -> Comparison:
    """A system has the lines of each of its runs."""
    named = [(name, lines) for name, runs in systems.items() for lines in runs]
    if not named or not references or not references[0]:
        raise UserError("there is nothing to compare: expected at least one translation and its reference")
    check_parallel(
        *(("a reference", len(lines)) for lines in references), *((n, len(lines)) for n, lines in named)
    )
    texts, tokeniser = tokenise_alike([*references, *(lines for _, lines in named)], lang, tokenized)
    by_sentence = list(zip(*texts[: len(references)], strict=True))
    results: dict[str, dict[str, Estimate]] = {name: {} for name in systems}
    for key, (metric, score) in progress(_MEASURES.items(), "Scoring", unit="metrics"):
        tables: dict[str, list[Floats]] = {name: [] for name in systems}
        for (name, _), output in zip(named, texts[len(references) :], strict=True):
            tables[name].append(metric.corpus_statistics(output, by_sentence))
        for name, found in estimate(tables, score, samples).items():
            results[name][key] = found
    return Comparison(results, signature(len(references), tokeniser), samples)
