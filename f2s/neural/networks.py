"""The language model and the translation model. Each gives the log probability of every edge of a layout."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2s.neural.layers import Dropout, Elman, Embedding, Linear, Lstm, Memory, both_ways
from f2s.neural.layouts import Layout
from f2s.neural.sentences import Sentences
from f2s.neural.settings import LanguageModelShape, Shape
from f2s.neural.softmax import FactoredSoftmax, FullSoftmax


class LanguageModel(nn.Module):
    def __init__(self, counts: Sequence[int], settings: LanguageModelShape, dropout: float) -> None:
        super().__init__()
        gated, hidden = settings.cell == "lstm", settings.hidden
        width = settings.width if gated else hidden
        self.dropout = Dropout(dropout)
        self.embedding = Embedding(len(counts), width)
        self.cell = Lstm(width, hidden) if gated else Elman(hidden)
        self.output = (
            nn.Sequential(self.dropout, Linear(hidden, width), nn.LayerNorm(width))
            if gated
            else nn.Identity()
        )
        self.output_embedding = None if gated else Embedding(len(counts), width)
        self.softmax = FactoredSoftmax(width, counts, settings.classes)

    def forward(self, layout: Layout, sources: Sentences) -> Tensor:
        """The sources are not read."""
        states = self.output(layout.recur(self.cell, self.dropout(self.embedding(layout.inputs))))
        vectors = (self.output_embedding or self.embedding).weight
        return self.softmax.forward(self.dropout(states), layout.rows, layout.words, vectors)


class Encoder(nn.Module):
    """An LSTM in each direction."""

    def __init__(self, words: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.embedding = Embedding(words, width)
        self.rightward, self.leftward = Lstm(width, width // 2), Lstm(width, width // 2)
        self.join = Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.key = Linear(width, width, bias=False)

    def forward(self, sentences: Sentences) -> Memory:
        device = self.embedding.weight.device
        words = torch.as_tensor(sentences.padded().T, device=device)  # [position, sentence]
        lengths = torch.as_tensor(sentences.lengths, device=device)
        vectors = self.dropout(self.embedding(words))
        both = both_ways(self.rightward, self.leftward, vectors, lengths)
        values = self.norm(self.join(self.dropout(both)) + 0.3 * vectors)
        return Memory.of(self.key(values), values, lengths)


class TranslationModel(nn.Module):
    """An LSTM over the target that attends to the encoded source."""

    def __init__(self, source_words: int, counts: Sequence[int], settings: Shape, dropout: float) -> None:
        super().__init__()
        width = settings.width
        self.dropout = Dropout(dropout)
        self.encoder = Encoder(source_words, width, dropout)
        self.embedding = Embedding(len(counts), width)
        self.cell = Lstm(width, width)
        self.query = Linear(width, width)
        self.join = Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)
        self.softmax = FullSoftmax(counts)

    def forward(self, layout: Layout, sources: Sentences) -> Tensor:
        memory = self.encoder(sources)
        states = layout.recur(self.cell, self.dropout(self.embedding(layout.inputs)))
        states = self.join(self.dropout(torch.cat([states, layout.attend(memory, self.query(states))], 1)))
        states = self.dropout(self.norm(states))
        return self.softmax.forward(states, layout.rows, layout.words, self.embedding.weight)


Network = LanguageModel | TranslationModel
