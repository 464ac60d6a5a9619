"""Word vectors that are sums of units' rows, and the optimiser that moves only the rows in use."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from f2s.neural.sentences import Indices
from f2s.text.units import BUCKETS


class WordVectors(nn.Module):
    def __init__(self, forms: int, width: int, scale: float) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(BUCKETS + forms + 1, width) * scale)

    def forward(self, units: Indices) -> Tensor:
        """The last axis has a word's units. RowAdaGrad needs it to be called just once in an update."""
        flat = units.reshape(-1, units.shape[-1])
        _, firsts, places = np.unique(flat @ BUCKETS ** np.arange(flat.shape[1]), True, True)
        rows, parts = np.unique(flat[firsts], return_inverse=True)
        used, bags, order = (
            torch.as_tensor(array, device=self.table.device)
            for array in (rows, parts.reshape(len(firsts), -1), places)
        )
        vectors = functional.embedding_bag(
            bags, functional.embedding(used, self.table, sparse=True), mode="sum"
        )
        return vectors.index_select(0, order).view(*units.shape[:-1], vectors.shape[1])


class RowAdaGrad(torch.optim.Optimizer):
    """AdaGrad with one sum of squares for each row. A row's sum fades by `keep` each time that it is used."""

    def __init__(self, tables: Iterable[Tensor], keep: float = 1) -> None:
        super().__init__(tables, {"lr": 0.0, "keep": keep})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for table in group["params"]:
                state, gradient = self.state[table], table.grad
                if not state:
                    state["squares"] = table.new_zeros(len(table))
                rows, values = (
                    gradient._indices()[0],
                    gradient._values(),
                )
                squares = state["squares"][rows] * group["keep"] + values.square().mean(1)
                state["squares"][rows] = squares
                steps = values * (squares + 1e-10).rsqrt()[:, None]
                table.index_copy_(0, rows, table.index_select(0, rows).sub_(steps, alpha=group["lr"]))
