"""Output layers. Each takes states, and gives log P(words[i] | states[rows[i]]) for every i."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from f2s.neural.layers import Linear, linear
from f2s.neural.sentences import Indices

SAMPLED = 768
"""How many words an update on a CPU draws at random, in place of the whole vocabulary."""


def frequency_classes(counts: Sequence[int], classes: int) -> Indices:
    """Each word's class: runs of words with equal sums of root counts, so the commonest stand alone."""
    mass = np.sqrt(np.maximum(counts, 1))
    shares = (np.cumsum(mass) / mass.sum() * classes).tolist()
    result, current = [], 0
    for share in shares:
        result.append(current)
        current += share >= current + 1 and current + 1 < classes
    return np.array(result, np.int64)


class FullSoftmax(nn.Module):
    frequencies: Tensor

    def __init__(self, counts: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("frequencies", torch.tensor(counts) / sum(counts), persistent=False)
        self.bias = nn.Parameter(torch.tensor(counts).log1p().log_softmax(0))

    def forward(self, states: Tensor, rows: Tensor, words: Tensor, vectors: Tensor) -> Tensor:
        bias: Tensor = self.bias
        if self.training and not states.is_cuda and len(vectors) > 2 * SAMPLED:
            kept, words, correction = self._sample(words)
            logits = linear(states.index_select(0, rows), vectors[kept], bias[kept] + correction)
            rows = torch.arange(len(words))
            logits[rows, words] -= correction[words].to(logits.dtype)  # It is there for certain.
        else:
            logits = linear(states, vectors, bias)
        return logits.log_softmax(1)[rows, words].float()

    def _sample(self, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The batch's words and some at random stand for all (Jean et al. 2015), each weighted by its rarity.

        Give their numbers, the places of `words` among them, and their log weights.
        """
        share = SAMPLED / len(self.bias)
        chosen = (torch.rand(len(self.bias)) < share).index_fill_(0, words, True)
        kept = chosen.nonzero()[:, 0]
        missed = (1 - share) * torch.exp(-len(words) * self.frequencies[kept])
        return kept, chosen.cumsum(0)[words] - 1, -torch.log1p(-missed)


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
