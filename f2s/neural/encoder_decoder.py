"""What every network that writes one sentence from another has in common."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from f2s.neural.layers import Dropout, Embedding, Linear
from f2s.neural.sentences import Sentences
from f2s.neural.softmax import FullSoftmax


class EncoderDecoder(nn.Module):
    """The output's word vectors, and the way from a decoder's state and what it has read to a word.

    A subclass adds the layers between. Stored weights fix those: the reranker's have no residual paths,
    and the rewriter's do.
    """

    def __init__(self, counts: Sequence[int], width: int, dropout: float) -> None:
        super().__init__()
        self.embedding, self.dropout = Embedding(len(counts), width), Dropout(dropout)
        self.join, self.norm, self.softmax = (
            Linear(2 * width, width),
            nn.LayerNorm(width),
            FullSoftmax(counts),
        )

    def tensors(self, sentences: Sentences) -> tuple[Tensor, Tensor]:
        """The words as [sentence, position], and the lengths."""
        device = self.embedding.weight.device
        words = torch.as_tensor(sentences.padded(), device=device)
        return words, torch.as_tensor(sentences.lengths, device=device)

    def joined(self, states: Tensor, read: Tensor) -> Tensor:
        return self.norm.forward(self.join(self.dropout(torch.cat([states, read], -1))))

    def log_probabilities(self, states: Tensor, rows: Tensor, words: Tensor) -> Tensor:
        """Of each word, after the joined state in its row."""
        return self.softmax.forward(states, rows, words, self.embedding.weight)
