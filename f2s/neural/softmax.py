"""Output layers. Each takes states, and gives log P(words[i] | states[rows[i]]) for every i."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from f2s.neural.layers import Linear, linear
from f2s.neural.sentences import UNKNOWN, Indices, Vocabulary

SAMPLED = 768
"""How many words an update on a CPU draws at random, in place of the whole vocabulary."""
DRAWN = 300
"""The same for UnigramSoftmax, whose batches are larger."""
_CACHED = 256
"""The states whose scores for a whole vocabulary a CPU works out at once."""


def frequency_classes(counts: Sequence[int], classes: int) -> Indices:
    """Each word's class: runs of words with equal sums of root counts, so the commonest stand alone."""
    mass = np.sqrt(np.maximum(counts, 1))
    shares = (np.cumsum(mass) / mass.sum() * classes).tolist()
    result, current = [], 0
    for share in shares:
        result.append(current)
        current += share >= current + 1 and current + 1 < classes
    return np.array(result, np.int64)


class Sample(NamedTuple):
    """A batch's words and some at random stand for all (Jean et al. 2015), each weighted by its rarity."""

    words: Indices
    places: Indices
    """Of the batch's words, among those."""
    rarity: NDArray[np.float32]
    """The log weight of each."""

    @classmethod
    def of(cls, words: Indices, shares: NDArray[np.float64], size: int, uniform: NDArray[Any]) -> Self:
        """It draws about `size`. Each known word has its share of the text, and a random number."""
        chosen = uniform < (chance := min(size / len(shares), 1))
        chosen[words] = True
        kept = np.flatnonzero(chosen)
        missed = (1 - chance) * np.exp(-len(words) * shares[kept])
        return cls(kept, kept.searchsorted(words), -np.log1p(-missed).astype(np.float32))


class FullSoftmax(nn.Module):
    def __init__(self, counts: Sequence[int]) -> None:
        super().__init__()
        self._shares = np.divide(counts, sum(counts))
        self.bias = nn.Parameter(torch.tensor(counts).log1p().log_softmax(0))

    def forward(self, states: Tensor, rows: Tensor, words: Tensor, vectors: Tensor) -> Tensor:
        bias: Tensor = self.bias
        if self.training and not states.is_cuda and len(vectors) > 2 * SAMPLED:
            sample = Sample.of(words.numpy(), self._shares, SAMPLED, torch.rand(len(bias)).numpy())
            kept, words, rarity = map(torch.from_numpy, sample)
            logits = linear(states.index_select(0, rows), vectors[kept], bias[kept] + rarity)
            rows = torch.arange(len(words))
            logits[rows, words] -= rarity[words].to(logits.dtype)  # It is there for certain.
        else:
            logits = linear(states, vectors, bias)
        return logits.log_softmax(1)[rows, words].float()


class Normaliser(Protocol):
    def log_softmax(self, states: Tensor, rows: Indices, words: Indices) -> Tensor:
        """`rows` must not fall."""


