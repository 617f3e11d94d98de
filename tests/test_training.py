import errno
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
import torch
from support import (
    LEFT_HALF,
    QUICK,
    assignments,
    refusal,
    score,
    settings,
    train,
    write_images,
    write_mot,
    write_prepared,
    write_zones,
)

from gapcount import gap_trainer
from gapcount.misc.checkpoint import read_checkpoint
from gapcount.misc.runs import new_run
from gapcount.models.GR_Model.gap_head import GapHead
from gapcount.trainer import Trainer
from gapcount.training.run import start_run
from gapcount.training.schedule import learning_rate

ONE_EACH = "".join(f"{frame},1,5,5,10,30,1,1,1\n" for frame in range(1, 7))


def same_weights(first, second):
    first, second = read_checkpoint(first).weights, read_checkpoint(second).weights
    return all(torch.equal(first[key], second[key]) for key in first)


def test_a_run_records_its_epochs_and_keeps_the_best(demo):
    run = train(demo, MAX_EPOCH=3)
    history = pd.read_csv(run / "history.csv")
    assert history.lr.tolist() == pytest.approx([1e-4, 1e-4 * 0.995, 1e-4 * 0.995**2])
    assert history.train_loss.iloc[-1] < history.train_loss.iloc[0]
    best = read_checkpoint(run / "best.pth")
    assert best.epoch == history.epoch[history.val_loss.idxmin()]
    assert best.zones["shapes"][0]["label"] == "plaza"
    assert (run / "loss.png").is_file() and any(run.glob("events.out.tfevents.*"))


@pytest.mark.parametrize("arguments", [[], ["--config", "fast"]], ids=["gap", "fast"])
def test_a_resumed_run_equals_one_that_never_stopped(demo, monkeypatch, arguments):
    short = {"MAX_EPOCH": 3, "EPOCH_STEPS": 3}
    whole = train(demo, *arguments, **short)
    validate = Trainer.validate

    def interrupted(self):
        if self.history:
            raise KeyboardInterrupt
        return validate(self)

    with monkeypatch.context() as patch, refusal("130"):
        patch.setattr(Trainer, "validate", interrupted)
        train(demo, *arguments, **short, EXP_NAME="stopped")
    gap_trainer.main(["RESUME=True", "EXP_NAME=stopped"])
    assert same_weights(whole / "latest_state.pth", Path("exp/stopped/latest_state.pth"))
    assert pd.read_csv("exp/stopped/history.csv").epoch.tolist() == [1, 2, 3]


def test_resume_keeps_the_runs_own_settings(demo):
    run = train(demo, AMP=False, EPOCH_STEPS=1)
    with refusal("LR=0.0001, which cannot change"):
        gap_trainer.main(["RESUME=True", "MAX_EPOCH=2", "LR=0.1"])
    with refusal("has done its 1 epochs"):
        gap_trainer.main(["RESUME=True"])
    with refusal("There is no file"):
        gap_trainer.main(["RESUME=True", f"RESUME_PATH={run}/latest.pth"])
    gap_trainer.main(["RESUME=True", "MAX_EPOCH=2"])
    assert not read_checkpoint(run / "latest_state.pth").settings.AMP


def test_a_run_that_stopped_in_its_first_epoch_says_how_to_go_on(demo, monkeypatch):
    with monkeypatch.context() as patch, refusal("130"):
        patch.setattr(Trainer, "validate", lambda _: signal.raise_signal(signal.SIGINT))
        train(demo, EPOCH_STEPS=1, EXP_NAME="early")
    with refusal("has not finished an epoch.*delete that folder"):
        gap_trainer.main(["RESUME=True", "EXP_NAME=early"])


def test_the_test_frames_never_change_the_model(demo):
    changed = Path(shutil.copytree(demo, "changed"))
    write_images(changed / "img1", [f"{n:06d}.jpg" for n in range(17, 21)], (240, 320))
    with (changed / "gt" / "gt.txt").open("a") as labels:
        labels.write("18,999,5,5,2,4,1,1,1\n" * 500)
    first, second = (train(data, STD_SIZE="auto", EPOCH_STEPS=2) for data in (demo, changed))
    assert same_weights(first / "best.pth", second / "best.pth")


def test_a_full_disk_leaves_the_last_checkpoint_whole(demo, monkeypatch):
    run = train(demo)
    before = {file.name: file.read_bytes() for file in run.glob("*.pth")}

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(
        Trainer, "validate", lambda _: monkeypatch.setattr(os, "fsync", full) or {"val_loss": 0}
    )
    with refusal("No space left"):
        gap_trainer.main(["RESUME=True", "MAX_EPOCH=2"])
    assert {file.name: file.read_bytes() for file in run.glob("*.pth")} == before
    assert not list(run.glob(".*.partial"))


def test_no_run_is_overwritten(demo):
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(new_run, [settings()] * 8))) == 8
    Path("exp/mine").mkdir()
    with refusal("exists"):
        train(demo, EXP_NAME="mine")


