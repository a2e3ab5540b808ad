"""The U-Net: half-resolution features for speed, and an exchange between neighbouring slices at its coarse levels."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def _layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class SliceExchange(nn.Module):
    """Adds to each slice what the slices before and after it show at the same place."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = _layer(3 * width, width, 1)
        self.spread = _layer(width, width)

    def forward(self, features: Tensor, before: Tensor, after: Tensor) -> Tensor:
        neighbours = [features.index_select(0, index).contiguous(memory_format=torch.channels_last) for index in (before, after)]
        return features + self.spread(self.mix(torch.cat([features, *neighbours], 1)))


class UNet(nn.Module):
    """Maps (slices, channels, rows, columns) and each slice's two neighbours, as indices, to logits at the same size."""

    def __init__(self, channels: int, classes: int, widths: tuple[int, int, int, int]) -> None:
        super().__init__()
        a, b, c, d = widths
        self.down1 = nn.Sequential(_layer(channels, a, 6, 2), _layer(a, a))
        self.down2 = nn.Sequential(_layer(a, b, 3, 2), _layer(b, b))
        self.down3, self.exchange3 = _layer(b, c, 3, 2), SliceExchange(c)
        self.down4, self.exchange4 = nn.Sequential(_layer(c, d, 3, 2), _layer(d, d)), SliceExchange(d)
        self.narrow = nn.ModuleList([_layer(d, c, 1), _layer(c, b, 1), _layer(b, a, 1)])
        self.up = nn.ModuleList([_layer(c, c), _layer(b, b), _layer(a, a)])
        self.head = nn.Conv2d(a, 4 * classes, 3, padding=1)

    def forward(self, images: Tensor, before: Tensor, after: Tensor) -> Tensor:
        first = self.down1(images)
        second = self.down2(first)
        third = self.exchange3(self.down3(second), before, after)
        features = self.exchange4(self.down4(third), before, after)
        for narrow, up, skip in zip(self.narrow, self.up, (third, second, first), strict=True):
            features = up(skip + functional.interpolate(narrow(features), scale_factor=2.0))
        return functional.pixel_shuffle(self.head(features), 2)
