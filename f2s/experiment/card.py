"""For the card of a pack: what a model's experiment says of it, and its scores on a test set."""

import json
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from f2s.errors import UserError
from f2s.experiment.corpus import HeldOut, HeldOutSettings
from f2s.experiment.results import scores_by_set
from f2s.experiment.stages import EXPERIMENT, contents_of
from f2s.files import check_output
from f2s.folders import Folder
from f2s.progress import progress
from f2s.translate.model import Model
from f2s.translate.translator import Translator
from f2s.tune.score import score_corpus
from f2s.tune.terms import without_folders
from f2s.workers import Workers

_SECTIONS = "preset", "data", "text", "align", "rules", "lm", "context", "tune", "rerank"
"""The manifest has the rest, less those that name the user's files."""


def scorer(
    model: Model, test: Path, encoding: str, output: Path, workers: Workers
) -> Callable[[Model], dict[str, Any]]:
    """Check a test set, and return a function that scores models like this one on it."""
    manifest = model.manifest
    assert manifest
    if manifest.input != "text":
        raise UserError(f"{model.name} has no grammar, so it cannot be tested on text")
    held_out = HeldOut(HeldOutSettings(pairs=test), (manifest.src, manifest.trg), encoding)
    check_output(output, *held_out.files)

    def score(packed: Model) -> dict[str, Any]:
        found = Translator(packed, workers).stream(held_out.corpus.lines(0))
        texts = [one.text for one in progress(found, f"Translating {test.name}", held_out.corpus.size)]
        return {
            test.name: score_corpus(texts, held_out.references(), manifest.trg, manifest.tokenized).as_json()
        }

    return score


def from_experiment(model: Path) -> dict[str, Any]:
    """Its settings and test scores, unless the model has changed since, or has left its experiment."""
    experiment = Folder(model.resolve().parent, EXPERIMENT)
    home, files = experiment.path, experiment.listing(model.resolve())
    if not files or experiment.unproven(files):
        return {}
    own = contents_of(files)
    try:
        results = json.loads((home / "results.json").read_bytes())
        sets = scores_by_set(results)
        records = {name: json.loads((home / f"work/{name}.json").read_bytes()) for name in ("model", *sets)}
        if any(results["seconds"][name] != one["seconds"] for name, one in records.items()):
            return {}
        return {
            "scores_before_packing": {
                name: systems for name, systems in sets.items() if own in records[name]["key"]["inputs"]
            },
            "settings": _without_folders({name: results["config"].get(name) for name in _SECTIONS}),
        }
    except (OSError, ValueError, LookupError, TypeError):
        return {}


def _without_folders(value: Any, setting: str = "") -> Any:
    """A metric or a pre-trained model may be named by a path, which is the user's own business."""
    if isinstance(value, dict):
        return {name: _without_folders(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_without_folders(item, setting) for item in value]
    if not isinstance(value, str):
        return value
    return without_folders(value) if setting == "metric" else PurePath(value).name
