"""CrowdCounter: a backbone and a head."""

from collections.abc import Callable

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from gapcount.datasets.images import Pixels
from gapcount.datasets.targets import Map, cell_centres
from gapcount.datasets.zones import Zone
from gapcount.misc.checkpoint import Checkpoint
from gapcount.misc.device import mixed_precision_type
from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings
from gapcount.models.backbone import Backbone, BackEnd
from gapcount.models.GR_Model.gap_head import GapHead
from gapcount.models.head import Head
from gapcount.models.prediction import Predictor
from gapcount.models.SCC_Model import build_backbone
from gapcount.models.standard_head import StandardHead
from gapcount.models.Zone_Model.zone_head import ZoneHead

HEADS: dict[str, Callable[[Backbone, Settings], Head]] = {
    "gap": GapHead,
    "standard": StandardHead,
    "zone": ZoneHead,
}
MASK_SIZE = (512, 512)  # it is stretched over the frame


class CrowdCounter(nn.Module):
    mean: torch.Tensor
    std: torch.Tensor
    mask: torch.Tensor

    def __init__(self, settings: Settings) -> None:
        """With random weights. `self.settings` has what was left to the backbone filled in."""
        super().__init__()
        self.backbone = build_backbone(settings.NET)
        mean_std = settings.MEAN_STD or self.backbone.mean_std
        self.settings = settings.but(MEAN_STD=mean_std, LR=settings.LR or self.backbone.rate)
        self.head = HEADS[settings.HEAD](self.backbone, self.settings)
        for name, values in zip(("mean", "std"), mean_std, strict=True):
            self.register_buffer(name, 255 * torch.tensor(values).view(3, 1, 1), persistent=False)
        if settings.MASK_OUTSIDE:
            self.register_buffer("mask", torch.ones(1, 1, *MASK_SIZE, dtype=torch.bool))

    def mask_outside(self, zone: Zone | None) -> None:
        if zone is None or self.head.takes_zones:
            raise Refusal("MASK_OUTSIDE needs ZONES, and a head that learns its zone.")
        centres = cell_centres(np.argwhere(np.ones(MASK_SIZE))[:, ::-1], 1)
        self.mask.copy_(torch.tensor(zone.contains(centres, MASK_SIZE)).view_as(self.mask))

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> "CrowdCounter":
        model = cls(checkpoint.settings)
        try:
            model.load_state_dict(checkpoint.weights)
        except RuntimeError as error:
            net = checkpoint.settings.NET
            raise Refusal(
                f"The checkpoint's weights do not fit NET={net} as it is here."
            ) from error
        return model

    def place(self, device: torch.device) -> "CrowdCounter":
        # MPS's backward pass does not take channels-last tensors reliably.
        layout = torch.contiguous_format if device.type == "mps" else torch.channels_last
        self.to(device, memory_format=layout)  # type: ignore[call-overload]
        for module in self.modules():
            if device.type == "cpu" and isinstance(module, BackEnd):
                module.to(memory_format=torch.contiguous_format)
        return self

    def precision(self) -> torch.dtype | None:
        """The type that training autocasts to, on the device where the model is."""
        wanted = self.settings.AMP
        return mixed_precision_type(self.mean.device, self.backbone.heavy) if wanted else None

    def autocast(self) -> torch.autocast:
        precision = self.precision()
        return torch.autocast(self.mean.device.type, precision, enabled=precision is not None)

    def predictor(self, name: object = "The model") -> Predictor:
        @torch.inference_mode()
        def network(image: Pixels) -> Map:
            return self.people(torch.tensor(image)[None])[0].cpu().numpy()

        return Predictor(network, self.head.stride, self.backbone.multiple, self.head.tallest, name)

    def people(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.head.people(self(self.normalise(pixels)))

    def normalise(self, pixels: torch.Tensor) -> torch.Tensor:
        """From uint8 (batch, height, width, RGB) to the input of `forward`, on its device."""
        images = pixels.to(self.mean.device, non_blocking=True).permute(0, 3, 1, 2)
        images = images.float().sub_(self.mean).div_(self.std)
        return images.contiguous() if images.is_mps else images

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """The head's maps, in float32, with a cell for every pixel whatever the images' size."""
        height, width = images.shape[2:]
        if self.settings.MASK_OUTSIDE:
            images = images * functional.interpolate(self.mask.float(), (height, width))
        multiple, stride = self.backbone.multiple, self.backbone.stride
        # With no branch and no negative operand, so that an exported graph takes any size too.
        right, below = (multiple - 1 - (side - 1) % multiple for side in (width, height))
        images = functional.pad(images, (0, right, 0, below))
        features = self.backbone(images)
        with torch.autocast(images.device.type, enabled=False):
            maps: torch.Tensor = self.head(features.float())
        return maps[:, :, : (height - 1) // stride + 1, : (width - 1) // stride + 1]
