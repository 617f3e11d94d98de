"""What a backbone is, and the layers that several of them share."""

from collections import OrderedDict
from typing import ClassVar

import torch
from torch import nn

from gapcount.misc.checkpoint import Weights
from gapcount.misc.settings import MeanStd

IMAGENET_MEAN_STD = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


class Backbone(nn.Module):
    """Turns normalised images, whose sides `multiple` divides, into features.

    A file models/SCC_Model/X.py with a subclass X makes NET=X work. Building one must not
    download anything: ImageNet weights arrive later, through `load_imagenet`.
    """

    channels: int
    stride: int = 8
    rate: float = 1e-5  # the learning rate, unless LR is set
    mean_std: MeanStd = IMAGENET_MEAN_STD
    imagenet: str | None = None  # a Hugging Face repository, or the URL of a state dict
    heavy: bool = False  # whether wide convolutions take most of its time
    any_size: bool = True  # whether crops and whole frames can go through one (exported) network
    c3_head: ClassVar[str | None] = None  # what C-3's checkpoints call the prediction layers

    @property
    def multiple(self) -> int:
        return self.stride

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def prediction_layers(self) -> nn.Module:
        """The standard model's layers from features to a density map."""
        return nn.Sequential(conv(self.channels, 128, 1), conv(128, 1, 1))

    def imagenet_parts(self) -> dict[str, nn.Module]:
        """The layers that start from ImageNet weights, by their names in the weights' file."""
        return {}

    def load_imagenet(self, weights: Weights) -> None:
        for name, part in self.imagenet_parts().items():
            prefix = f"{name}."
            own = {k.removeprefix(prefix): v for k, v in weights.items() if k.startswith(prefix)}
            part.load_state_dict(own)


def fresh(layer: nn.Conv2d | nn.ConvTranspose2d) -> nn.Module:
    """Start a new layer as C-3 does."""
    nn.init.normal_(layer.weight, std=0.01)
    assert layer.bias is not None
    nn.init.zeros_(layer.bias)
    return layer


def conv(inputs: int, outputs: int, size: int, relu: bool = True) -> nn.Sequential:
    """A new convolution that keeps the map's size."""
    layers = OrderedDict(conv=fresh(nn.Conv2d(inputs, outputs, size, padding=size // 2)))
    if relu:
        layers["relu"] = nn.ReLU(inplace=True)
    return nn.Sequential(layers)


class BackEnd(nn.Sequential):
    """Wide dilated convolutions, which a CPU runs faster without the channels-last layout."""

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return super().forward(features.contiguous() if features.is_cpu else features)


def dilated_back_end(inputs: int) -> nn.Sequential:
    """CSRNet's six dilated convolutions, which end in 64 channels."""
    layers = BackEnd()
    for outputs in 512, 512, 512, 256, 128, 64:
        layers.append(fresh(nn.Conv2d(inputs, outputs, 3, padding=2, dilation=2)))
        layers.append(nn.ReLU(inplace=True))
        inputs = outputs
    return layers
