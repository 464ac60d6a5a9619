"""What training any of the systems needs around the toolkit's loop."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from f2s.files import locked
from f2s.folders import Folder
from f2s.neural.device import choose_device, running_on
from f2s.neural.sentences import Sentences
from f2s.neural.training import Batches, Examples, Plan, Trainer, checkpoint_key
from f2s.restyle.folder import REWRITING_MODEL
from f2s.restyle.settings import NetworkSettings


@dataclass(frozen=True)
class Run:
    settings: NetworkSettings
    device: torch.device
    checkpoints: Path

    def train(self, network: nn.Module, loss: Callable[[int], Tensor], name: str, **changes: Any) -> None:
        """`changes` are to the Plan that the settings give."""
        ours = self.settings
        plan = Plan(
            ours.updates, ours.batch_words, ours.seed, ours.rate, ours.optimiser == "muon", ours.beta1
        )
        trainer = Trainer(network.to(self.device), replace(plan, **changes))
        trainer.run(loss, self.checkpoints / f"{name}.safetensors", name)
        torch.manual_seed(ours.seed)  # What follows is the same, whether or not this was resumed.

    def batches(self, sentences: Sentences, words: int, outputs: Sentences | None = None) -> Batches:
        """Without outputs, each sentence is its own."""
        return Batches(
            Examples(sentences, sentences if outputs is None else outputs), words, self.settings.seed
        )

    def random(self, update: int) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, update])


@contextmanager
def running(out: Path, settings: NetworkSettings, threads: int, *data: object) -> Iterator[Run]:
    """Until the block ends, a folder beside `out` holds checkpoints for these settings and data."""
    Folder(out, REWRITING_MODEL).check()
    device, out = choose_device(settings.device), out.resolve()
    key = checkpoint_key(settings.model_dump(), device.type, *data)
    work = out.with_name(f".{out.name}.checkpoints")
    with locked(out.with_name(f".{out.name}.f2s-lock"), out), running_on(device, threads):
        torch.manual_seed(settings.seed)
        yield Run(settings, device, work / key)
        shutil.rmtree(work / key)
        if not any(work.iterdir()):
            work.rmdir()
