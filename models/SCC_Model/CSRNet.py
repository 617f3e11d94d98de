"""CSRNet (Li, Zhang and Chen 2018): VGG-16 up to conv4_3, and a dilated back end."""

import torch
from torch import nn

from gapcount.models.backbone import Backbone, dilated_back_end, fresh
from gapcount.models.SCC_Model.VGG import VGG, vgg_parts, vgg_trunk


class CSRNet(Backbone):
    channels = 64
    heavy = True
    imagenet = VGG.imagenet
    c3_head = "output_layer"

    def __init__(self) -> None:
        super().__init__()
        self.frontend = vgg_trunk()
        self.backend = dilated_back_end(VGG.channels)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.backend(self.frontend(images))

    def prediction_layers(self) -> nn.Module:
        return fresh(nn.Conv2d(self.channels, 1, 1))  # no ReLU: its map can be negative

    def imagenet_parts(self) -> dict[str, nn.Module]:
        return vgg_parts(self.frontend)
