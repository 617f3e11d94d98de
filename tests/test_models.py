import json
import runpy
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import torchvision
from safetensors.torch import save_file
from support import SHARED, needs_shared, settings

from gapcount.misc.checkpoint import read_checkpoint
from gapcount.misc.errors import Refusal
from gapcount.models.c3 import identify
from gapcount.models.CC import CrowdCounter
from gapcount.models.imagenet import load_pretrained
from gapcount.models.prediction import Prediction
from gapcount.models.SCC_Model import backbone_names

C3_NETS = ["Res50", "Res101", "CSRNet", "Res101_SFCN", "VGG", "VGG_DECODER", "AlexNet", "MCNN"]
TIMM_NETS = ["resnet18", "test_vit", "swin_tiny_patch4_window7_224"]


@pytest.mark.parametrize(
    ("net", "standard", "gap"),
    [
        ("Res50", 8_674_625, 8_805_954),
        ("Res101", 27_666_753, 27_798_082),
        ("CSRNet", 16_263_489, 16_280_322),
        ("Res101_SFCN", 38_596_801, 38_613_634),
    ],
)
def test_parameter_counts_are_the_papers(net, standard, gap):
    for head, expected in ("standard", standard), ("gap", gap):
        with torch.device("meta"):
            model = CrowdCounter(settings(NET=net, HEAD=head))
        assert sum(weight.numel() for weight in model.parameters()) == expected


@pytest.mark.parametrize("net", backbone_names() + TIMM_NETS)
def test_the_gap_head_wraps_any_backbone_at_any_size(net):
    model = CrowdCounter(settings(NET=net)).place(torch.device("cpu"))
    output = model(model.normalise(torch.randint(256, (1, 67, 93, 3), dtype=torch.uint8)))
    stride = model.head.stride
    assert output.shape == (1, 2, -(-67 // stride), -(-93 // stride))
    assert output[:, 0].min() >= 0 >= output[:, 1].max()


def test_the_gap_loss_worked_out_on_paper():
    output = torch.tensor([1.0, -3]).view(1, 2, 1, 1)
    loss = CrowdCounter(settings(NET="MCNN", GAP_LAMBDA=0.8)).head.loss(output, 0 * output)
    assert loss.item() == pytest.approx(0.8 * 1 + 0.2 * 9)


def test_counts_are_float32_under_mixed_precision():
    model = CrowdCounter(settings(NET="MCNN"))
    with torch.autocast("cpu", torch.bfloat16):
        assert model(torch.randn(1, 3, 32, 32)).dtype == torch.float32


@pytest.mark.parametrize(
    ("net", "amp", "instructions", "expected"),
    [
        ("VGG", True, True, torch.bfloat16),
        ("VGG", False, True, None),
        ("VGG", True, False, None),
        ("MobileNetV3", True, True, None),
    ],
)
def test_a_cpu_mixes_precision_only_where_that_pays(monkeypatch, net, amp, instructions, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": instructions})
    assert CrowdCounter(settings(NET=net, AMP=amp)).precision() == expected


def test_a_misspelt_network():
    with pytest.raises(Refusal, match="Did you mean CSRNet"):
        CrowdCounter(settings(NET="CSRnett"))


@needs_shared
@pytest.mark.parametrize("net", C3_NETS)
def test_c3s_checkpoints_give_c3s_outputs(net):
    reference = json.loads((SHARED / "c3" / "reference.json").read_text())[net]
    fill = runpy.run_path(str(SHARED / "c3" / "fill.py"))
    torch.save(fill["state_dict"](reference["shapes"]), "c3.pth")
    found, weights = identify(read_checkpoint(Path("c3.pth")), Path("c3.pth"))
    model = CrowdCounter(settings(NET=found, HEAD="standard")).eval()
    model.load_state_dict(weights)
    with torch.no_grad():
        maps = model.head.people(model(fill["image"]()))[0].numpy()
    full = Prediction(maps, (64, 96), model.head.stride).density(None) * model.settings.LOG_PARA
    assert found == net
    assert sum(weight.numel() for weight in model.parameters()) == reference["parameters"]
    means = full.reshape(8, 8, 12, 8).mean(axis=(1, 3))
    np.testing.assert_allclose(means, reference["output_mean_8x8"], rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(
    ("net", "classifier", "last"),
    [
        ("Res101_SFCN", torchvision.models.resnet101, "layer3.22.conv3.weight"),
        ("CSRNet", lambda: timm.create_model("vgg16", num_classes=0).features, "21.weight"),
        ("AlexNet", lambda: torchvision.models.alexnet().features, "10.weight"),
        (
            "MobileNetV3",
            lambda: timm.create_model("mobilenetv3_large_100"),
            "blocks.4.1.conv_dw.weight",
        ),
        ("resnet18", lambda: timm.create_model("resnet18"), "layer3.1.conv2.weight"),
    ],
)
def test_imagenet_weights_from_a_file(net, classifier, last):
    source = classifier()
    prefix = "features." if isinstance(source, torch.nn.Sequential) else ""
    save_file(source.state_dict(prefix=prefix), "imagenet.safetensors")
    model = CrowdCounter(settings(NET=net, PRETRAINED="imagenet.safetensors"))
    load_pretrained(model.backbone, model.settings)
    assert any(torch.equal(weight, source.state_dict()[last]) for weight in model.parameters())


def test_imagenet_weights_of_another_network_are_refused():
    torch.save(torchvision.models.resnet18().state_dict(), "imagenet.pth")
    model = CrowdCounter(settings(NET="Res50", PRETRAINED="imagenet.pth"))
    with pytest.raises(Refusal, match="does not fit NET=Res50"):
        load_pretrained(model.backbone, model.settings)
