"""Running the systems of a comparison, and keeping its figures and its page."""

import hashlib
import logging
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from f2s.analysis.entries import DOCUMENT, Entries, Entry, Reasons
from f2s.decode.files import read_weights
from f2s.errors import UserError
from f2s.experiment import charts
from f2s.experiment.corpus import HeldOut
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.run import claim_experiment
from f2s.experiment.stages import EXPERIMENT, Record, Runner, Stage, needed_for
from f2s.experiment.sweeps import System, slug
from f2s.experiment.testing import Test, derivation_in, translations_in
from f2s.folders import Folder
from f2s.rerank.manifest import read_tuned
from f2s.text.lines import write_lines
from f2s.translate import model
from f2s.tune.tokens import Scoring

logger = logging.getLogger(__name__)


def run_systems(systems: Mapping[str, System], test: str | None) -> Entries:
    """Tune each run, and translate a test set. Nothing is made that an experiment or a run has."""
    first = next(iter(systems.values())).runs[0]
    name = f"test-{test}" if test else next(iter(first.training.data.tests), "test")
    held_out = _shared_test(systems, name)
    needed = {run: needed_for([name], list(run.stages())) for one in systems.values() for run in one.runs}
    records: dict[Path, Record] = {}
    with ExitStack() as claims:
        runners: dict[Pipeline, Runner] = {}
        for experiment in dict.fromkeys(one.experiment for one in systems.values()):
            runs = [run for one in systems.values() if one.experiment is experiment for run in one.runs]
            stages = list({stage.record_path: stage for run in runs for stage in needed[run]}.values())
            files = [path for run in runs for path in run.training.data.files]
            claims.enter_context(claim_experiment(experiment.folder, stages, files))
            runners |= dict.fromkeys(runs, _runner(experiment.folder, stages))
        for run, own in needed.items():
            logger.info("In %s", run.config.out)
            records |= {
                one.record_path: runners[run].run(one) for one in own if one.record_path not in records
            }

        def test_of(run: Pipeline) -> Test:
            return next(one for one in run.tests if one.name == name)

        histories = {
            title: [records[run.work / "tune.json"]["result"]["history"] for run in one.runs]
            for title, one in systems.items()
        }
        trainings, corpus, config = (
            [one.runs[0].training for one in systems.values()],
            held_out.corpus,
            first.config,
        )
        return Entries(
            [
                Entry(title, str(test_of(run).output), translations_in(test_of(run).details))
                for title, one in systems.items()
                for run in one.runs
            ],
            held_out.references(),
            list(corpus.lines(0)),
            Scoring(config.trg, config.tokenized),
            {DOCUMENT: documents} if (documents := held_out.documents()) else {},
            (line for one in first.training.data.training if one.kind == "pairs" for line in one.lines(1)),
            {
                title: _reasons(one.runs[0], test_of(one.runs[0]), trainings.index(one.runs[0].training))
                for title, one in systems.items()
            },
            charts.tuning(histories),
            config.src,
        )


def _shared_test(systems: Mapping[str, System], name: str) -> HeldOut:
    texts = {}
    for title, system in systems.items():
        config, tests = system.runs[0].config, system.runs[0].training.data.tests
        if name not in tests:
            place = system.experiment.config.out
            raise UserError(f"{place} has no {name} set: name one with f2s train --test, or under [tests]")
        texts[title] = (
            config.trg,
            config.tokenized,
            tests[name].references(),
            list(tests[name].corpus.lines(0)),
        )
        if not texts[title][2]:
            raise UserError(f"the {name} set has no references, so nothing can be compared on it")
        if texts[title] != texts[first := next(iter(texts))]:
            raise UserError(f"{first} and {title} differ in their {name} set, or in its language or tokens")
    return tests[name]


def _runner(experiment: Folder, stages: list[Stage]) -> Runner:
    trainings = [*experiment.path.glob("compare/*/work"), *(stage.record_path.parent for stage in stages)]
    lenders = [
        Folder(path, EXPERIMENT)
        for path in dict.fromkeys([experiment.path, *(one.parent for one in trainings)])
    ]
    runner = Runner(stages, lenders=lenders)
    for stage, _, reason, _ in runner.states():
        if stage.folder == experiment and reason and reason.by_user:
            raise UserError(
                f"the stage {stage.name} is out of date, since {reason}: run f2s train first, "
                f"or name {experiment.path} to compare it as it was trained"
            )
    runner.check()
    return runner


def _reasons(run: Pipeline, test: Test, training: int) -> Reasons:
    weights = read_weights(run.model / model.WEIGHTS)
    if not run.config.no_rerank:
        weights = read_tuned(run.model / model.RERANK_WEIGHTS).in_all(weights)

    def features(row: dict[str, Any]) -> dict[str, float]:
        own = row["features"] | {"length": len(row["details"]["target"])}
        return {name: round(value, 4) for name, value in own.items() if value and name in weights}

    lines = [None if row["from_memory"] else (features(row), derivation_in(row)) for row in test.rows()]
    return Reasons(weights, lines, training)


def keep_report(systems: Mapping[str, System], figures: str, page: str) -> None:
    """In the first experiment, under a name that follows from what it holds."""
    folder, digest = next(iter(systems.values())).experiment.folder, hashlib.sha256(page.encode()).hexdigest()
    stem = f"compare/reports/{'-'.join(dict.fromkeys(map(slug, systems)))[:100]}-{digest[:8]}"
    with folder.writing() as new:
        for path in f"{stem}.html", "compare/report.html":
            write_lines(new / path, [page])
        for path in f"{stem}.json", "compare/results.json":
            write_lines(new / path, [figures])
    logger.info("The report is %s.html", folder.path / stem)
