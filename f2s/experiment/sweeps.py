"""The systems of a comparison: each experiment, with each value of each setting that varies."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from f2s.errors import UserError
from f2s.experiment.config import Config, load_config
from f2s.experiment.pipeline import Pipeline
from f2s.experiment.training import Training
from f2s.tune.terms import title_of
from f2s.workers import Workers

_OWN = {"tune", "search", "unknown", "no_rerank"}
"""What a run may change and still share its experiment's training."""
_RESPELL = "respelling", "numbers"
"""But these, under `unknown`, change the training text too."""

Choice = tuple[str, str]
"""A part of a system's title, and its assignment."""


class System(NamedTuple):
    experiment: Training
    runs: list[Pipeline]
    """They share a training, which may be the experiment's."""

    def files(self) -> list[Path]:
        """Those that no output of a comparison may replace."""
        config = self.experiment.config
        return [
            *self.runs[0].training.data.files,
            *config.out.glob(f"test*.{config.trg}"),
            *config.out.glob("model/*"),
        ]


def choices(metrics: Sequence[str], optimisers: Sequence[str], sweeps: Sequence[str]) -> list[list[Choice]]:
    """A sweep is KEY=A,B,C. Values that hold commas have semicolons between them."""
    found = {
        "tune.metric": [(title_of(one), f"tune.metric={one}") for one in metrics],
        "tune.optimiser": [(one, f"tune.optimiser={one}") for one in optimisers],
    }
    if len(dict(found["tune.metric"])) < len(set(metrics)):  # Functions of one name, from several files.
        found["tune.metric"] = [(one, f"tune.metric={one}") for one in metrics]
    for sweep in sweeps:
        key, _, text = map(str.strip, sweep.partition("="))
        if not (
            values := [value.strip() for value in text.split(";" if ";" in text else ",") if value.strip()]
        ):
            raise UserError(f"expected --sweep SECTION.KEY=A,B, such as lm.order=3,5, but found {sweep!r}")
        found.setdefault(key, []).extend((f"{key}={value}",) * 2 for value in values)
    return [list(dict.fromkeys(own)) for own in found.values() if own]


def systems_of(
    paths: Sequence[Path],
    assignments: Sequence[str],
    varied: Sequence[Sequence[Choice]],
    seeds: int,
    workers: Workers,
) -> dict[str, System]:
    """By title. Making them checks every setting and corpus, and writes nothing."""
    systems, trainings = {}, dict[Path, Training]()

    def training_of(config: Config) -> Training:
        if (place := config.out.resolve()) not in trainings:
            trainings[place] = Training(config, workers)
        return trainings[place]

    for path in paths:
        base = load_config(path, {}, tunes=False)
        if base.out.resolve() in trainings:
            raise UserError(f"{base.out} is named twice: compare its settings with --sweep")
        experiment = training_of(base)
        for chosen in product(*varied):
            config = load_config(path, {}, [*assignments, *(assignment for _, assignment in chosen)])
            parts = [str(path)] * (len(paths) > 1) + [
                title for (title, _), own in zip(chosen, varied, strict=True) if len(own) > 1
            ]
            training = training_of(_trained_as(base, config))
            runs = [Pipeline(one, training) for one in _runs(config, training.config.out, seeds)]
            systems[", ".join(parts) or title_of(config.tune.metric)] = System(experiment, runs)
    return systems


def slug(text: str) -> str:
    return "+".join(re.findall("[a-z]+", text.lower()))[:100]


def _digest(config: Config, names: set[str]) -> str:
    return hashlib.sha256(config.model_dump_json(include=names).encode()).hexdigest()[:6]


def _trained_as(base: Config, config: Config) -> Config:
    """The experiment's own settings, or those of another training inside its folder."""
    changed = {name for name, value in config if name not in {*_OWN, "out"} and value != getattr(base, name)}
    changed |= {"no_rerank"} if base.no_rerank and not config.no_rerank else set()
    changed |= {"unknown"} if base.unknown.only(*_RESPELL) != config.unknown.only(*_RESPELL) else set()
    if not changed:
        return base
    out = base.out / f"compare/{slug(' '.join(sorted(changed)))}-{_digest(config, changed)}"
    return base.model_copy(update={**config.select(*changed), "out": out})


def _runs(config: Config, out: Path, seeds: int) -> Iterator[Config]:
    """A folder is named for all its own settings, so that no comparison undoes another."""

    def seeded(seed: int) -> Config:
        return config.model_copy(update={"tune": config.tune.model_copy(update={"seed": seed})})

    name = f"{slug(title_of(config.tune.metric))}-{config.tune.optimiser}-{_digest(seeded(0), _OWN)}"
    for seed in range(config.tune.seed, config.tune.seed + seeds):
        yield seeded(seed).model_copy(update={"out": out / f"compare/{name}/seed{seed}"})