@pytest.mark.parametrize(("factor", "message"), [(0, "ReLU has died"), (torch.nan, "not a finite")])
def test_a_broken_run_stops_early_and_says_why(demo, monkeypatch, factor, message):
    forward = GapHead.forward
    monkeypatch.setattr(GapHead, "forward", lambda self, x: forward(self, x) * factor)
    with refusal(f"epoch 1: .*{message}"):
        train(demo, MAX_EPOCH=50)


def test_few_frames(tmp_path):
    run = train(write_mot(tmp_path / "three", ONE_EACH), TRAIN_BATCH_SIZE=8)
    assert [len(part) for part in read_checkpoint(run / "best.pth").split.values()] == [1, 1, 1]
    with refusal("Too few labelled frames"):
        train(write_mot(tmp_path / "two", ONE_EACH, frames=2))


@pytest.mark.parametrize(
    ("zone", "message"),
    [(LEFT_HALF, "nobody is outside"), ([[40, 0], [60, 0], [60, 40]], "nobody is inside")],
)
def test_a_one_sided_training_set_is_said_first(tmp_path, capsys, zone, message):
    write_zones(write_mot(tmp_path / "a", ONE_EACH, frames=6) / "zone.json", a=zone)
    train(tmp_path / "a")
    output = capsys.readouterr().out
    assert output.index(message) < output.index("epoch 1")


def test_edits_after_caching_take_effect(tmp_path):
    folder = write_mot(tmp_path / "a", ONE_EACH, frames=6)
    values = assignments(QUICK | {"DATASET": "Custom", "DATA_PATH": folder})

    def first_sample():
        from gapcount.misc.configuration import parse_assignments

        loader = start_run(settings(**parse_assignments(values))).train
        return loader.sample(loader.frames[0])

    before = first_sample()
    shutil.copyfile(folder / "img1" / "000002.jpg", folder / "img1" / "000001.jpg")
    write_mot(tmp_path / "b", ONE_EACH + "1,2,45,5,10,30,1,1,1\n")
    shutil.copyfile(tmp_path / "b" / "gt" / "gt.txt", folder / "gt" / "gt.txt")
    write_zones(folder / "zone.json", a=LEFT_HALF)
    after = first_sample()
    assert (before.people.inside.tolist(), after.people.inside.tolist()) == ([True], [True, False])
    assert (before.image != after.image).any()


def test_prepared_maps_train_and_test(tmp_path):
    metrics, frames = score(train(write_prepared(tmp_path / "RHC"), DATASET="RHC"))
    assert frames.true.tolist() == pytest.approx([2, 2])
    assert metrics["baseline"]["mae"] == pytest.approx(0, abs=1e-4)


def test_a_crop_would_move_a_learned_zone(demo):
    with refusal("a crop would move it"):
        train(demo, TRAIN_SIZE="64x64")


def test_starting_from_another_heads_backbone(demo, trained):
    values = {"PRE_GCC": True, "PRE_GCC_MODEL": trained("standard"), "DATA_PATH": demo}
    model = start_run(settings(**values)).model
    stored = read_checkpoint(trained("standard")).weights
    assert torch.equal(model.backbone.fine[0].weight.cpu(), stored["backbone.fine.0.weight"])


@pytest.mark.parametrize(("keep", "epoch"), [("best", 2), ("last", 3)])
def test_which_epoch_is_kept(demo, monkeypatch, keep, epoch):
    losses = iter([2, 1, 3])
    monkeypatch.setattr(Trainer, "validate", lambda _: {"val_loss": next(losses), "val_mae": 0})
    run = train(demo, MAX_EPOCH=3, EPOCH_STEPS=1, KEEP=keep)
    assert read_checkpoint(run / "best.pth").epoch == epoch


def test_the_rate_warms_up_at_the_start_and_on_settling():
    chosen = settings(LR=1, MAX_EPOCH=4, LR_DECAY=0.5, WARM_UP_STEPS=10)
    rates = [learning_rate(chosen, epoch, step, 20) for epoch in (1, 2, 3) for step in (1, 20)]
    assert rates == pytest.approx([0.05, 1, 0.5, 0.5, 0.05, 0.25])


def test_another_heads_layers_of_the_same_name_are_not_taken(demo, trained):
    content = torch.load(trained("standard"))
    content["weights"]["head.layers.0.weight"] = torch.ones(1, 64, 1, 1)  # as SFCN's is
    torch.save(content, "other.pth")
    values = {"PRE_GCC": True, "PRE_GCC_MODEL": "other.pth", "DATA_PATH": demo, "HEAD": "zone"}
    assert start_run(settings(**values)).model.head.layers[0].weight.max() < 1


def test_running_out_of_memory_is_said_plainly(demo, monkeypatch):
    monkeypatch.setattr(GapHead, "forward", lambda *_: torch.empty(2**55))
    with refusal("out of memory"):
        train(demo)
