"""The convolutional classifier that guides training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.layers import Dropout, Embedding, Linear
from f2s.neural.sentences import UNKNOWN, Sentences

WIDTH, WINDOW = 48, 3


class Classifier(nn.Module):
    """It gives each sentence the log probability of a style."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.embedding, self.dropout = Embedding(size, WIDTH), Dropout(0.3)
        self.filters, self.output = Linear(WINDOW * WIDTH, 2 * WIDTH), Linear(2 * WIDTH, 2)

    def forward(self, sentences: Sentences, style: int) -> Tensor:
        words = torch.as_tensor(sentences.padded().T, device=self.embedding.weight.device)
        vectors = self.embedding(words.masked_fill(words >= self.embedding.num_embeddings, UNKNOWN))
        return self._classify(vectors, sentences, style)

    def of_distributions(self, distributions: Tensor, sentences: Sentences, style: int) -> Tensor:
        """With the mean word vector of each of a Rewriter's predictions, through which gradients can pass."""
        table, size = self.embedding.weight * WIDTH**0.5, self.embedding.num_embeddings
        vectors = (
            distributions[..., :size] @ table
            + distributions[..., size:].sum(2, keepdim=True) * table[UNKNOWN]
        )
        return self._classify(vectors, sentences, style)

    def _classify(self, vectors: Tensor, sentences: Sentences, style: int) -> Tensor:
        lengths = torch.as_tensor(sentences.lengths, device=vectors.device)
        padding = torch.arange(len(vectors), device=vectors.device)[:, None] > lengths
        padded = functional.pad(self.dropout(vectors), (0, 0, 0, 0, WINDOW - 1, 0))
        features = (
            self.filters(padded.unfold(0, WINDOW, 1).flatten(2)).relu().masked_fill(padding[..., None], 0)
        )
        return self.output.forward(self.dropout(features.amax(0))).float().log_softmax(1)[:, style]
