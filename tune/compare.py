"""Every metric for several systems' outputs, as a table, JSON, CSV or LaTeX."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from tabulate import tabulate

from f2s.text.tables import as_text
from f2s.tune.metrics import Floats
from f2s.tune.score import Measure, Outputs
from f2s.tune.significance import SAMPLES, Estimate, estimate

COMPARED = "bleu", "ribes", "chrf", "chrf++", "ter", "length_ratio"


@dataclass(frozen=True)
class Systems:
    outputs: Outputs
    runs: Mapping[str, Sequence[int]]
    """Each system's places among the outputs. The first system is the baseline."""
    measures: Mapping[str, Measure]

    def means(self, values: Floats) -> Floats:
        """From a value for each output to one for each system, along the first axis."""
        return np.array([values[list(own)].mean(axis=0) for own in self.runs.values()])


def runs_of(names: Sequence[str]) -> dict[str, list[int]]:
    """Outputs with one name are runs of one system."""
    return {name: [at for at, own in enumerate(names) if own == name] for name in names}


@dataclass(frozen=True)
class Correlation:
    """Of a metric with people's ratings. It is None where it is not defined."""

    by_system: float | None
    """Pearson's r."""
    by_sentence: float | None
    """Kendall's tau-b, over all rated translations."""

    @classmethod
    def of(cls, measure: Measure, ratings: Floats) -> "Correlation":
        """`ratings` is [output, line], with NaN for none."""
        from scipy.stats import kendalltau, pearsonr

        is_rated, sign = ~np.isnan(ratings), 1 if measure.metric.higher_is_better else -1
        outputs = is_rated.any(axis=1)
        pairs = (
            (pearsonr, measure.values[outputs], np.nanmean(ratings[outputs], axis=1)),
            (kendalltau, measure.sentences[is_rated], ratings[is_rated]),
        )
        return cls(
            *(
                float(test(sign * ours, theirs)[0])
                if len(ours) > 2 and np.ptp(ours) and np.ptp(theirs)
                else None
                for test, ours, theirs in pairs
            )
        )


class Comparison:
    def __init__(self, systems: Systems, samples: int = SAMPLES, ratings: Floats | None = None) -> None:
        self._measures, self.samples = systems.measures, samples
        self.signature = systems.outputs.signature(systems.measures)
        self.systems: dict[str, dict[str, Estimate]] = {name: {} for name in systems.runs}
        """By name and metric."""
        for key, measure in systems.measures.items():
            tables = {name: [measure.statistics[at] for at in own] for name, own in systems.runs.items()}
            for name, found in estimate(tables, measure.metric.value, samples).items():
                self.systems[name][key] = found
        self.correlations = {
            key: Correlation.of(measure, ratings)
            for key, measure in systems.measures.items()
            if ratings is not None and measure.metric.higher_is_better is not None
        }

    def render(self, format: str) -> str:
        if format == "json":
            figures = {
                name: getattr(self, name) for name in ("systems", "signature", "samples", "correlations")
            }
            return json.dumps(figures, indent=2, ensure_ascii=False, default=asdict)
        if format == "csv":
            return self._csv()
        style = "latex_booktabs" if format == "latex" else "simple"
        parts = [self.rows(), *([self.correlation_rows()] if self.correlations else [])]
        table = "\n\n".join(tabulate(rows, "firstrow", style, disable_numparse=True) for rows in parts)
        if format == "latex":
            # A row that starts with [ or * would be read as an option of the \\ before it.
            return (
                table.replace("±", r"$\pm$")
                .replace("\\\\\n [", "\\\\\n {}[")
                .replace("\\\\\n *", "\\\\\n {}*")
            )
        return f"{table}\n\n± is the standard deviation over seeds. Intervals are 95%.\n{self.signature}"

    def rows(self, *metrics: str) -> Iterator[list[str]]:
        """The header, and then a row for each metric and system."""
        yield ["Metric", "System", "Runs", "Mean", "Interval", "Difference", "Interval", "p"]
        for key in metrics or self._measures:
            title, digits = self._measures[key].metric.title, self._measures[key].digits
            for number, (name, estimates) in enumerate(self.systems.items()):
                one = estimates[key]
                yield [
                    "" if number else title,
                    name,
                    str(len(one.runs)),
                    f"{one.mean:.{digits}f}" + ("" if one.spread is None else f" ± {one.spread:.{digits}f}"),
                    _interval(one.interval, f".{digits}f"),
                    "" if one.difference is None else f"{one.difference:+.{digits}f}",
                    _interval(one.difference_interval, f"+.{digits}f"),
                    "" if one.p is None else f"{one.p:.3f}" if one.p >= 0.0005 else f"{one.p:.5f}",
                ]

    def correlation_rows(self) -> Iterator[list[str]]:
        yield ["Correlation with the ratings", "By system (Pearson)", "By sentence (Kendall)"]
        for key, found in self.correlations.items():
            cells = ("-" if value is None else f"{value:.3f}" for value in vars(found).values())
            yield [self._measures[key].metric.title, *cells]

    def _csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        text.write("system,metric,runs,mean,spread,low,high,difference,difference_low,difference_high,p\n")
        for name, estimates in self.systems.items():
            for metric, one in estimates.items():
                against = one.difference, *(one.difference_interval or (None, None)), one.p
                alone = len(one.runs), one.mean, one.spread, *one.interval
                writer.writerow([as_text(name), as_text(metric), *alone, *against])
        return text.getvalue().rstrip("\n")


def _interval(ends: tuple[float, float] | None, form: str) -> str:
    return f"{ends[0]:{form}} to {ends[1]:{form}}" if ends else ""
