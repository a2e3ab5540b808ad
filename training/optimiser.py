"""Muon: momentum whose update is orthogonalised, which needs far fewer steps than Adam on convolutions."""

from collections.abc import Iterable

import torch
from torch import Tensor


def _orthogonalised(update: Tensor) -> Tensor:
    matrix = update.reshape(len(update), -1).to(torch.bfloat16 if update.is_cuda else torch.float32)
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):  # Newton-Schulz steps, with Jordan's coefficients
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix.view(update.shape)


class Muon(torch.optim.Optimizer):
    """The learning rate is a tensor, so that a recorded CUDA graph follows its changes."""

    def __init__(self, kernels: Iterable[Tensor], lr: Tensor, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})
        for kernel in self.param_groups[0]["params"]:
            self.state[kernel]["momentum"] = torch.zeros_like(kernel)

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel]["momentum"].lerp_(kernel.grad, 0.08)
            update = _orthogonalised(kernel.grad.lerp(momentum, 0.92))
            kernel.addcmul_(update.add(kernel, alpha=group["weight_decay"]), group["lr"], value=-1)
