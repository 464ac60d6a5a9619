"""Tuning one trained system for several objectives and seeds, and comparing the results."""

import hashlib
import logging
import re
import shutil
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.report import write_comparison
from f2s.experiment.results import summarise
from f2s.experiment.run import claim_experiment
from f2s.experiment.stages import Record, Runner, needed_for
from f2s.experiment.testing import translations_in
from f2s.experiment.training import Training
from f2s.text.lines import write_lines
from f2s.tune.compare import Comparison, compare_outputs

logger = logging.getLogger(__name__)

_OWN = {"tune", "search", "unknown", "no_rerank"}
"""What a comparison may change without touching the experiment's own files."""


def compare_tunings(
    training: Training,
    changed: Config,
    metrics: Sequence[str],
    optimisers: Sequence[str],
    seeds: int,
    test: str | None,
    samples: int,
) -> Comparison:
    """Each run starts from `changed`, and gets a folder of its own under compare/, with a model."""
    base = training.config
    if others := [name for name, value in changed if name not in _OWN and value != getattr(base, name)]:
        raise UserError(f"a comparison shares the training, so it cannot change {others[0]}: use f2s train")
    name = f"test-{test}" if test else next(iter(training.data.tests), "test")
    if name not in training.data.tests:
        raise UserError(f"the experiment has no {name} set: name one with f2s train --test, or under [tests]")
    if not training.data.tests[name].references():
        raise UserError(f"the {name} set has no references, so nothing can be compared on it")
    systems = {
        f"{metric}, {optimiser}" if len(optimisers) > 1 else metric: [
            Pipeline(_variant(changed, metric, optimiser, changed.tune.seed + n), training)
            for n in range(seeds)
        ]
        for metric, optimiser in product(
            metrics or [changed.tune.metric], optimisers or [changed.tune.optimiser]
        )
    }

    own = {
        pipeline: needed_for([name], list(pipeline.stages()))
        for runs in systems.values()
        for pipeline in runs
    }
    stages = list({stage.record_path: stage for needed in own.values() for stage in needed}.values())
    with claim_experiment(training.folder, stages, training.data.files):
        runner = Runner(stages)
        for stage, _, reason, _ in runner.states():
            if stage.folder == training.folder and reason and reason.by_user:
                raise UserError(
                    f"the stage {stage.name} is out of date, since {reason}: run f2s train first, "
                    f"or name {base.out} to compare it as it was trained"
                )
        runner.check()
        records: dict[Path, Record] = {}
        for pipeline, needed in own.items():
            logger.info("In %s", pipeline.config.out)
            records |= {
                stage.record_path: runner.run(stage) for stage in needed if stage.record_path not in records
            }

        results = {
            title: [
                summarise(one.config, {stage.name: records[stage.record_path] for stage in own[one]})
                for one in runs
            ]
            for title, runs in systems.items()
        }
        tests = {
            title: [one for pipeline in runs for one in pipeline.tests if one.name == name]
            for title, runs in systems.items()
        }
        outputs = {title: [translations_in(one.details) for one in runs] for title, runs in tests.items()}
        references = training.data.tests[name].references()
        comparison = compare_outputs(outputs, references, base.trg, base.tokenized, samples)
        figures = comparison.render("json")
        digest = hashlib.sha256(
            f"{[one.config.out.parts[-2:] for one in own]} {name} {figures}".encode()
        ).hexdigest()
        stem = f"compare/reports/{'-'.join(dict.fromkeys(map(_title, systems)))[:100]}-{digest[:8]}"
        with training.folder.writing() as new:
            write_comparison(new / f"{stem}.html", comparison, results, tests)
            shutil.copyfile(new / f"{stem}.html", new / "compare/report.html")
            for path in f"{stem}.json", "compare/results.json":
                write_lines(new / path, [figures])
    logger.info("The report is %s.html", base.out / stem)
    return comparison


def _title(text: str) -> str:
    return "+".join(re.findall("[a-z]+", text.lower()))[:100]


def _variant(config: Config, metric: str, optimiser: str, seed: int) -> Config:
    """Its folder is named for all its own settings, so that no comparison undoes another."""
    values = config.model_dump()
    if optimiser != config.tune.optimiser:  # It has its own defaults.
        values["tune"] = config.tune.model_dump(exclude_unset=True)
    values["tune"] |= {"metric": metric, "optimiser": optimiser, "seed": 0}
    digest = hashlib.sha256(Config.from_user(values).model_dump_json(include=_OWN).encode()).hexdigest()
    values["tune"]["seed"] = seed
    return Config.from_user(
        values | {"out": config.out / f"compare/{_title(metric)}-{optimiser}-{digest[:6]}/seed{seed}"}
    )
