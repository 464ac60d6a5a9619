"""A model is one movable folder. docs/model.md describes its format."""

import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from f2s.decode.decoder import Overlay
from f2s.decode.files import read_weights
from f2s.decode.nbest import Weights
from f2s.decode.settings import SearchSettings
from f2s.errors import located
from f2s.files import link_or_copy
from f2s.folders import Folder, Kind
from f2s.languages import Code
from f2s.memory.store import Store
from f2s.rerank.settings import PRETRAINED
from f2s.settings import Settings
from f2s.syntax.forests import ForestFormat
from f2s.syntax.settings import Binarisation, ParseSettings
from f2s.translate.archive import Unpacked, is_pack
from f2s.translate.source import SourceFiles
from f2s.unknown.settings import UnknownSettings

MANIFEST = "manifest.json"
GRAMMAR, RULES, LM, WEIGHTS, TRUECASER = "grammar", "rules.bin", "lm.bin", "weights", "truecaser"
UNKNOWN, NETWORKS, RERANK_WEIGHTS = "unknown", "networks", "rerank-weights.json"

ALIGNER = "aligner.safetensors"
ORTHOGRAPHIES = ("orthography.source.json", "orthography.target.json")
CLASSES, CONTEXT = "classes", "context"
MEMORY, UPDATES, UPDATED_PAIRS = "memory", "updates", "updates/pairs"
_FOLDERS = (
    GRAMMAR,
    UNKNOWN,
    NETWORKS,
    CLASSES,
    CONTEXT,
    MEMORY,
    UPDATES,
    UPDATED_PAIRS,
    f"{NETWORKS}/{PRETRAINED}",
)
_PARTS = (
    RULES,
    LM,
    WEIGHTS,
    TRUECASER,
    RERANK_WEIGHTS,
    ALIGNER,
    *ORTHOGRAPHIES,
    *_FOLDERS,
    *(f"{name}/*" for name in _FOLDERS),
)
MODEL = Kind("a model", "f2s train", MANIFEST, _PARTS, format=3)

InputFormat = Literal["text", ForestFormat]


class Holding(Settings):
    """Data of the user's that went into a model."""

    name: str
    kind: Literal["pairs", "text", "dictionary", "rules", "lm"]
    size: int | None = None
    """Lines or entries."""
    held_in: tuple[str, ...]
    """The model's parts that hold its words."""


class Manifest(Settings):
    src: Code
    trg: Code
    tokenized: bool
    rerank: bool
    input: InputFormat = "text"
    """Trees or forests, if the rules come from a parser that the model does not hold."""
    binarize: Binarisation = "right"
    holds: tuple[Holding, ...] | None = None
    """Format 1 does not say."""
    parse: ParseSettings = ParseSettings()
    search: SearchSettings = SearchSettings()
    unknown: UnknownSettings = UnknownSettings()

    def without_parts(self, parts: Collection[str]) -> Self:
        holds = (
            one.model_copy(update={"held_in": tuple(part for part in one.held_in if part not in parts)})
            for one in self.holds or ()
        )
        return self.model_copy(update={"holds": self.holds and tuple(one for one in holds if one.held_in)})


@dataclass(frozen=True)
class Model:
    """What the decoder needs. A Travatar model has no more than that, and so has no manifest."""

    path: Path
    rules: Path
    lm: Path
    weights: Weights
    search: SearchSettings
    input: InputFormat
    binarize: Binarisation
    manifest: Manifest | None = None
    unpacked: Unpacked | None = None
    """If it is from a pack, whose files are in `path` for as long as this lives."""

    @classmethod
    def open(cls, path: Path) -> Self:
        """A folder, or a pack of one."""
        if not is_pack(path):
            return cls._in_folder(path)
        with (unpacked := Unpacked(path)).naming():
            return replace(cls._in_folder(unpacked.folder), unpacked=unpacked)

    @classmethod
    def _in_folder(cls, folder: Path) -> Self:
        fields = Folder(folder, MODEL).open()
        with located(folder / MANIFEST):
            manifest = Manifest.from_user(fields)
        weights = read_weights(folder / WEIGHTS)
        return cls(
            folder,
            folder / RULES,
            folder / LM,
            weights,
            manifest.search,
            manifest.input,
            manifest.binarize,
            manifest,
        )

    def source_files(self) -> SourceFiles:
        manifest = self.manifest
        assert manifest
        truecaser, unknown, *orthographies = (
            path if (path := self.path / name).exists() else None
            for name in (TRUECASER, UNKNOWN, *ORTHOGRAPHIES)
        )
        return SourceFiles(
            manifest.src,
            manifest.trg,
            manifest.tokenized,
            manifest.unknown,
            truecaser,
            unknown,
            orthographies,
        )

    def store(self, name: str) -> Store | None:
        """MEMORY or UPDATED_PAIRS."""
        return Store.load(self.path / name) if any((self.path / name).glob("*.npy")) else None

    @property
    def overlay(self) -> Overlay | None:
        return found if (found := overlay_in(self.path)).rules.is_file() else None

    @property
    def name(self) -> Path:
        """As the user gave it."""
        return self.unpacked.pack if self.unpacked else self.path

    @property
    def stored(self) -> list[Path]:
        """The files that the user has."""
        return [self.name] if self.unpacked else self.files

    def parts(self, without: Collection[str] = ()) -> dict[str, Path]:
        """Its files as `write_model` takes them, less those in the parts named."""
        named = {path.relative_to(self.path).as_posix(): path for path in self.files}
        return {
            name: path for name, path in named.items() if name.partition("/")[0] not in (MANIFEST, *without)
        }

    @property
    def files(self) -> list[Path]:
        parts = (path for pattern in (MANIFEST, *_PARTS) for path in self.path.glob(pattern))
        return sorted(filter(Path.is_file, {self.path, self.rules, self.lm, *parts}))


def overlay_in(folder: Path) -> Overlay:
    return Overlay(folder / UPDATES / RULES, folder / UPDATES / "ngrams")


def write_model(folder: Path, manifest: Manifest, files: Mapping[str, Path]) -> None:
    """Gather files under new names."""
    with Folder(folder, MODEL).writing(folder, fields=manifest.model_dump(mode="json")) as new:
        for name, path in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            copy = (
                link_or_copy
                if name.startswith((RULES, LM, NETWORKS, MEMORY, CONTEXT, ALIGNER))
                else shutil.copyfile
            )
            copy(path, new / name)
