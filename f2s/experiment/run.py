"""Running an experiment in its folder."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import SAVED, Config
from f2s.experiment.migration import adopt_unlisted
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.results import Results, summarise
from f2s.experiment.stages import EXPERIMENT, Runner, Stage, needed_for
from f2s.experiment.training import Training
from f2s.files import locked, remove_partial
from f2s.folders import Folder
from f2s.text.lines import write_lines
from f2s.workers import Workers

LOCK = ".f2s-lock"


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
    pipeline = Pipeline(config, training := Training(config, workers))
    everything = final_stages(pipeline)
    names, goal = [stage.name for stage in everything], until or only
    tests = [test.name for test in pipeline.tests]
    if goal is not None and goal not in names and not (only == "test" and tests):
        raise UserError(f"this experiment has no stage {goal!r}: expected one of {', '.join(names)}")
    if (until and only) or (again and not goal):
        raise UserError("name one stage, with either --until or --stage")
    named = tests if only == "test" else [goal] if goal else []
    goals = names[: names.index(until) + 1] if until else named or names

    stages = needed_for(goals, everything)
    with claim_experiment(training.folder, everything, training.data.files):
        runner = Runner(stages, named if again else ())
        runner.check()
        with training.folder.file(config.out / SAVED) as path:
            config.save(path)
        results = summarise(config, {stage.name: runner.run(stage) for stage in stages})
        if len(stages) == len(everything):
            from f2s.experiment.report import write_report

            with training.folder.writing() as new:
                write_lines(new / "results.json", [json.dumps(results, indent=2)])
                write_report(new / "report.html", pipeline, results)
    return results


def final_stages(pipeline: Pipeline) -> list[Stage]:
    """Without those that the user's own files make needless."""
    return needed_for(["model", *(test.name for test in pipeline.tests)], list(pipeline.stages()))


@contextmanager
def claim_folder(path: Path) -> Iterator[Folder]:
    """Make the folder an experiment's, unless it holds something else or another run is using it."""
    folder = Folder(path, EXPERIMENT)
    folder.check_is_ours()
    with locked(path / LOCK, path):
        folder.adopt()
        yield folder


@contextmanager
def claim_experiment(folder: Folder, stages: Sequence[Stage], inputs: Sequence[Path]) -> Iterator[None]:
    """`inputs` are the user's files."""
    outputs = [output.resolve() for stage in stages for output in stage.outputs]
    for path in inputs:
        if any(map(path.resolve().is_relative_to, outputs)):
            raise UserError(f"the experiment would overwrite {path}: move it, or name another --out")
    with claim_folder(folder.path):
        for one in {stage.folder for stage in stages}:
            one.recover()
            for path in one.path, one.path / "work", one.path / "work/checkpoints":
                remove_partial(path)
        adopt_unlisted(stages)
        yield
