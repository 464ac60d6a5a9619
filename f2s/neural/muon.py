"""The Muon optimiser (Jordan et al. 2024), which learns more from few updates than Adam does.

torch's own needs torch 2.9, and always multiplies in bfloat16, which most CPUs have to emulate.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor

from f2s.neural.device import fast_dtype

MOMENTUM = 0.9


def orthogonalise(matrix: Tensor) -> Tensor:
    """Bring the singular values nearer to 1, by three Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(3):
        gram = matrix @ matrix.T
        matrix = torch.addmm(
            matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445
        )
    return matrix


class Muon(torch.optim.Optimizer):
    """For matrices. Steps are scaled so that AdamW's learning rate and weight decay suit it too."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                if matrix.grad is None:
                    continue
                state = self.state[matrix]
                if not state:
                    state["momentum"] = torch.zeros_like(matrix)
                state["momentum"].lerp_(matrix.grad, 1 - MOMENTUM)
                ahead = matrix.grad.lerp(state["momentum"], MOMENTUM).to(fast_dtype(matrix.device))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(orthogonalise(ahead), alpha=0.2 * group["lr"] * math.sqrt(max(matrix.shape)))
