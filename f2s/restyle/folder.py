"""A rewriting model is one movable folder. docs/restyle.md describes its format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import torch
from pydantic import Field
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from torch import nn

from f2s.errors import UserError, located
from f2s.files import atomic_path
from f2s.rerank.sentences import Vocabulary
from f2s.settings import Settings
from f2s.translate.model import Seal, check_seals, read_versioned, seals_of

FORMAT = 1
MANIFEST, WEIGHTS = "restyle.json", "weights.safetensors"

Kind = Literal["quatrain", "couplet", "formality"]


class Manifest(Settings):
    format: int = FORMAT
    kind: Kind
    settings: dict[str, Any]
    lang: str
    vocabulary: Vocabulary
    files: dict[str, Seal] = Field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise UserError(
                f"{folder} is not a rewriting model, since it has no {MANIFEST}: f2s restyle train makes one"
            )
        with located(folder / MANIFEST):
            return cls.from_user(read_versioned(folder / MANIFEST, FORMAT))


@dataclass(frozen=True)
class Folder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        manifest = Manifest.read(path)
        check_seals(path, manifest.files, MANIFEST)
        return cls(path, manifest)

    def load_weights(self, network: nn.Module, device: torch.device) -> None:
        """Files are read and written on the CPU: safetensors refuses the one buffer of a GPU's LSTM."""
        try:
            load_model(network, self.path / WEIGHTS)
        except (RuntimeError, SafetensorError):
            raise UserError(f"{self.path / WEIGHTS} does not fit {MANIFEST}: copy the model again") from None
        network.to(device).eval()


@contextmanager
def writing(path: Path, manifest: Manifest, network: nn.Module) -> Iterator[Path]:
    """Yield a folder for the model's further files. An earlier model stays until this one is whole."""
    with atomic_path(path) as partial:
        partial.mkdir()
        save_model(network.cpu(), str(partial / WEIGHTS))
        (partial / WEIGHTS).chmod(partial.stat().st_mode & 0o666)  # safetensors makes it private.
        yield partial
        sealed = manifest.model_copy(update={"files": seals_of(partial)})
        (partial / MANIFEST).write_text(sealed.model_dump_json(), encoding="utf-8")
