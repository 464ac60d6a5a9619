"""Trained networks whose products are in 8 bits. They only score, and only on a CPU."""

import numpy as np
import torch
from torch import Tensor, nn

from f2s._native.products import EightBitMatrix, best_level
from f2s.neural.layers import Linear, Lstm, State
from f2s.neural.lexical import LexicalModel
from f2s.neural.networks import LanguageModel
from f2s.neural.sentences import Indices
from f2s.neural.softmax import FactoredSoftmax


def has_eight_bits(device: torch.device) -> bool:
    return device.type == "cpu" and best_level() > 0


class Product(nn.Module):
    """Stands in for a Linear, or for a WholeSoftmax."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        bias, self._size = torch.zeros(len(weight)) if bias is None else bias, len(weight)
        self.matrix = EightBitMatrix(weight.detach().numpy(), bias.detach().numpy(), best_level())

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = self.matrix.times(inputs.flatten(0, -2).numpy())
        return torch.from_numpy(outputs).view(*inputs.shape[:-1], self._size)

    def log_softmax(self, states: Tensor, rows: Indices, words: Indices) -> Tensor:
        return torch.from_numpy(
            self.matrix.log_softmax(states.numpy(), rows, words, np.array([0, self._size]))
        )


class _Lstm(Lstm):
    def __init__(self, cell: Lstm) -> None:
        nn.Module.__init__(self)
        from_input, from_hidden, input_bias, hidden_bias = cell.parameters()
        self.lstm = cell.lstm
        self._read, self._carry = Product(from_input, input_bias + hidden_bias), Product(from_hidden)

    def read(self, inputs: Tensor) -> Tensor:
        return self._read.forward(inputs)

    def carry(self, state: State) -> State:
        return self._carry.forward(state[0]), state[1]


class _FactoredSoftmax(nn.Module):
    def __init__(self, softmax: FactoredSoftmax, vectors: Tensor) -> None:
        super().__init__()
        self._of_word = softmax.classes.numpy()
        self._bounds = np.append(0, np.bincount(self._of_word).cumsum())
        self._classes = Product(softmax.class_layer.weight, softmax.class_layer.bias)
        self._words = Product(vectors, softmax.bias).matrix

    def forward(self, states: Tensor, rows: Tensor, words: Tensor, vectors: Tensor) -> Tensor:
        within = self._words.log_softmax(states.numpy(), rows.numpy(), words.numpy(), self._bounds)
        return self._classes.log_softmax(
            states, rows.numpy(), self._of_word[words.numpy()]
        ) + torch.from_numpy(within)


def quantise(network: LanguageModel | LexicalModel) -> None:
    """It must be in single precision, in which all else stays."""
    if isinstance(network, LexicalModel):
        network.fix_outputs(Product)
    else:
        network.add_module("softmax", _FactoredSoftmax(network.softmax, network.output_vectors))
    if isinstance(network.cell, Lstm):
        network.cell = _Lstm(network.cell)
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, Linear):
                module.add_module(name, Product(child.weight, child.bias))
