"""The one training loop."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from f2s.files import atomic_path
from f2s.progress import progress
from f2s.rerank.device import fast_dtype
from f2s.rerank.layouts import Padded
from f2s.rerank.muon import Muon
from f2s.rerank.networks import Network
from f2s.rerank.sentences import Indices, Sentences, batches

logger = logging.getLogger(__name__)

LEARNING_RATE = 8e-3
WEIGHT_DECAY = 0.1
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

    def __init__(self, network: Network, plan: Plan) -> None:
        self.network, self.plan = network, plan
        self.device = network.embedding.weight.device
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, parameter in network.named_parameters():
            hidden = parameter.ndim == 2 and "embedding" not in name and "softmax" not in name
            (matrices if hidden else others).append(parameter)
        self.optimisers = {
            "muon": Muon(matrices, WEIGHT_DECAY),
            "adam": torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True),
        }
        self.done = 0
        self.perplexities: list[float] = []
        self.best: dict[str, Tensor] = {}

    def run(self, examples: Examples, held_out: Examples, checkpoint: Path, name: str) -> float:
        """Leave the network at its best on the held-out text, and return that perplexity.

        Resume from `checkpoint` if it is there. Without held-out text, the last weights count as the best.
        """
        self._restore(checkpoint)
        updates = self.plan.updates
        interval = max(math.ceil(updates / CHECKS), 50)
        stream = islice(self._stream(examples), self.done, None)
        with progress(range(updates), name, unit="updates") as bar:
            bar.update(self.done)
            while self.done < updates and not self._stalled():
                self.network.train()
                for batch in islice(stream, min(interval, updates - self.done)):
                    self._update(batch)
                    bar.update()
                self._check(held_out)
                self._save(checkpoint)
                bar.set_postfix_str(f"perplexity {self.perplexities[-1]:.1f}")
        self.network.load_state_dict(self.best)
        return min(self.perplexities)

    def _stream(self, examples: Examples) -> Iterator[Examples]:
        for epoch in count():
            random = np.random.default_rng([self.plan.seed, epoch])
            groups = examples.batches(self.plan.batch_words, random.permutation(len(examples)))
            yield from (examples[groups[index]] for index in random.permutation(len(groups)))

    def _mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, fast_dtype(self.device) == torch.bfloat16)

    def _update(self, batch: Examples) -> None:
        torch.manual_seed(self.plan.seed * 1_000_003 + self.done)
        share = (self.done + 0.5) / self.plan.updates
        rate = LEARNING_RATE * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        with self._mixed_precision():
            loss = -self.network(Padded(batch.predicted, self.device), batch.given).sum() / 64
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 10.0)
        for optimiser in self.optimisers.values():
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
        self.done += 1

    def _check(self, held_out: Examples) -> None:
        self.network.eval()
        with self._mixed_precision():
            total = log_probabilities(self.network, held_out, self.plan.batch_words).sum()
        self.perplexities.append(math.exp(-total / max((held_out.predicted.lengths + 1).sum(), 1)))
        if self.perplexities[-1] == min(self.perplexities):
            self.best = {name: value.clone() for name, value in self.network.state_dict().items()}

    def _stalled(self) -> bool:
        return min(self.perplexities[-PATIENCE:], default=0) > min(self.perplexities, default=0)

    def _save(self, checkpoint: Path) -> None:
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
        flat = {f"{part}/{name}": value for part, values in parts.items() for name, value in values.items()}
        with atomic_path(checkpoint) as partial:
            partial.write_bytes(save(flat))

    def _restore(self, checkpoint: Path) -> None:
        if not checkpoint.exists():
            return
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
        self.best, reached = parts.pop("best"), parts.pop("progress")
        self.done, self.perplexities = int(reached["done"]), reached["perplexities"].tolist()
        for kind, optimiser in self.optimisers.items():
            saved = optimiser.state_dict()
            state = {index: parts[f"{kind}{index}"] for index in saved["param_groups"][0]["params"]}
            optimiser.load_state_dict(saved | {"state": state})
