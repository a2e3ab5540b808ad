"""Muon: momentum whose update is orthogonalised, which needs far fewer steps than Adam on convolutions."""

from collections.abc import Iterable

import torch
from torch import Tensor


def _orthogonalised(update: Tensor) -> Tensor:
    matrix = update.reshape(len(update), -1).bfloat16()
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):  # Newton-Schulz steps, with Jordan's coefficients
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (-4.775 * gram + 2.0315 * gram @ gram) @ matrix
    return matrix.view(update.shape)


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for kernel in group["params"]:
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
                momentum.lerp_(kernel.grad, 0.08)
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(_orthogonalised(kernel.grad.lerp(momentum, 0.92)), alpha=group["lr"])
