"""report.html: one self-contained page about an experiment, or about a comparison of its tunings."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from f2s.experiment import charts
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.results import TITLES, Results, scores_by_set
from f2s.experiment.testing import SYSTEMS, Test
from f2s.text.lines import write_lines
from f2s.tune.compare import Comparison
from f2s.tune.score import tokenise_alike

_MOST_SENTENCES, _MOST_UNKNOWN = 5000, 100


@dataclass(frozen=True)
class _Column:
    """One system's translations of a test set."""

    texts: list[str]
    derivations: list[list[tuple[str, str, list[int]]]] | None = None


def write_report(path: Path, pipeline: Pipeline, results: Results) -> None:
    views, scores = [], scores_by_set(results)
    for test in pipeline.tests:
        rows = _read_details(test)
        earlier = {TITLES[key]: name for key, name in SYSTEMS.items() if key != "test"}
        columns = {
            title: _Column([row["choices"][name] for row in rows])
            for title, name in earlier.items()
            if title in scores.get(test.name, ())
        }
        views.append(_view(test, columns | {TITLES["test"]: _final(rows)}, rows, results))
    _write(path, results, {pipeline.config.tune.metric: [results]}, views, scores=scores, comparison=None)


def write_comparison(
    path: Path,
    comparison: Comparison,
    runs: Mapping[str, Sequence[Results]],
    tests: Mapping[str, Sequence[Test]],
) -> None:
    """The sentences are those of each system's first run."""
    details = {title: _read_details(own[0]) for title, own in tests.items()}
    first = next(iter(runs))
    columns = {title: _final(rows) for title, rows in details.items()}
    view = _view(tests[first][0], columns, details[first], runs[first][0])
    _write(path, runs[first][0], runs, [view], scores={}, comparison=comparison)


def _read_details(test: Test) -> list[dict[str, Any]]:
    # Not through read_lines: a long line's derivation may pass its limit.
    with test.details.open("rb") as file:
        return list(map(json.loads, islice(file, _MOST_SENTENCES)))


def _final(rows: Sequence[dict[str, Any]]) -> _Column:
    derivations = [
        [(rule["source"], rule["target"], rule["children"]) for rule in row["details"]["derivation"]]
        for row in rows
    ]
    return _Column([row["text"] for row in rows], derivations)


def _view(
    test: Test, columns: dict[str, _Column], rows: Sequence[dict[str, Any]], results: Results
) -> dict[str, Any]:
    corpus, config = test.held_out.corpus, results["config"]
    sources = list(islice(corpus.lines(0), len(rows)))
    references = next(iter(test.held_out.references()), [])[: len(rows)]
    texts = [references, *(column.texts for column in columns.values())]
    tokens, _ = tokenise_alike(texts, config["trg"], config["tokenized"])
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


def _write(
    path: Path,
    results: Results,
    runs: Mapping[str, Sequence[Results]],
    views: list[dict[str, Any]],
    **more: Any,
) -> None:
    histories = {title: [run["stages"]["tune"]["history"] for run in own] for title, own in runs.items()}
    curves = [
        charts.tuning_curves(histories, "score", "Objective on dev"),
        charts.tuning_curves(histories, "length_ratio", "Length ratio on dev"),
    ]
    derivations = [
        {title: column.derivations for title, column in view["columns"].items() if column.derivations}
        for view in views
    ]
    environment = Environment(
        loader=PackageLoader("f2s.experiment", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.get_template("report.html")
    write_lines(path, [page.render(results, views=views, curves=curves, derivations=derivations, **more)])
