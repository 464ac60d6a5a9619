"""Tuning one trained system for several objectives and seeds, and comparing the results."""

import hashlib
import logging
import re
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from f2s.errors import UserError
from f2s.experiment.config import Config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.report import write_comparison
from f2s.experiment.results import Results, summarise
from f2s.experiment.run import claim_experiment
from f2s.experiment.stages import Record, Runner, needed_for
from f2s.experiment.training import Training
from f2s.files import remove_partial
from f2s.text.lines import read_lines, write_lines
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
    systems = {
        f"{metric}, {optimiser}" if len(optimisers) > 1 else metric: [
            Pipeline(_variant(changed, metric, optimiser, changed.tune.seed + n), training)
            for n in range(seeds)
        ]
        for metric, optimiser in product(
            metrics or [changed.tune.metric], optimisers or [changed.tune.optimiser]
        )
    }

    runner = Runner()
    for stage in needed_for([name], list(next(iter(systems.values()))[0].stages())):
        record = stage.record() if stage.folder == training.work else None
        if (
            record
            and all(path.exists() for path in stage.inputs)
            and (reason := runner.why_stale(stage, record))
        ):
            raise UserError(
                f"the stage {stage.name} is out of date, since {reason}: run f2s train first, "
                f"or name {base.out} to compare it as it was trained"
            )

    with claim_experiment(Pipeline(base, training)):
        done: dict[Path, Record] = {}

        def run(pipeline: Pipeline) -> Results:
            logger.info("In %s", pipeline.config.out)
            for folder in (pipeline.config.out, pipeline.work):
                remove_partial(folder)
            stages = needed_for([name], list(pipeline.stages()))
            done.update(
                (stage.record_path, runner.run(stage)) for stage in stages if stage.record_path not in done
            )
            return summarise(pipeline.config, {stage.name: done[stage.record_path] for stage in stages})

        results = {title: list(map(run, runs)) for title, runs in systems.items()}
        tests = {
            title: [one for pipeline in runs for one in pipeline.tests if one.name == name]
            for title, runs in systems.items()
        }
        outputs = {title: [list(read_lines(one.output)) for one in own] for title, own in tests.items()}
        references = training.data.tests[name].references()
        comparison = compare_outputs(outputs, references, base.trg, base.tokenized, samples)
        write_lines(base.out / "compare/results.json", [comparison.render("json")])
        write_comparison(base.out / "compare/report.html", comparison, results, tests)
    return comparison


def _variant(config: Config, metric: str, optimiser: str, seed: int) -> Config:
    """Its folder is named for all its own settings, so that no comparison undoes another."""
    values = config.model_dump()
    values["tune"] |= {"metric": metric, "optimiser": optimiser, "seed": 0}
    digest = hashlib.sha256(Config.from_user(values).model_dump_json(include=_OWN).encode()).hexdigest()
    title = "+".join(re.findall("[a-z]+", metric.lower()))[:100]
    values["tune"]["seed"] = seed
    return Config.from_user(
        values | {"out": config.out / f"compare/{title}-{optimiser}-{digest[:6]}/seed{seed}"}
    )
