"""A model as one file of a given size, with a card that describes it."""

import json
import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from zlib_ng import zlib_ng

from f2s import __version__
from f2s._native.ngrams import BackoffModel
from f2s.errors import UserError, located
from f2s.files import atomic_path, check_output, scratch_folder
from f2s.lm.estimate import BITS
from f2s.rules.table import load_rules, save_rules
from f2s.translate.archive import write_archive
from f2s.translate.model import CLASSES, LM, MEMORY, RULES, Model, write_model
from f2s.workers import Workers

logger = logging.getLogger(__name__)

Card = dict[str, Any]

CARD = "card.json"
_CLASS_LM = f"{CLASSES}/{LM}"
_POWERS = {RULES: 0.85, LM: 1.0, _CLASS_LM: 1.3}
"""Each part keeps the common share to this power, so the one that matters least loses most."""
_ATTEMPTS, _LEAST_SHARE = 5, 0.01


def pack_model(
    model: Model,
    output: Path,
    megabytes: float,
    described: Mapping[str, Any],
    score: Callable[[Model], Any] | None = None,
    workers: Workers = Workers(),
) -> Card:
    """It prunes only as far as it must. The card gets `described`, and what `score` says of the result."""
    check_output(output, *model.stored)
    if output.resolve().is_relative_to(model.path.resolve()):
        raise UserError(f"{output} is inside the model: name a file outside it")
    assert model.manifest
    files = model.parts()
    with atomic_path(output) as partial, scratch_folder(output) as scratch:
        pruned = _fit(model, files, megabytes * 1e6 - 100_000, scratch, workers)
        manifest = model.manifest.without_parts([MEMORY] * (MEMORY in pruned))
        write_model(folder := scratch / "model", manifest, files)
        card = {
            "f2s": __version__,
            "languages": {"source": manifest.src, "target": manifest.trg},
            "corpora": manifest.model_dump(mode="json")["holds"],
            "pruned": pruned,
            "scores": score(Model.open(folder)) if score else None,
            **described,
        }
        (folder / CARD).write_text(json.dumps(card, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        write_archive(folder, partial)
    return card


def _fit(model: Model, files: dict[str, Path], room: float, scratch: Path, workers: Workers) -> Card:
    """Leave out or replace some of the files, and say what that took from each part."""
    sizes = dict(zip(files, workers.map(_compressed_size, files.values()), strict=True))
    pruned: Card = {}
    if sum(sizes.values()) > room and not model.weights.get("memory"):
        for name in [name for name in files if name.startswith(f"{MEMORY}/")]:
            del files[name], sizes[name]
            pruned[MEMORY] = "left out"
    whole = {name: files[name] for name in _POWERS if name in files}
    share = 1.0
    for attempt in range(_ATTEMPTS + 1):
        if (total := sum(sizes.values())) <= room:
            return pruned
        loose = sum(sizes[name] for name in whole)
        share *= max(room - total + loose, 0) / loose * 0.98 if loose else 0
        if share < _LEAST_SHARE or attempt == _ATTEMPTS:
            break
        logger.info("Pruning, since it would take %.0f MB", total / 1e6)
        jobs = [(path, scratch / name, share ** _POWERS[name]) for name, path in whole.items()]
        for name, found in zip(list(whole), workers.map(lambda job: _prune(*job), jobs), strict=True):
            if found:
                files[name], sizes[name] = scratch / name, _compressed_size(scratch / name)
                pruned[name] = {"had": found[0], "keeps": found[1]}
            else:
                del whole[name]
    raise UserError(
        f"{model.name} cannot be pruned to that size, and last took {total / 1e6:,.1f} MB: raise --megabytes"
    )


def _prune(path: Path, output: Path, share: float) -> tuple[int, int] | None:
    """How many rules or n-grams it had and keeps. Of language models, only a quantised trie can be pruned."""
    output.parent.mkdir(exist_ok=True)
    if path.name == RULES:
        table = load_rules(path)
        save_rules(kept := table.pruned(int(share * len(table))), output)
        return len(table), len(kept)
    with located(path):
        if not (lm := BackoffModel.read_trie(os.fsencode(path))):
            return None
    lm.prune(int(share * (size := len(lm))))
    lm.write_trie(os.fsencode(output), BITS)
    return size, len(lm)


def _compressed_size(path: Path) -> int:
    """A little over what the archive will take."""
    packer, size = zlib_ng.compressobj(), 200
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            size += len(packer.compress(block))
    return int(1.005 * (size + len(packer.flush())))
