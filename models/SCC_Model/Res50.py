"""ResNet-50 up to its third stage, which runs at stride 8."""

import torch
from torch import nn
from torchvision.models.resnet import Bottleneck, ResNet

from gapcount.models.backbone import Backbone


class Res50(Backbone):
    channels = 1024
    heavy = True
    imagenet = "timm/resnet50.tv_in1k"
    c3_head = "de_pred"
    third_stage_blocks = 6

    def __init__(self) -> None:
        super().__init__()
        net = ResNet(Bottleneck, [3, 4, self.third_stage_blocks, 1], num_classes=1)
        self.frontend = nn.Sequential(
            net.conv1, net.bn1, net.relu, net.maxpool, net.layer1, net.layer2
        )
        net.layer3[0].conv2.stride = net.layer3[0].downsample[0].stride = (1, 1)
        self.own_reslayer_3: nn.Module = net.layer3

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.own_reslayer_3(self.frontend(images))

    def imagenet_parts(self) -> dict[str, nn.Module]:
        conv1, bn1, _, _, layer1, layer2 = self.frontend
        return dict(conv1=conv1, bn1=bn1, layer1=layer1, layer2=layer2, layer3=self.own_reslayer_3)
