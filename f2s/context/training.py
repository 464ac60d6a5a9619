"""Training the context model."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from torch import Tensor
from torch.nn import functional

from f2s.context.examples import Batch, Examples, Numbers
from f2s.context.model import CONTEXT, SOURCE, TARGET, WEIGHTS
from f2s.context.network import HIDDEN, HISTORY, SHAPES, WIDTH, closeness, read
from f2s.context.settings import ContextSettings
from f2s.folders import Folder
from f2s.neural.device import fast_dtype, running_on
from f2s.neural.softmax import Sample
from f2s.neural.vectors import RowAdaGrad, WordVectors
from f2s.progress import progress
from f2s.text.lines import batched, write_lines
from f2s.text.units import EDGE, RARE, common_forms, form, units

_FORMS, _OUTPUTS = 40_000, 20_000
"""The most words on each side that have a vector of their own."""
_NARROW = 64
"""The width of a word in the history."""
_BATCH, _SAMPLED = 1500, 200
_RATE, _INPUT_RATE, _OUTPUT_RATE = 3e-3, 0.1, 0.05
_KNOWN_HISTORY = 0.15, 0.08, 0.07, 0.7
"""How often a word is shown 0, 1, 2 and 3 of those before it. Search scores it before it has them all."""
_MOST_LANES = 4
"""Batches in hand at once. The operations are too small to split, so each thread takes a batch of its own."""
_CPU = torch.device("cpu")


def train_context(
    source: Path,
    target: Path,
    links: Path,
    folder: Path,
    settings: ContextSettings,
    threads: int = 1,
    encoding: str = "utf-8",
) -> None:
    """Write the folder that `ContextModel` reads, from files of tokens and their links."""
    (stored := Folder(folder, CONTEXT)).check()
    examples, random = (
        Examples(source, target, links, encoding=encoding),
        np.random.default_rng(settings.seed),
    )
    passes = settings.passes_over(len(examples.target))
    rounds = [examples.batches(_BATCH, random) for _ in range(math.ceil(passes))]
    plan = list(islice(chain.from_iterable(rounds), math.ceil(passes * len(rounds[0]))))
    lanes = min(threads, _MOST_LANES)
    with running_on(_CPU, 1):
        torch.manual_seed(settings.seed)
        learner = Learner(examples, dropout=min(0.04 * (passes - 1), 0.2))
        steps = enumerate(
            zip(
                progress(plan, "Training the context model", unit="updates"),
                random.spawn(len(plan)),
                strict=True,
            )
        )
        with ThreadPoolExecutor(lanes, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            for group in batched(steps, lanes):
                step, work = group[0][0], [own for _, own in group]
                learner.update(work, min((step + 1) / 50, 1, 1.5 * (1 - step / len(plan))), pool)
        arrays = learner.arrays()
    with stored.writing(folder) as new:
        (new / WEIGHTS).write_bytes(save(arrays))
        write_lines(new / SOURCE, learner.forms)
        write_lines(new / TARGET, learner.outputs)


class Learner:
    def __init__(self, examples: Examples, dropout: float) -> None:
        self._examples, self._dropout, self._dtype = examples, dropout, fast_dtype(_CPU)
        ours, theirs = examples.counts
        self.forms = common_forms(ours, _FORMS)
        common = [word for word, count in theirs.most_common(_OUTPUTS) if count > 1 and word != EDGE]
        self.outputs = [EDGE, RARE, *common]
        numbers = {word: at for at, word in enumerate(self.outputs)}
        self._output_of = np.array([numbers.get(word, 1) for word in theirs])
        counts = np.bincount(self._output_of, list(theirs.values()), len(numbers)).clip(1)
        self._shares = counts / counts.sum()
        self._prior = torch.tensor(np.log(self._shares), dtype=torch.float32)
        self._source = Rows(list(ours), self.forms, WIDTH, 0.1)
        self._before = Rows(self.outputs, map(form, self.outputs), _NARROW, 0.1)
        self._output = Rows(self.outputs, map(form, self.outputs), HIDDEN, 0.01)
        self._weights = {
            name: (torch.randn(size) * (0.5 / size[0] ** 0.5 if size[1:] else 0)).requires_grad_()
            for name, size in (SHAPES | {"history": (HISTORY * _NARROW, HIDDEN)}).items()
        }
        self._optimisers = [
            (
                torch.optim.AdamW(self._weights.values(), betas=(0.9, 0.98), weight_decay=0.05, fused=True),
                _RATE,
            ),
            (RowAdaGrad([self._source.table, self._before.table]), _INPUT_RATE),
            (RowAdaGrad([self._output.table]), _OUTPUT_RATE),
        ]

    def update(
        self, work: Sequence[tuple[Numbers, np.random.Generator]], rate: float, pool: Executor
    ) -> None:
        """Find the gradients of these batches of sentences side by side, and then take a step for each."""
        everything = [one for optimiser, _ in self._optimisers for one in optimiser.param_groups[0]["params"]]

        def gradients(sentences: Numbers, random: np.random.Generator) -> dict[Tensor, Tensor]:
            loss = self._loss(self._examples.batch(sentences), random) / _BATCH
            return dict(zip(everything, torch.autograd.grad(loss, everything), strict=True))

        def step(optimiser: torch.optim.Optimizer, own_rate: float) -> None:
            optimiser.param_groups[0]["lr"] = own_rate * rate
            for own in found:
                for weights in optimiser.param_groups[0]["params"]:
                    weights.grad = own[weights]
                optimiser.step()

        found = list(pool.map(gradients, *zip(*work, strict=True)))
        list(pool.map(step, *zip(*self._optimisers, strict=True)))

    def arrays(self) -> dict[str, Any]:
        words = np.arange(len(self.outputs))
        tables = {"before": self._before(words), "output": self._output(words), "prior": self._prior}
        tensors = {**self._weights, **tables, "source": self._source.table}
        return {name: one.detach().half().numpy() for name, one in tensors.items()}

    def _loss(self, batch: Batch, random: np.random.Generator) -> Tensor:
        def mask(strength: float, *size: int) -> Tensor:
            rate = strength * self._dropout
            return (torch.from_numpy(random.random(size, np.float32) > rate) / (1 - rate)).to(self._dtype)

        weights = {name: value.to(self._dtype) for name, value in self._weights.items()}
        (sentences, size), words = batch.source.shape, self._source(batch.source).to(self._dtype)
        if self._dropout > 0:
            words = words * mask(1, sentences, 1, WIDTH) * mask(1 / 3, sentences, size, 1)
        reading = read(torch, weights, words)

        own, last = map(torch.from_numpy, (batch.places, batch.last_places))
        known = random.choice(HISTORY + 1, len(own), p=_KNOWN_HISTORY)
        seen = torch.from_numpy(np.arange(HISTORY) < known[:, None]).to(self._dtype)
        history = self._before(self._output_of[batch.history]).to(self._dtype) * seen[..., None]
        hidden = (
            reading.own.flatten(0, 1).index_select(0, own)
            + reading.last.flatten(0, 1).index_select(0, last) * seen[:, :1]
            + history.flatten(1) @ weights["history"]
        ).relu()
        if self._dropout > 0:  # Drawing a mask for every word would take as long as the layer.
            hidden = hidden * mask(1, 64, HIDDEN)[torch.arange(len(hidden)) % 64]

        jumps: Tensor = -reading.jumps.flatten(0, 1).log_softmax(1, torch.float32)[last, own % size].sum()
        swaps = _logistic(
            reading.swaps, batch.ranks[:, :, None] > batch.ranks[:, None], torch.from_numpy(closeness(size))
        )
        dropped = _logistic(reading.dropped, batch.is_dropped)
        return self._word_loss(hidden, self._output_of[batch.target], random) + (jumps + swaps) / 2 + dropped

    def _word_loss(self, hidden: Tensor, words: Numbers, random: np.random.Generator) -> Tensor:
        """It has the gradient of the cross-entropy, plus a tenth of the squared log of the softmax's sum.

        That keeps the sum near 1, so the decoder need not work it out (Devlin et al. 2014).
        """
        sample = Sample.of(words.astype(np.int64), self._shares, _SAMPLED, random.random(len(self._shares)))
        kept, rarity = sample.words, torch.from_numpy(sample.rarity)
        right = torch.arange(len(words)), torch.from_numpy(sample.places)
        vectors = self._output.forward(kept).to(self._dtype)
        with torch.no_grad():  # Autograd would make several more passes over the scores.
            scores = (hidden @ vectors.T).float().add_(self._prior[kept] + rarity)
            scores[right] = own = scores[right] - rarity[right[1]]
            slopes = scores.softmax(1)
            log_sums = own - slopes[right].clamp(min=1e-30).log()
            slopes.mul_(1 + 0.2 * log_sums.clamp(-4, 4)[:, None])[right] -= 1
            slopes = slopes.to(self._dtype)
            of_hidden, of_vectors = slopes @ vectors, slopes.T @ hidden
        return (hidden * of_hidden).sum().float() + (vectors * of_vectors).sum().float()


class Rows(WordVectors):
    """The vectors of a fixed list of words."""

    def __init__(self, words: Sequence[str], forms: Iterable[str], width: int, scale: float) -> None:
        known = {word: at for at, word in enumerate(dict.fromkeys(forms))}
        super().__init__(len(known), width, scale)
        self._units = units(words, known)

    def forward(self, words: Numbers) -> Tensor:
        return super().forward(self._units[words])


def _logistic(logits: Tensor, truths: Any, weights: Tensor | None = None) -> Tensor:
    targets = torch.from_numpy(truths).float()
    return functional.binary_cross_entropy_with_logits(logits.float(), targets, weights, reduction="sum")
