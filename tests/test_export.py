import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from support import LEFT_HALF, count_rows, refusal, score, settings, write_video, write_zones

from gapcount import Counter, count
from gapcount.misc.checkpoint import Checkpoint
from gapcount.misc.errors import Refusal
from gapcount.misc.settings import ROOT
from gapcount.models.CC import CrowdCounter
from gapcount.models.SCC_Model.MCNN import MCNN


@pytest.mark.parametrize("head", ["gap", "standard", "zone"])
def test_every_interface_gives_one_answer(demo, scene, trained, exported, head):
    _, tested = score(trained(head), "--frames", "all", "--pictures", "0")
    counter = Counter(exported(head))
    video = count_rows(
        write_video("a.mkv", scene, times=np.arange(20).dot(0.5).tolist()), model=exported(head)
    )
    answers = [
        video["count"],
        count_rows(demo, model=exported(head))["count"],
        [counter.count(image)["plaza"] for image in scene],
    ]
    assert tested.predicted.max() > 0.5
    for answer in answers:
        np.testing.assert_allclose(answer, tested.predicted, atol=0.01)
    assert video.steady.tolist() == tested.steady.tolist()


def exported_counts(net, head, image):
    """Of a random model in a.pth, once its export is seen to give PyTorch's maps."""
    torch.manual_seed(0)
    model = CrowdCounter(settings(NET=net, HEAD=head, STD_SIZE=(45, 60))).eval()
    Checkpoint(model.settings, model.state_dict(), (45, 60), None, {}, {"frame": 0}, 1).save(
        Path("a.pth")
    )
    counter = Counter("a.pth")
    scaled = counter.scaled(image)
    expected = model.predictor().predict(scaled, [None]).maps
    assert expected.any()
    np.testing.assert_allclose(
        counter.predict(scaled).maps, expected, rtol=1e-3, atol=1e-3 * abs(expected).max()
    )
    return counter.count(image)


@pytest.mark.parametrize(
    ("net", "head"),
    # Res101 and VGG are parts of the SFCN and the decoder; MobileNetV3 is tested above.
    [
        ("Res50", "gap"),
        ("Res101_SFCN", "zone"),
        ("CSRNet", "standard"),
        ("VGG_DECODER", "zone"),
        ("AlexNet", "gap"),
        ("MCNN", "zone"),
        ("test_vit", "zone"),
    ],
)
def test_other_backbones_export_the_fast_way(scene, net, head, monkeypatch):
    monkeypatch.delattr("gapcount.counting.export._captured")
    counts = exported_counts(net, head, scene[0])
    monkeypatch.delattr("gapcount.counting.export.to_onnx")  # the conversion is done once
    assert Counter("a.pth").count(scene[0]) == counts


def test_a_trace_that_fixes_a_side_is_not_kept(scene, monkeypatch):
    def forward(self, images):
        width = int(images.shape[3]) if torch.jit.is_tracing() else images.shape[3]
        return whole(self, images) * (width / 100)

    whole = MCNN.forward
    monkeypatch.setattr(MCNN, "forward", forward)
    monkeypatch.setattr("gapcount.counting.runtime.user_cache_path", Path)
    exported_counts("MCNN", "zone", scene[0])
    [converted] = Path("gapcount").iterdir()
    assert str(ROOT).encode() not in converted.read_bytes()


def test_an_exported_model_counts_without_torch(demo, exported):
    command = [
        sys.executable,
        "-X",
        "importtime",
        ROOT / "count.py",
        demo,
        "--model",
        exported("zone"),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert len(done.stdout.splitlines()) == 21
    assert "onnxruntime" in done.stderr and " torch" not in done.stderr


def test_an_export_carries_its_zones_and_no_local_path(scene, trained):
    zones = write_zones("z.json", left=LEFT_HALF)
    count.main(["--model", str(trained("zone")), "--zones", str(zones), "--export", "a.onnx"])
    assert list(Counter("a.onnx").count(scene[0])) == ["left"]
    assert str(ROOT).encode() not in Path("a.onnx").read_bytes()


def test_a_learned_zone_may_be_given_again_but_not_changed(demo, scene, exported):
    assert list(Counter(exported("gap"), demo / "zone.json").count(scene[0])) == ["plaza"]
    with refusal("learned its zone into its weights"):
        count_rows(demo, "--zones", write_zones("z.json", a=LEFT_HALF), model=exported("gap"))


def test_counter_takes_any_kind_of_image(demo, scene, exported):
    counter, path = Counter(exported("gap")), demo / "img1" / "000001.jpg"
    opaque = np.dstack([scene[0], np.full((240, 320), 255, np.uint8)])
    bgr = scene[0][..., ::-1].copy()
    for image in (
        str(path),
        Image.open(path),
        opaque,
        scene[0].astype(np.uint16) * 257,
        bgr[..., ::-1],
    ):
        assert counter(image) == counter(scene[0])
    assert counter(np.zeros((240, 320), np.uint8)) == {"plaza": None}
    with pytest.raises(Refusal, match="uint8"):
        counter(scene[0] / 255)
    with pytest.raises(Refusal, match="aspect ratio"):
        counter(scene[0][:100])


@pytest.mark.parametrize("name", ["a.onnx", "a.pth"])
def test_other_files_are_not_models(name):
    Path(name).write_text("hello")
    with pytest.raises(Refusal, match=name):
        Counter(name)
