"""VGG-16 up to conv4_3."""

import torch
from torch import nn
from torchvision.models.vgg import make_layers

from gapcount.models.backbone import Backbone


def vgg_trunk() -> nn.Sequential:
    layers: nn.Sequential = make_layers([64, 64, "M", 128, 128, "M", *[256] * 3, "M", *[512] * 3])
    for layer in layers:
        if isinstance(layer, nn.Conv2d):  # so that it also trains without ImageNet weights
            nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
    return layers


def vgg_parts(trunk: nn.Sequential) -> dict[str, nn.Module]:
    return {f"features.{name}": layer for name, layer in trunk.named_children()}


class VGG(Backbone):
    channels = 512
    heavy = True
    imagenet = "timm/vgg16.tv_in1k"
    c3_head = "de_pred"

    def __init__(self) -> None:
        super().__init__()
        self.features4 = vgg_trunk()

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.features4(images)

    def imagenet_parts(self) -> dict[str, nn.Module]:
        return vgg_parts(self.features4)
