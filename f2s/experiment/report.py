"""report.html: one self-contained page about an experiment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from f2s.experiment import charts
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.results import TITLES, Results, scores_by_set
from f2s.experiment.testing import SYSTEMS, Test, derivation_in
from f2s.pages import render
from f2s.text.lines import write_lines
from f2s.tune.terms import title_of
from f2s.tune.tokens import Scoring

_MOST_SENTENCES, _MOST_UNKNOWN = 5000, 100


@dataclass(frozen=True)
class _Column:
    """One system's translations of a test set."""

    texts: list[str]
    derivations: list[list[tuple[str, str, list[int]]]] | None = None


def write_report(path: Path, pipeline: Pipeline, results: Results) -> None:
    views, scores = [], scores_by_set(results)
    for test in pipeline.tests:
        rows = list(islice(test.rows(), _MOST_SENTENCES))
        earlier = {TITLES[key]: name for key, name in SYSTEMS.items() if key != "test"}
        columns = {
            title: _Column([row["choices"][name] for row in rows])
            for title, name in earlier.items()
            if title in scores.get(test.name, ())
        }
        columns[TITLES["test"]] = _Column([row["text"] for row in rows], list(map(derivation_in, rows)))
        views.append(_view(test, columns, rows, results))
    derivations = [
        {title: column.derivations for title, column in view["columns"].items() if column.derivations}
        for view in views
    ]
    curves = charts.tuning({title_of(pipeline.config.tune.metric): [results["stages"]["tune"]["history"]]})
    page = render(
        "report.html", **results, views=views, curves=curves, derivations=derivations, scores=scores
    )
    write_lines(path, [page])


def _view(
    test: Test, columns: dict[str, _Column], rows: Sequence[dict[str, Any]], results: Results
) -> dict[str, Any]:
    corpus, config = test.held_out.corpus, results["config"]
    sources = list(islice(corpus.lines(0), len(rows)))
    references = next(iter(test.held_out.references()), [])[: len(rows)]
    texts = [references, *(column.texts for column in columns.values())]
    tokens = Scoring(config["trg"], config["tokenized"]).tokenise(texts)
    wanted, *found = (list(map(len, text)) for text in tokens)
    return {
        "name": test.name,
        "size": corpus.size,
        "counts": results["stages"][test.name],
        "sources": sources,
        "references": references,
        "columns": columns,
        "lengths": charts.lengths(dict(zip(columns, found, strict=True)), wanted) if references else "",
        "unknown": Counter(word for row in rows for word in row["unknown"]).most_common(_MOST_UNKNOWN),
        "removed": [(number, row["removed"]) for number, row in enumerate(rows, 1) if row["removed"]],
        "doubts": [(number, row["doubts"]) for number, row in enumerate(rows, 1) if row["doubts"]],
    }
