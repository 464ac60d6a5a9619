"""The one training loop."""

import hashlib
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from f2s.files import atomic_path
from f2s.neural.device import fast_dtype
from f2s.neural.layouts import Padded
from f2s.neural.muon import Muon
from f2s.neural.networks import Network
from f2s.neural.sentences import Indices, Sentences, batches
from f2s.neural.vectors import RowAdaGrad, WordVectors
from f2s.progress import progress

logger = logging.getLogger(__name__)

LOSS_SCALE = 1 / 64
"""Of a sum over tokens, to suit the loop's clipping of gradients."""
WARM_UP = 0.05
"""The share of the updates in which the rate rises. It then falls in a straight line to 0."""
CHECKS = 10
"""How often in a training the held-out text is scored and a checkpoint is written."""
PATIENCE = 3
"""Training stops after this many checks without a new best."""


@dataclass(frozen=True)
class Examples:
    """What a network reads, and what it must predict."""

    given: Sentences
    predicted: Sentences

    def __len__(self) -> int:
        return len(self.predicted)

    def __getitem__(self, chosen: Indices | slice) -> "Examples":
        return Examples(self.given[chosen], self.predicted[chosen])

    @property
    def sizes(self) -> Indices:
        return self.given.lengths + self.predicted.lengths + 1

    def batches(self, words: int, order: Indices) -> list[Indices]:
        """Group examples of like length. `order` breaks ties."""
        order = order[np.lexsort((self.given.lengths[order], self.predicted.lengths[order]))]
        return [order[run] for run in batches(self.sizes[order], words)]


@dataclass(frozen=True)
class Plan:
    updates: int
    batch_words: int
    seed: int
    rate: float = 8e-3
    muon: bool = True
    """Whether the hidden matrices learn by Muon. The rest learns by AdamW, and WordVectors by AdaGrad."""
    beta1: float = 0.9
    least_rows: int = 0
    """A matrix with fewer, such as a gate's, does not count as hidden."""
    decay: float = 0.1
    row_rate: float = 0.1
    """That of WordVectors."""


class Batches:
    """The examples of each update, in a new order for each pass."""

    def __init__(self, examples: Examples, words: int, seed: int) -> None:
        self._examples, self._words, self._seed = examples, words, seed
        self._groups: list[Indices] = []
        self._passes = self._first = 0

    def __getitem__(self, update: int) -> Examples:
        """Updates must be asked for in rising order."""
        while update >= self._first + len(self._groups):
            self._first += len(self._groups)
            random = np.random.default_rng([self._seed, self._passes])
            groups = self._examples.batches(self._words, random.permutation(len(self._examples)))
            self._groups = [groups[index] for index in random.permutation(len(groups))]
            self._passes += 1
        return self._examples[self._groups[update - self._first]]


def log_probabilities(network: Network, examples: Examples, words: int) -> np.ndarray:
    """Score sentence by sentence, about `words` words at a time."""
    device, result = network.embedding.weight.device, np.empty(len(examples))
    with torch.no_grad():
        for batch in examples.batches(words, np.arange(len(examples))):
            layout = Padded(examples.predicted[batch], device)
            result[batch] = layout.totals(network(layout, examples.given[batch]))
    return result


