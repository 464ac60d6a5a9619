"""A new model from an old one and some pairs."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from f2s.errors import UserError
from f2s.files import scratch_folder
from f2s.folders import Folder
from f2s.languages import check_script
from f2s.memory.overlay import build_overlay
from f2s.memory.store import Store
from f2s.text.pairs import Pair
from f2s.translate.model import (
    LM,
    MEMORY,
    MODEL,
    RULES,
    UPDATED_PAIRS,
    UPDATES,
    Holding,
    Model,
    overlay_in,
    write_model,
)
from f2s.workers import Workers

logger = logging.getLogger(__name__)

MAX_PAIRS = 100_000

_UNNAMED = Holding(name="unknown", kind="pairs", held_in=(LM, RULES))
"""What a model that does not say was trained on."""


def update(
    model: str | os.PathLike[str],
    pairs: Iterable[Pair],
    out: str | os.PathLike[str],
    *,
    memory: bool = True,
    threads: int = 1,
) -> None:
    """Write a model that gives each source its target, and uses their words and phrases elsewhere.

    Updates add up, and a source's latest target wins. Without `memory`, the training corpus is left out.
    """
    update_model(Model.open(Path(model)), pairs, Path(out), memory, Workers(threads))


def update_model(old: Model, pairs: Iterable[Pair], out: Path, memory: bool, workers: Workers) -> None:
    manifest, home = old.manifest, old.name.resolve()
    assert manifest
    if out.resolve().is_relative_to(home) or home.is_relative_to(out.resolve()):
        raise UserError(f"the new model would overwrite {old.name}: name another folder")
    Folder(out, MODEL).check()
    new = [(source.strip(), target.strip()) for source, target in pairs if source.strip() and target.strip()]
    if not new and memory:
        raise UserError("there are no pairs to learn from")
    if new and old.input != "text":
        raise UserError(f"{old.name} has no grammar, so it cannot learn from text")
    for side, lang in enumerate((manifest.src, manifest.trg)):
        check_script(
            (pair[side] for pair in new[:: len(new) // 1000 + 1]),
            lang,
            f"each pair's {('source', 'target')[side]}",
        )
    latest: dict[str, str] = {}
    for source, target in (*(old.store(UPDATED_PAIRS) or ()), *new):
        latest.pop(source, None)
        latest[source] = target
    if len(latest) > MAX_PAIRS:
        raise UserError(
            f"the updates would have more pairs than the limit of {MAX_PAIRS:,}: train again with them"
        )

    dropped = UPDATES, *([] if memory else [MEMORY])
    files = old.parts(without=dropped)
    holds = [_UNNAMED] if manifest.holds is None else list(manifest.without_parts(dropped).holds or ())
    holds += [Holding(name=UPDATES, kind="pairs", size=len(latest), held_in=(UPDATES,))] if latest else []
    with scratch_folder(out.resolve()) as scratch:
        if latest:
            Store.of(latest.items()).save(scratch / UPDATED_PAIRS)
            build_overlay(old, list(latest.items()), overlay_in(scratch), scratch, workers)
        files |= {
            path.relative_to(scratch).as_posix(): path
            for path in (scratch / UPDATES).rglob("*")
            if path.is_file()
        }
        write_model(out, manifest.model_copy(update={"holds": tuple(holds)}), files)
    logger.info("%s holds %d updated pairs, as they were given", out, len(latest))
