"""Running an experiment in its folder."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import SAVED, Config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.results import Results, summarise
from f2s.experiment.stages import Runner, Stage, needed_for
from f2s.experiment.training import Training
from f2s.files import check_output_folder, locked, remove_partial
from f2s.text.lines import write_lines
from f2s.translate.model import PARTS
from f2s.workers import Workers

MARKER, LOCK = ".f2s-experiment", ".lock"


def run_experiment(
    config: Config,
    workers: Workers = Workers(),
    until: str | None = None,
    only: str | None = None,
    again: bool = False,
) -> Results:
    """Run the stages that are out of date, and return what results.json then holds.

    `until` stops after a stage. `only` runs a stage and what it needs. `again` runs that one in any case.
    """
    pipeline = Pipeline(config, Training(config, workers))
    everything = final_stages(pipeline)
    names, goal = [stage.name for stage in everything], until or only
    tests = [test.name for test in pipeline.tests]
    if goal is not None and goal not in names and not (only == "test" and tests):
        raise UserError(f"this experiment has no stage {goal!r}: expected one of {', '.join(names)}")
    if (until and only) or (again and not goal):
        raise UserError("name one stage, with either --until or --stage")
    named = tests if only == "test" else [goal] if goal else []
    goals = names[: names.index(until) + 1] if until else named or names

    with claim_experiment(pipeline):
        config.save(config.out / SAVED)
        runner, stages = Runner(), needed_for(goals, everything)
        records = {stage.name: runner.run(stage, again and stage.name in named) for stage in stages}
        results = summarise(config, records)
        if len(stages) == len(everything):
            from f2s.experiment.report import write_report

            write_lines(config.out / "results.json", [json.dumps(results, indent=2)])
            write_report(config.out / "report.html", pipeline, results)
    return results


def final_stages(pipeline: Pipeline) -> list[Stage]:
    """Without those that the user's own files make needless."""
    return needed_for(["model", *(test.name for test in pipeline.tests)], list(pipeline.stages()))


@contextmanager
def claim_folder(folder: Path) -> Iterator[None]:
    """Make the folder an experiment's, unless it holds something else or another run is using it."""
    check_output_folder(folder, MARKER)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
    with locked(folder / LOCK, folder):
        yield


@contextmanager
def claim_experiment(pipeline: Pipeline) -> Iterator[None]:
    config = pipeline.config
    _check_inputs_are_safe(pipeline.training.data.files, pipeline.outputs)
    with claim_folder(config.out):
        for path in pipeline.model.glob("[!.]*"):
            if path.name not in PARTS:
                raise UserError(f"{path} is not part of a model, and would be lost with this one: move it")
        for folder in (config.out, pipeline.work, pipeline.work / "checkpoints"):
            remove_partial(folder)
        yield


def _check_inputs_are_safe(inputs: Sequence[Path], outputs: Sequence[Path]) -> None:
    for path in inputs:
        if any(path.resolve().is_relative_to(output.resolve()) for output in outputs):
            raise UserError(f"the experiment would overwrite {path}: move it, or name another --out")
