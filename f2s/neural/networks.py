"""The language model and the translation model. Each gives the log probability of every edge of a layout."""

from collections.abc import Sequence

from torch import Tensor, nn

from f2s.neural.encoder_decoder import EncoderDecoder
from f2s.neural.layers import Dropout, Elman, Embedding, Linear, Lstm, Memory, both_ways
from f2s.neural.layouts import Layout
from f2s.neural.sentences import Sentences
from f2s.neural.settings import LanguageModelShape, Shape
from f2s.neural.softmax import FactoredSoftmax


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
        states = layout.recur(self.cell, self.dropout(self.embedding(layout.inputs)))
        return self.log_probabilities(states, layout.rows, layout.words)

    def log_probabilities(self, states: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        """Of each word, after the cell's state in its row."""
        return self.softmax.forward(self.dropout(self.output(states)), rows, words, self.output_vectors)

    @property
    def output_vectors(self) -> Tensor:
        return (self.output_embedding or self.embedding).weight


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

    def forward(self, words: Tensor, lengths: Tensor) -> Memory:
        vectors = self.dropout(self.embedding(words.T))
        both = both_ways(self.rightward, self.leftward, vectors, lengths)
        values = self.norm(self.join(self.dropout(both)) + 0.3 * vectors)
        return Memory.of(self.key(values), values, lengths)


class TranslationModel(EncoderDecoder):
    """An LSTM over the target that attends to the encoded source."""

    def __init__(self, source_words: int, counts: Sequence[int], settings: Shape, dropout: float) -> None:
        super().__init__(counts, width := settings.width, dropout)
        self.encoder = Encoder(source_words, width, dropout)
        self.cell, self.query = Lstm(width, width), Linear(width, width)

    def forward(self, layout: Layout, sources: Sentences) -> Tensor:
        memory = self.encoder(*self.tensors(sources))
        states = layout.recur(self.cell, self.dropout(self.embedding(layout.inputs)))
        states = self.joined(states, layout.attend(memory, self.query(states)))
        return self.log_probabilities(self.dropout(states), layout.rows, layout.words)


Network = LanguageModel | TranslationModel
