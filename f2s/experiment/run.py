"""Running an experiment in its folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.report import write_report
from f2s.experiment.stages import Record, Runner
from f2s.files import check_output_folder, remove_partial
from f2s.text.lines import write_lines

MARKER = ".f2s-experiment"


def run_experiment(config: Config, threads: int = 1, until: str | None = None) -> dict[str, Any]:
    """Run the stages that are out of date, up to `until`, and return what results.json then holds."""
    pipeline = Pipeline(config, threads)
    stages = list(pipeline.stages())
    names = [stage.name for stage in stages]
    if until is not None and until not in names:
        raise UserError(f"this experiment has no stage {until!r}: expected one of {', '.join(names)}")
    _check_inputs_are_safe(pipeline)

    with claim_folder(config.out):
        remove_partial(config.out)
        remove_partial(pipeline.work)
        runner = Runner(pipeline.work)
        records = {stage.name: runner.run(stage) for stage in stages[: names.index(until or names[-1]) + 1]}
        results = _results(config, records)
        if until in (None, names[-1]):
            write_lines(config.out / "results.json", [json.dumps(results, indent=2)])
            write_report(config.out / "report.html", pipeline, results)
    return results


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    """Make the folder an experiment's, unless it holds something else or another run is using it."""
    check_output_folder(folder, MARKER)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"another f2s is running in {folder}: wait for it, or name another folder") from None
    with lock:
        yield


def _check_inputs_are_safe(pipeline: Pipeline) -> None:
    ours = [path.resolve() for path in (pipeline.work, pipeline.model, pipeline.translations)]
    data = pipeline.data
    for corpus in filter(None, (*data.training, data.dev_corpus, data.test_corpus)):
        for path in corpus.files:
            if any(path.resolve().is_relative_to(output) for output in ours):
                raise UserError(f"the experiment would overwrite {path}: move it, or name another --out")


def _results(config: Config, records: dict[str, Record]) -> dict[str, Any]:
    results = {name: record["result"] for name, record in records.items()}
    test = dict(results.get("test", {}))
    scores = test.pop("scores", {})
    results["test"] = test or None
    return {
        **scores,
        "seconds": {name: record["seconds"] for name, record in records.items()},
        "cpu_seconds": {name: record["cpu_seconds"] for name, record in records.items()},
        "stages": {name: result for name, result in results.items() if result is not None},
        "config": config.model_dump(mode="json"),
    }
