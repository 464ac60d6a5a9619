"""report.html: one self-contained page about an experiment."""

from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from f2s.experiment.pipeline import Pipeline
from f2s.text.lines import read_lines, write_lines

SYSTEMS = {"test_without_rerank": "Without reranking", "test_with_rnnlm": "With the RNN LM", "test": "Final"}
"""The keys of results.json that hold test scores, and their titles."""

_MOST_SENTENCES = 5000


def systems(results: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The test scores by title. Without reranking there is only the final system."""
    keys = ["test"] if results["config"]["no_rerank"] else SYSTEMS
    return {SYSTEMS[key]: results[key] for key in keys if key in results}


def write_report(path: Path, pipeline: Pipeline, results: dict[str, Any]) -> None:
    sentences = []
    if test := pipeline.data.test_corpus:
        sentences = list(
            islice(zip(test.pairs(), read_lines(pipeline.translations), strict=True), _MOST_SENTENCES)
        )
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"))
    write_lines(path, [template.render(results, systems=systems(results), sentences=sentences)])
