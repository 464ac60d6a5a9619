"""Language models that can go on from a state: ours, or a model hub's. Tokens are [time, sentence]."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from f2s.neural.blocks import DecoderBlock, positions, select
from f2s.neural.layers import Dropout, Embedding, linear
from f2s.neural.sentences import Sentences
from f2s.neural.softmax import FullSoftmax
from f2s.restyle.settings import CoupletSettings


class Network(nn.Module, ABC):
    @abstractmethod
    def read(self, tokens: Tensor, past: Any = None) -> tuple[Tensor, Any]:
        """A state after each token, and what is needed to go on. `past` may be used up."""

    @abstractmethod
    def select(self, past: Any, rows: Tensor) -> Any:
        """A new past, of these sentences."""

    @abstractmethod
    def distribution(self, states: Tensor) -> Tensor:
        """Log probabilities of the next token."""

    def log_probabilities(self, states: Tensor, tokens: Tensor) -> Tensor:
        """Of one token for each row of `states`."""
        return self.distribution(states).gather(1, tokens[:, None])[:, 0]

    def forward(self, sentences: Sentences, past: Any = None) -> Tensor:
        """The log probability of each sentence, given its first token."""
        tokens = self.tensor(sentences.padded().T)
        inside = torch.arange(1, len(tokens) - 1, device=tokens.device)[:, None] < self.tensor(
            sentences.lengths
        )
        values = self.log_probabilities(self.read(tokens[:-2], past)[0][inside], tokens[1:-1][inside])
        return values.new_zeros(inside.shape).masked_scatter(inside, values).sum(0)

    def tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(values, device=next(self.parameters()).device)


class FromScratch(Network):
    def __init__(self, counts: Sequence[int], settings: CoupletSettings) -> None:
        super().__init__()
        self._recurrent = settings.cell == "lstm"
        self.embedding, self.dropout = Embedding(len(counts), settings.width), Dropout(settings.dropout)
        self.blocks = nn.ModuleList(
            DecoderBlock(settings, reads_source=False) for _ in range(settings.layers)
        )
        self.norm, self.softmax = nn.LayerNorm(settings.width), FullSoftmax(counts)

    def read(self, tokens: Tensor, past: Any = None) -> tuple[Tensor, Any]:
        vectors = self.dropout(self.embedding(tokens))
        if not self._recurrent:
            vectors = vectors + positions(len(past[0][0]) if past else 0, vectors)
        pasts = []
        for block, own in zip(self.blocks, past or [()] * len(self.blocks), strict=True):
            vectors, own = block(vectors, own)
            pasts.append(own)
        return self.dropout(self.norm(vectors)), pasts

    def select(self, past: Any, rows: Tensor) -> Any:
        return select(past, rows)

    def distribution(self, states: Tensor) -> Tensor:
        return linear(states, self.embedding.weight, self.softmax.bias).float().log_softmax(-1)

    def log_probabilities(self, states: Tensor, tokens: Tensor) -> Tensor:
        rows = torch.arange(len(states), device=states.device)
        return self.softmax.forward(states, rows, tokens, self.embedding.weight)


class Pretrained(Network):
    """A causal model of the library transformers. Its states are its logits."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def read(self, tokens: Tensor, past: Any = None) -> tuple[Tensor, Any]:
        result = self.model(input_ids=tokens.T, cache=past, use_cache=not self.training)
        return result.logits.transpose(0, 1), result.cache

    def select(self, past: Any, rows: Tensor) -> Any:
        past = copy.deepcopy(past)
        past.reorder_cache(rows)
        return past

    def distribution(self, states: Tensor) -> Tensor:
        return states.float().log_softmax(-1)