class WholeSoftmax(nn.Module):
    """Over these vectors, for scoring alone."""

    vectors: Tensor
    bias: Tensor

    def __init__(self, vectors: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("vectors", vectors, persistent=False)
        self.register_buffer("bias", bias, persistent=False)

    def log_softmax(self, states: Tensor, rows: Indices, words: Indices) -> Tensor:
        tensor, (used, rows) = partial(torch.as_tensor, device=states.device), np.unique(rows, False, True)
        parts, size = [], _CACHED if states.is_cpu else len(used)
        for first in range(0, len(used), size):
            own = slice(*rows.searchsorted([first, first + size]))
            logits = linear(
                states.index_select(0, tensor(used[first : first + size])), self.vectors, self.bias
            )
            parts.append(logits.log_softmax(1)[tensor(rows[own] - first), tensor(words[own])].float())
        return torch.cat(parts)


class UnigramSoftmax(nn.Module):
    """Its bias is each word's frequency. A word beyond its vocabulary gets a share of UNKNOWN."""

    prior: Tensor

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        counts = np.maximum(vocabulary.counts, 1)
        self._shares, self._unknown = counts / counts.sum(), vocabulary.unknown_cost
        self.register_buffer("prior", torch.tensor(np.log(self._shares, dtype=np.float32)), persistent=False)

    def sample(self, words: Indices) -> Sample:
        return Sample.of(self._known(words), self._shares, DRAWN, torch.rand(len(self._shares)).numpy())

    def sampled(self, states: Tensor, sample: Sample, vectors: Tensor) -> Tensor:
        """`states` has a row for each word of the batch, and `vectors` for each of the sample."""
        words, places, rarity = (torch.as_tensor(part, device=states.device) for part in sample)
        scores: Tensor = _Sampled.apply(states, vectors.to(states.dtype), self.prior[words], rarity, places)
        return scores - self._unknown * (words[places] == UNKNOWN)

    def exact(self, states: Tensor, rows: Indices, words: Indices, outputs: Normaliser) -> Tensor:
        is_unknown = torch.as_tensor((words := self._known(words)) == UNKNOWN, device=states.device)
        return outputs.log_softmax(states, rows, words) - self._unknown * is_unknown

    def _known(self, words: Indices) -> Indices:
        return np.where(words < len(self._shares), words, UNKNOWN)


class _Sampled(torch.autograd.Function):
    """Autograd would make several more passes over the scores."""

    @staticmethod
    def forward(
        context: Any, states: Tensor, vectors: Tensor, prior: Tensor, rarity: Tensor, right: Tensor
    ) -> Tensor:
        scores = (states @ vectors.T).float().add_(prior + rarity)
        cells = torch.arange(len(right), device=right.device), right
        scores[cells] -= rarity[right]  # It is there for certain.
        shares = scores.softmax(1)
        context.kept = states, vectors, shares, cells
        return shares[cells].clamp(min=1e-35).log()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        states, vectors, slopes, cells = context.kept
        slopes.mul_(-gradient[:, None])[cells] += gradient
        slopes = slopes.to(states.dtype)
        return slopes @ vectors, slopes.T @ states, None, None, None


class FactoredSoftmax(nn.Module):
    """P(word) = P(its class) P(word | class).

    A product for each class would be too small to be quick. So neighbouring classes form a block, a state
    meets all the words of one block, and those of other classes are masked.
    """

    classes: Tensor

    def __init__(self, width: int, counts: Sequence[int], classes: int) -> None:
        super().__init__()
        of_word = frequency_classes(counts, classes)
        self.register_buffer("classes", torch.from_numpy(of_word), persistent=False)
        self.class_layer = Linear(width, int(of_word[-1]) + 1)
        self.bias = nn.Parameter(torch.zeros(len(counts)))

        sizes = np.bincount(of_word)
        starts = np.cumsum(sizes) - sizes
        # Words before the first bound are alone in their classes. Blocks grow as their words get rarer.
        self.bounds = starts[sizes > 1][:1].tolist()
        for start in starts.tolist():
            if self.bounds and start >= 1.5 * self.bounds[-1] + 48:
                self.bounds.append(start)
        self.bounds.append(len(counts))

    def forward(self, states: Tensor, rows: Tensor, words: Tensor, vectors: Tensor) -> Tensor:
        classes = self.classes[words]
        result: Tensor = self.class_layer(states).log_softmax(1, torch.float32)[rows, classes]
        bounds = [0, len(vectors)] if states.is_cuda else self.bounds  # A GPU prefers one large product.
        blocks = vectors.tensor_split(bounds)[1:-1]
        for (start, end), block in zip(pairwise(bounds), blocks, strict=True):
            chosen = ((start <= words) & (words < end)).nonzero()[:, 0]
            logits = linear(states.index_select(0, rows[chosen]), block, self.bias[start:end])
            logits.masked_fill_(self.classes[start:end] != classes[chosen, None], -torch.inf)
            within = logits.log_softmax(1, torch.float32).gather(1, words[chosen, None] - start)
            result = result.index_add(0, chosen, within[:, 0])
        return result
