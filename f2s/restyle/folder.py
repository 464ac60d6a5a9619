"""A rewriting model is one movable folder. docs/restyle.md describes its format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from torch import nn

from f2s.errors import UserError, located
from f2s.folders import Folder, Kind
from f2s.neural.sentences import Vocabulary
from f2s.settings import Settings

MANIFEST, WEIGHTS = "restyle.json", "weights.safetensors"
_PARTS = "rhymes.tsv tokenizer.json lexicon-[0-9]*.tsv lines judge.bin pretrained/* informal.bin formal.bin"
REWRITING_MODEL = Kind("a rewriting model", "f2s restyle train", MANIFEST, (WEIGHTS, *_PARTS.split()))


class Manifest(Settings):
    kind: Literal["quatrain", "couplet", "formality"]
    settings: dict[str, Any]
    lang: str
    vocabulary: Vocabulary


@dataclass(frozen=True)
class RewritingModel:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        fields = Folder(path, REWRITING_MODEL).open()
        with located(path / MANIFEST):
            return cls(path, Manifest.from_user(fields))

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
    with Folder(path, REWRITING_MODEL).writing(path, fields=manifest.model_dump(mode="json")) as new:
        save_model(network.cpu(), str(new / WEIGHTS))
        (new / WEIGHTS).chmod(new.stat().st_mode & 0o666)  # safetensors makes it private.
        yield new
