import json
import os
import pickle
import shutil
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import mannwhitneyu
from support import LEFT_HALF, counts, refusal, score, settings, train, write_images, write_zones

from gapcount import test as test_script
from gapcount.models.CC import CrowdCounter


@pytest.mark.parametrize("head", ["gap", "standard", "zone"])
def test_the_scores_follow_from_the_frames(demo, trained, head):
    metrics, frames = score(trained(head))
    true = np.array(counts(demo))
    assert frames.frame.tolist() == [17, 18, 19, 20]
    assert frames.true.tolist() == true[16:].tolist()
    errors = frames.predicted - frames.true
    assert metrics["mae"] == pytest.approx(errors.abs().mean())
    assert metrics["rmse"] == pytest.approx((errors**2).mean() ** 0.5)
    assert metrics["mae"] - 1e-4 <= metrics["game1"] <= metrics["game2"] + 1e-4
    assert metrics["baseline"]["mae"] == np.abs(true[16:] - np.median(true[:12])).mean()
    assert metrics["frames"] == len(list(Path("out/pictures").iterdir())) == 4
    assert Path("out/counts.png").is_file()


@pytest.mark.parametrize("head", ["gap", "zone"])
def test_validation_in_training_is_what_test_py_measures(demo, head):
    run = train(demo, HEAD=head, EPOCH_STEPS=40, LR=1e-3 if head == "zone" else 1e-4)
    metrics, _ = score(run, "--frames", "val")
    history = pd.read_csv(run / "history.csv")
    assert metrics["mae"] == pytest.approx(history.val_mae[0], abs=0.02)


def test_two_checkpoints_are_compared(trained):
    test_script.main([str(trained("standard")), str(trained("gap")), "--out", "both"])
    first, second = (pd.read_csv(f"both/model{n}/frames.csv") for n in (1, 2))
    [comparison] = json.loads(Path("both/comparison.json").read_text())
    expected = mannwhitneyu(first.error.abs(), second.error.abs()).pvalue
    assert comparison["p"]["mae"] == comparison["p"]["rmse"] == pytest.approx(expected)
    assert comparison["p"]["ssim"] == pytest.approx(mannwhitneyu(first.ssim, second.ssim).pvalue)


def test_different_test_frames_are_not_compared(demo, trained):
    with refusal("different frames"):
        test_script.main([str(trained("gap")), str(train(demo, SPLIT="random"))])


def test_the_newest_run_is_the_default(trained, capsys):
    for name in "b_old", "a_new":
        shutil.copytree(trained("gap").parent, f"exp/{name}")
    os.utime("exp/b_old/best.pth", (0, 0))
    test_script.main([])
    assert "a_new" in capsys.readouterr().out.splitlines()[0]
    assert Path("exp/a_new/test/metrics.json").is_file()


def test_a_checkpoint_uses_its_own_zone_and_split_offline(demo, monkeypatch):
    data = Path(shutil.copytree(demo, "data"))
    run = train(data, SPLIT="random", LOG_PARA=7)
    _, before = score(run)
    write_zones(data / "zone.json", other=LEFT_HALF)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went online"))
    pd.testing.assert_frame_equal(score(run)[1], before)
    assert before.frame.tolist() != [17, 18, 19, 20]
    with refusal("LOG_PARA=7.0, which cannot change"):
        score(run, LOG_PARA=100)


@pytest.mark.parametrize("head", ["gap", "standard"])
def test_a_learned_zone_cannot_be_changed(trained, head):
    with refusal("learned its zone into its weights"):
        score(trained(head), ZONES=write_zones("z.json", other=LEFT_HALF))


def test_a_zones_name_stays_text_in_the_csv(trained):
    zones = write_zones("z.json", **{"=SUM(A1) $\\bad$": LEFT_HALF})
    assert set(score(trained("zone"), ZONES=zones)[1].zone) == {"'=SUM(A1) $\\bad$"}


class Runs:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: torch.save({"conv1.weight": torch.ones(1)}, path), "not a gapcount or C-3"),
        (lambda path: torch.save({"CCN.a": torch.ones(1)}, path), "not of one of its eight"),
        (lambda path: torch.save({"format": "gapcount", "version": 99}, path), "newer gapcount"),
        (lambda path: torch.save({"net": Runs()}, path), "not loaded"),
        (lambda path: path.write_bytes(pickle.dumps(Runs())), "not loaded"),
        (lambda path: path.write_text("hello"), "a.pth is"),
        (lambda path: path.touch(), "a.pth is damaged"),
        (lambda path: None, "no file a.pth"),
    ],
)
def test_other_files_are_refused_and_never_run(write, message):
    write(Path("a.pth"))
    with refusal(message):
        score("a.pth")
    assert not Path("ran").exists()


def test_c3s_latest_state_from_several_gpus(demo):
    model = CrowdCounter(settings(NET="MCNN", HEAD="standard"))
    weights = model.backbone.state_dict(prefix="CCN.module.")
    weights |= model.head.layers.state_dict(prefix="CCN.module.fuse.")
    weights["CCN.module.fuse.0.conv.weight"].zero_()
    weights["CCN.module.fuse.0.conv.bias"].fill_(0.01)
    torch.save({"net": weights, "train_record": {"best_mae": np.float64(3)}}, "latest_state.pth")
    _, frames = score("latest_state.pth", DATA_PATH=demo)
    assert frames.predicted.tolist() == pytest.approx([240 * 320 * 0.01 / 100] * 4)


def test_moved_data_is_told_from_another_cameras(demo, trained):
    moved = Path(shutil.copytree(demo, "moved"))
    write_zones(moved / "zone.json", other=LEFT_HALF)
    assert list(score(trained("zone"), DATA_PATH=moved)[0]["zones"]) == ["plaza"]
    write_images(moved / "img1", [f"{n:06d}.jpg" for n in range(1, 21)], (240, 320))
    assert list(score(trained("zone"), DATA_PATH=moved)[0]["zones"]) == ["other"]


def test_another_data_set_is_split_by_the_present_settings(demo):
    run = train(demo, TEST_SHARE=0.1, EPOCH_STEPS=1)
    assert score(run)[0]["frames"] == 2
    assert score(run, DATASET="Demo", DATA_PATH=demo)[0]["frames"] == 4
    assert score(run, DATASET="Demo", DATA_PATH=demo, TEST_SHARE=0.5)[0]["frames"] == 10


def test_another_folder_under_the_same_data_path_is_another_camera(demo):
    shutil.copytree(demo, "cameras/a")
    other = Path(shutil.copytree(demo, "cameras/b"))
    write_zones(other / "zone.json", other=LEFT_HALF)
    write_images(other / "img1", [f"{n:06d}.jpg" for n in range(1, 21)], (240, 320))
    run = train("cameras", FOLDER="a", EPOCH_STEPS=1)
    with refusal("learned its zone"):
        score(run, FOLDER="b")


def test_a_checkpoint_from_a_gpu_and_a_data_set_of_its_authors_loads_offline(trained, monkeypatch):
    content = torch.load(trained("gap"))
    content["settings"] |= {"DATASET": "Lobby", "DEVICE": "cuda", "PRETRAINED": True}
    with monkeypatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda _: "cuda:0")
        torch.save(content, "theirs.pth")
    assert b"cuda:0" in Path("theirs.pth").read_bytes()
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it went online"))
    assert score("theirs.pth", "--pictures=0")[1].equals(score(trained("gap"), "--pictures=0")[1])
