"""What users stored still opens, and means the same.

stored/N holds files that gapcount wrote in version N of its formats. They never change: a new
version adds a folder. The models' weights are a repeating pattern, so that they compress.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from support import counts, footage, score

from gapcount import Counter, gap_trainer
from gapcount.datasets.formats.own import Folder
from gapcount.datasets.images import read_image
from gapcount.datasets.zones import read_zones
from gapcount.labeling.automatic import label_automatically
from gapcount.labeling.server import create_app
from gapcount.misc.checkpoint import read_checkpoint
from gapcount.misc.errors import Refusal

STORED = Path(__file__).with_name("stored") / "1"
# For door/images/000006.jpg, when they were saved: the zone's mass, and each map's absolute sum.
OUTPUTS = {
    "gap/best.pth": (36.4896, [36.4896]),
    "standard/best.pth": (27.9179, [27.9179]),
    "zone/best.pth": (0.156176, [0.854557, 2347.36, 1491.39, 2032.14]),
    "zone.onnx": (0.132287, [0.950623, 4787.83, 4896.93, 3174.05]),
}


@pytest.fixture(autouse=True)
def unpacked(in_empty_folder):
    shutil.copytree(STORED / "door", "door")
    shutil.unpack_archive(STORED / "models.tar.xz", filter="data")


@pytest.mark.parametrize("model", OUTPUTS)
def test_a_model_gives_what_it_gave(model):
    counter, (mass, sums) = Counter(model), OUTPUTS[model]
    prediction = counter.predict(read_image(Path("door/images/000006.jpg")))
    assert prediction.mass(counter.zones["Tür"]) == pytest.approx(mass, rel=1e-3)
    np.testing.assert_allclose(abs(prediction.maps).sum(axis=(1, 2)), sums, rtol=1e-3)


def test_a_checkpoint_is_tested_on_its_own_frames():
    _, frames = score("gap/best.pth")
    assert frames[["file", "zone", "true"]].values.tolist() == [["images/000006.jpg", "Tür", 1]]
    assert frames.predicted[0] == pytest.approx(OUTPUTS["gap/best.pth"][0], rel=1e-3)


def test_a_run_resumes():
    gap_trainer.main(["RESUME=True", "RESUME_PATH=gap", "MAX_EPOCH=2"])
    assert pd.read_csv("gap/history.csv").epoch.tolist() == [1, 2]
    state = read_checkpoint(Path("gap/latest_state.pth")).training["optimizer"]["state"]
    assert state[0]["step"] == 8


def test_labels_keep_their_people_and_who_made_them():
    frames = list(footage("door").frames.values())
    assert counts("door") == [3, 0, 1, 1, 1, 1]
    assert [frame.by_model for frame in frames] == [False] * 2 + [True] * 4
    assert frames[0].people.feet.tolist() == [[12, 42], [31, 30], [20, 36], [60, 15]]


def test_labelling_goes_on(monkeypatch):
    monkeypatch.delattr("gapcount.labeling.automatic.Detector")  # its stored output is enough
    label_automatically(folder := Folder(Path("door")), "facebook/detr-resnet-50", 800)
    page = create_app(folder).test_client()
    for name, path in ("000001", "labels"), ("000003", "model_labels"), ("perspective", ""):
        stored = json.loads((STORED / "door" / path / f"{name}.json").read_text())
        assert page.get(f"/api/documents/{name}").json["items"] == stored["people"]


def test_zones_keep_their_name_and_area():
    [zone] = read_zones(Path("door/zone.json")).zones
    assert (zone.name, zone.area.bounds) == ("Tür", (0, 0.5, 0.625, 1))


def test_a_later_version_is_refused():
    torch.save(torch.load("gap/best.pth") | {"version": 2}, "later.pth")
    with pytest.raises(Refusal, match="newer gapcount"):
        Counter("later.pth")
    index = Path("door/dataset.json")
    index.write_text(index.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(Refusal, match="for this version of gapcount"):
        footage("door")
