"""A model is one movable folder. docs/model.md describes its format."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from f2s.decode.settings import SearchSettings
from f2s.errors import UserError, located
from f2s.files import atomic_path
from f2s.settings import Settings
from f2s.syntax.settings import ParseSettings
from f2s.unknown.settings import UnknownSettings

FORMAT = 1
MANIFEST = "manifest.json"
GRAMMAR, RULES, LM, WEIGHTS, TRUECASER = "grammar", "rules.bin", "lm.bin", "weights", "truecaser"
UNKNOWN, NETWORKS, RERANK_WEIGHTS = "unknown", "networks", "rerank-weights.json"

Language = Literal["en", "ja", "zh"]


class Manifest(Settings):
    format: int = FORMAT
    src: Language
    trg: Language
    tokenized: bool
    rerank: bool
    parse: ParseSettings
    search: SearchSettings
    unknown: UnknownSettings

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            hint = (
                f"did you mean {folder / 'model'}?" if (folder / "model").is_dir() else "f2s train makes one"
            )
            raise UserError(f"{folder} is not a model, since it has no {MANIFEST}: {hint}")
        with located(path):
            try:
                values = json.loads(path.read_bytes())
                newer = values["format"] > FORMAT
            except (ValueError, KeyError, TypeError):
                raise UserError("truncated or damaged: copy the model again") from None
            if newer:
                raise UserError(
                    f"format {values['format']} is newer than this f2s reads ({FORMAT}): install a newer f2s"
                )
            return cls.from_user(values)


def write_model(folder: Path, manifest: Manifest, parts: Mapping[str, Path]) -> None:
    """Gather files and folders under the names in `parts`. An earlier model stays until this one is whole."""
    with atomic_path(folder) as partial:
        partial.mkdir()
        for name, path in parts.items():
            if path.is_dir():
                shutil.copytree(path, partial / name)
            elif name in (RULES, LM):
                _link_or_copy(path, partial / name)
            else:
                shutil.copyfile(path, partial / name)
        (partial / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _link_or_copy(source: Path, target: Path) -> None:
    """A hard link saves gigabytes, but not every file system has them."""
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)
