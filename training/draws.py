"""Random numbers for a whole batch at once, shaped to combine with (examples, images, size, size)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Draws:
    """Draws once for each example. `strength`, up to 1, is how far the random changes are to go."""

    examples: int
    size: int
    strength: Tensor
    images: int = 1

    def each(self, images: int) -> "Draws":
        """Draws once for each of an example's images."""
        return replace(self, images=images)

    def uniform(self, low: float = 0, high: float = 1) -> Tensor:
        return low + (high - low) * torch.rand(self.examples, self.images, 1, 1, device=self.strength.device)

    def normal(self) -> Tensor:
        return torch.randn(self.examples, self.images, 1, 1, device=self.strength.device)

    def coin(self, probability: float | Tensor) -> Tensor:
        """1 with that probability, or else 0."""
        return (self.uniform() < probability).float()

    def field(self, cells: int) -> Tensor:
        """Noise of about unit deviation that varies over `size / cells` pixels."""
        noise = torch.randn(self.examples, self.images, cells, cells, device=self.strength.device)
        return functional.interpolate(noise, size=self.size, mode="bilinear", align_corners=True)