class Trainer:
    """Randomness depends on the seed and the update's number alone, so a checkpoint need not hold any."""

    def __init__(self, network: nn.Module, plan: Plan) -> None:
        self.network, self.plan = network, plan
        self.device = next(network.parameters()).device
        tables = [one.table for one in network.modules() if isinstance(one, WordVectors)]
        dense = {
            name: one for name, one in network.named_parameters() if all(one is not own for own in tables)
        }
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, parameter in dense.items():
            hidden = parameter.ndim == 2 and "embedding" not in name and "softmax" not in name
            (matrices if hidden and plan.muon and len(parameter) >= plan.least_rows else others).append(
                parameter
            )
        self._clipped = list(dense.values())
        self.optimisers: dict[str, torch.optim.Optimizer] = {
            "adam": torch.optim.AdamW(others, betas=(plan.beta1, 0.98), weight_decay=plan.decay, fused=True)
        }
        if matrices:
            self.optimisers["muon"] = Muon(matrices, plan.decay)
        if tables:
            self.optimisers["rows"] = RowAdaGrad(tables, keep=0.998)
        self.done = 0
        self.perplexities: list[float] = []
        self.best: dict[str, Tensor] = {}

    def run(
        self,
        loss: Callable[[int], Tensor],
        checkpoint: Path | None,
        name: str,
        perplexity: Callable[[], float] | None = None,
    ) -> None:
        """Minimise `loss`, which is given the update's number. Resume from `checkpoint` if it is there.

        Leave the network where it had its lowest held-out `perplexity` or, without one, as it ends.
        """
        if checkpoint and checkpoint.exists():
            self._restore(checkpoint)
        updates = self.plan.updates
        interval = max(math.ceil(updates / CHECKS), 50)
        with progress(range(updates), name, unit="updates") as bar:
            bar.update(self.done)
            while self.done < updates and not self._stalled():
                self.network.train()
                for _ in range(min(interval, updates - self.done)):
                    self._update(loss)
                    bar.update()
                if perplexity:
                    self._check(perplexity)
                    bar.set_postfix_str(f"perplexity {self.perplexities[-1]:.1f}")
                if checkpoint:
                    self._save(checkpoint)
        if self.best:
            self.network.load_state_dict(self.best)
        self.network.eval()

    def _mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, fast_dtype(self.device) == torch.bfloat16)

    def _update(self, loss: Callable[[int], Tensor]) -> None:
        torch.manual_seed(self.plan.seed * 1_000_003 + self.done)
        share = (self.done + 0.5) / self.plan.updates
        rate = min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        with self._mixed_precision():
            value = loss(self.done)
        self.network.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(self._clipped, 10.0)
        for kind, optimiser in self.optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * (
                self.plan.row_rate if kind == "rows" else self.plan.rate
            )
            optimiser.step()
        self.done += 1

    def _check(self, perplexity: Callable[[], float]) -> None:
        self.network.eval()
        with self._mixed_precision():
            self.perplexities.append(perplexity())
        if self.perplexities[-1] == min(self.perplexities):
            self.best = {name: value.clone() for name, value in self.network.state_dict().items()}

    def _stalled(self) -> bool:
        return min(self.perplexities[-PATIENCE:], default=0) > min(self.perplexities, default=0)

    def _save(self, checkpoint: Path) -> None:
        from safetensors.torch import save  # Here, so that a benchmark runs with torch and numpy alone.

        parts = {
            "now": self.network.state_dict(),
            "best": self.best,
            "progress": {
                "done": torch.tensor(self.done),
                "perplexities": torch.tensor(self.perplexities, dtype=torch.float64),
            },
        }
        for kind, optimiser in self.optimisers.items():
            parts |= {f"{kind}{index}": state for index, state in optimiser.state_dict()["state"].items()}
        # These are copies, since safetensors refuses tied weights.
        flat = {
            f"{part}/{name}": value.clone()
            for part, values in parts.items()
            for name, value in values.items()
        }
        with atomic_path(checkpoint) as partial:
            partial.write_bytes(save(flat))

    def _restore(self, checkpoint: Path) -> None:
        from safetensors import SafetensorError
        from safetensors.torch import load

        try:
            flat = load(checkpoint.read_bytes())
        except SafetensorError:
            logger.warning("%s is damaged: starting that model again", checkpoint)
            return
        parts: dict[str, dict[str, Tensor]] = {}
        for key, value in flat.items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = value.clone()
        self.network.load_state_dict(parts.pop("now"))
        self.best, reached = parts.pop("best", {}), parts.pop("progress")
        self.done, self.perplexities = int(reached["done"]), reached["perplexities"].tolist()
        for kind, optimiser in self.optimisers.items():
            saved = optimiser.state_dict()
            names = {index: f"{kind}{index}" for index in saved["param_groups"][0]["params"]}
            state = {index: parts[name] for index, name in names.items() if name in parts}
            optimiser.load_state_dict(saved | {"state": state})


def checkpoint_key(*parts: object) -> str:
    """Names a training's checkpoints, from all that decides its result: plain values, and sentences."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Sentences):
            digest.update(part.tokens.data)
            digest.update(part.lengths.data)
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()[:16]
