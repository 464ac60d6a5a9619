"""Residual layers with an LSTM or with self-attention. Vectors are [time, sentence, width]."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.layers import Dropout, Linear, Lstm, Memory, both_ways
from f2s.neural.settings import StackShape

Past = tuple[Tensor, ...]
"""What a decoder's layer remembers of earlier steps, with sentences along the second axis."""


def select(pasts: list[Past], rows: Tensor) -> list[Past]:
    return [tuple(part.index_select(1, rows) for part in past) for past in pasts]


def positions(start: int, like: Tensor) -> Tensor:
    """Sines and cosines of each step's number."""
    steps, _, width = like.shape
    rates = torch.exp(torch.arange(width // 2, device=like.device) * (-2 * math.log(10_000) / width))
    angles = torch.arange(start, start + steps, device=like.device)[:, None, None] * rates
    return torch.cat([angles.sin(), angles.cos()], 2)


class SelfAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // 64 if width % 64 == 0 else 4
        self.inputs, self.output = Linear(width, 3 * width), Linear(width, width)

    def forward(self, vectors: Tensor, past: Past = (), mask: Tensor | None = None) -> tuple[Tensor, Past]:
        """Without a mask, each step sees those up to itself."""
        queries, keys, values = self.inputs(vectors).chunk(3, 2)
        if past:
            keys, values = torch.cat([past[0], keys]), torch.cat([past[1], values])
        if mask is None:
            mask = vectors.new_ones(len(queries), len(keys), dtype=torch.bool).tril(len(keys) - len(queries))
        heads = [part.unflatten(2, (self.heads, -1)).permute(1, 2, 0, 3) for part in (queries, keys, values)]
        read = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], mask)
        return self.output(read.permute(2, 0, 1, 3).flatten(2)), (keys, values)


class FeedForward(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.LayerNorm(width),
            Linear(width, 4 * width),
            nn.GELU(),
            Linear(4 * width, width),
            Dropout(dropout),
        )

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors.add(self.layers(vectors))


class Block(nn.Module):
    def __init__(self, settings: StackShape) -> None:
        super().__init__()
        self.recurrent = settings.cell == "lstm"
        self.norm, self.dropout = nn.LayerNorm(settings.width), Dropout(settings.dropout)
        self.finish = nn.Identity() if self.recurrent else FeedForward(settings.width, settings.dropout)


class EncoderBlock(Block):
    def __init__(self, settings: StackShape) -> None:
        super().__init__(settings)
        width = settings.width
        if self.recurrent:
            self.rightward, self.leftward = Lstm(width, width // 2), Lstm(width, width // 2)
            self.output = Linear(width, width)
        else:
            self.attention = SelfAttention(width)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        if self.recurrent:
            read = self.output(both_ways(self.rightward, self.leftward, self.norm(vectors), lengths))
        else:
            inside = torch.arange(len(vectors), device=vectors.device) <= lengths[:, None]
            read, _ = self.attention(self.norm(vectors), mask=inside[:, None, None])
        return self.finish.forward(vectors + self.dropout(read))


class DecoderBlock(Block):
    """It takes any number of steps at once, so the same code serves training and search."""

    def __init__(self, settings: StackShape, reads_source: bool) -> None:
        super().__init__(settings)
        width = settings.width
        if self.recurrent:
            self.cell, self.output = Lstm(width, width), Linear(width, width)
        else:
            self.attention = SelfAttention(width)
        if reads_source:
            self.query, self.join = (
                nn.Sequential(nn.LayerNorm(width), Linear(width, width)),
                Linear(width, width),
            )

    def forward(self, vectors: Tensor, past: Past, memory: Memory | None = None) -> tuple[Tensor, Past]:
        if self.recurrent:
            states, past = self.cell.resume(self.norm(vectors), past)
            read = self.output(states)
        else:
            read, past = self.attention(self.norm(vectors), past)
        vectors = vectors + self.dropout(read)
        if memory:
            vectors = vectors + self.dropout(self.join(memory.attend(self.query(vectors))))
        return self.finish(vectors), past
