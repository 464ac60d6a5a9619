"""A model is one movable folder. docs/model.md describes its format."""

import json
import os
import shutil
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from f2s.decode.files import read_weights
from f2s.decode.nbest import Weights
from f2s.decode.settings import SearchSettings
from f2s.errors import UserError, located
from f2s.files import atomic_path
from f2s.settings import Settings
from f2s.syntax.forests import ForestFormat
from f2s.syntax.settings import ParseSettings
from f2s.unknown.settings import UnknownSettings

FORMAT = 1
MANIFEST = "manifest.json"
GRAMMAR, RULES, LM, WEIGHTS, TRUECASER = "grammar", "rules.bin", "lm.bin", "weights", "truecaser"
UNKNOWN, NETWORKS, RERANK_WEIGHTS = "unknown", "networks", "rerank-weights.json"
PARTS = (MANIFEST, GRAMMAR, RULES, LM, WEIGHTS, TRUECASER, UNKNOWN, NETWORKS, RERANK_WEIGHTS)

Language = Literal["en", "ja", "zh"]
InputFormat = Literal["text", ForestFormat]


class Seal(Settings):
    """What a file was when the model was written."""

    size: int
    crc32: int

    @classmethod
    def of(cls, path: Path) -> Self:
        size = crc32 = 0
        with path.open("rb") as file:
            while block := file.read(1 << 18):
                size, crc32 = size + len(block), zlib.crc32(block, crc32)
        return cls(size=size, crc32=crc32)


class Manifest(Settings):
    format: int = FORMAT
    src: Language
    trg: Language
    tokenized: bool
    rerank: bool
    input: InputFormat = "text"
    """Trees or forests, if the rules come from a parser that the model does not hold."""
    parse: ParseSettings
    search: SearchSettings
    unknown: UnknownSettings
    files: dict[str, Seal] = Field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            hint = (
                f"did you mean {folder / 'model'}?" if (folder / "model").is_dir() else "f2s train makes one"
            )
            raise UserError(f"{folder} is not a model, since it has no {MANIFEST}: {hint}")
        with located(path):
            return cls.from_user(read_versioned(path, FORMAT))


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A manifest's JSON, unless its format is too new."""
    try:
        values = json.loads(path.read_bytes())
        newer = values["format"] > newest
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UserError("truncated or damaged: copy the model again") from None
    if newer:
        raise UserError(
            f"format {values['format']} is newer than this f2s reads ({newest}): install a newer f2s"
        )
    return dict(values)


@dataclass(frozen=True)
class Model:
    """What the decoder needs. A Travatar model has no more than that, and so has no manifest."""

    path: Path
    rules: Path
    lm: Path
    weights: Weights
    search: SearchSettings
    input: InputFormat
    manifest: Manifest | None = None

    @classmethod
    def open(cls, folder: Path) -> Self:
        _check_inside(folder, MANIFEST)
        manifest = Manifest.read(folder)
        check_seals(folder, manifest.files, MANIFEST)
        weights = read_weights(folder / WEIGHTS)
        return cls(folder, folder / RULES, folder / LM, weights, manifest.search, manifest.input, manifest)

    @property
    def files(self) -> list[Path]:
        return sorted(filter(Path.is_file, {self.path, self.rules, self.lm, *self.path.rglob("*")}))


def seals_of(folder: Path) -> dict[str, Seal]:
    return {name: Seal.of(path) for name, path in _files_of(folder).items()}


def check_seals(folder: Path, seals: Mapping[str, Seal], manifest: str) -> None:
    """`manifest` names the file that holds them."""
    _check_inside(folder, "**/*")
    present = _files_of(folder)
    for name, seal in seals.items():
        if name not in present:
            raise UserError(f"{folder / name} is missing: copy the model again")
        if (found := Seal.of(present[name])) != seal:
            raise UserError(
                f"{present[name]} is {'truncated' if found.size < seal.size else 'damaged'}: "
                f"copy the model again. If you meant to change it, delete its entry in {manifest}"
            )


def _check_inside(folder: Path, pattern: str) -> None:
    """A model may come from a stranger, and must not lead us to read anything else."""
    for path in folder.glob(pattern):
        is_inside = Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
        if not (is_inside and (path.is_file() or path.is_dir())):
            raise UserError(f"{path} is not a plain file inside the model: replace it with a copy")


def _files_of(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}


def write_model(folder: Path, manifest: Manifest, parts: Mapping[str, Path]) -> None:
    """Gather files and folders under the names in `parts`. An earlier model stays until this one is whole."""
    with atomic_path(folder) as partial:
        partial.mkdir()
        for name, path in parts.items():
            copy = _link_or_copy if name in (RULES, LM, NETWORKS) else shutil.copyfile
            if path.is_dir():
                shutil.copytree(path, partial / name, copy_function=copy)
            else:
                copy(str(path), str(partial / name))
        manifest = manifest.model_copy(update={"files": seals_of(partial)})
        (partial / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _link_or_copy(source: str, target: str) -> None:
    """A hard link saves gigabytes, but not every file system has them."""
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copyfile(source, target)
