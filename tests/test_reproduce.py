import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from support import refusal, settings, train, write_mot, write_prepared, write_zones

from gapcount import reproduce
from gapcount.datasets.zones import read_zones
from gapcount.misc.files import write_json
from gapcount.misc.statistics import paired_interval
from gapcount.models.CC import CrowdCounter
from gapcount.reproduction import runner
from gapcount.reproduction.grid import DATASETS, NETS, PAPER_MODELS, Grid
from gapcount.reproduction.outcomes import Outcome
from gapcount.reproduction.report import write_report

SMALL = ["--out", "out", "STD_SIZE=36x64", "MAX_EPOCH=1", "PRETRAINED=False", "--nets", "MCNN"]


def table(name):
    [path] = Path("out").glob(f"*/{name}.csv")
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_the_papers_layouts_run_end_to_end_once(capsys, monkeypatch):
    write_prepared(Path("data/RHC"), size=(36, 64))
    rows = "".join(f"{n},1,28,10,6,24,1,1,0.8\n{n},2,5,2,4,9,1,1,1\n" for n in range(1, 7))
    sequence = write_mot(Path("data/MOT20/train/MOT20-02"), rows, frames=6, size=(36, 64))
    (sequence / "seqinfo.ini").unlink()
    arguments = [*SMALL, "--models", "gap0.8,masked"]
    reproduce.main([*arguments, "--shard", "0/2"])
    assert "MOT17_09: not run. MOT17_09 is not in data" in capsys.readouterr().out
    reproduce.main([*arguments, "--shard", "1/2"])

    monkeypatch.setattr(runner, "_run", lambda *_: pytest.fail("a finished cell ran again"))
    reproduce.main(arguments)
    assert set(table("table1_random").MCNN) == {"not run"}
    mae = table("controls").set_index(["Data set", "Model"])["MAE, random"]
    for dataset, model in ("MOT20_02", "gap"), ("MOT20_02", "masked"), ("RHC", "gap"):
        assert float(mae[dataset, model]) > 0
    assert (mae["RHC", "masked"], mae["MOT20_02", "median"]) == ("not run", "0.000")
    [cell] = Path("out").glob("*/cells/MOT20_02-*-gap0.8.json")
    assert json.loads(cell.read_text())["frames"]["true"] == [1]
    assert len(list(Path("out").glob("*/figure12_*.png"))) == 2

    reproduce.main([*arguments, "MAX_EPOCH=2", "--plan"])  # another scale starts afresh
    assert "0 finished" in capsys.readouterr().out
    with refusal("has PRETRAINED=False, and now it is 'a.pth'"):
        reproduce.main([*arguments, "--weights", "MCNN=a.pth"])


def test_a_failed_cell_does_not_stop_the_rest(demo, monkeypatch):
    tried = []

    def fail(grid, cell):
        tried.append(cell.model)
        raise runner.subprocess.CalledProcessError(1, "gap_trainer.py")

    monkeypatch.setattr(runner, "_run", fail)
    with refusal("4 cell"):
        reproduce.main([*SMALL, "--datasets", "Demo", f"DATA_PATH={demo}"])
    assert tried == PAPER_MODELS and set(table("table_Demo_random").MCNN) == {"not run"}


def test_lambda_is_chosen_on_validation_and_the_better_entry_is_bold():
    grid = Grid(Path("out"), DATASETS[:1], NETS[:1], ["random"], [1, 2], PAPER_MODELS, {}, [])
    scores = {"standard": (9, 2), "gap0.7": (3, 0.1), "gap0.8": (1, 1), "gap0.9": (2, 0.2)}
    grid.folder.mkdir(parents=True)
    for cell in grid.cells:
        validation, test = scores[cell.model]
        history = {
            "epoch": [1, 2],
            "train_loss": [1, 1],
            "val_loss": [1, 2],
            "val_mae": [validation, 0],
        }
        frames = dict.fromkeys(["error", "game1", "game2", "ssim"], [test * cell.seed] * 8)
        result = {
            "settings": {},
            "history": history,
            "median": 1,
            "frames": frames | {"true": [4] * 8},
        }
        write_json(grid.path(cell), result)
        grid.reload(cell)
    write_report(grid)
    text = Path("out/full/tables.md").read_text()
    assert "| lambda | +GR | 0.8 | 0.9 |" in text
    assert "| MAE | +GR | **1.500** | **1.376** |" in text
    assert "| SSIM | SM | **3.000** | 0.675 |" in text
    assert "| Res50 | 8,674,625 | 8,805,954 | 8,674,625 | 102 |" in text
    assert "| -1.500 (-2.000 to -1.000) |" in text
    assert r"MAE & +GR & \textbf{1.500}" in Path("out/full/table1_random.tex").read_text()


def test_lambda_is_chosen_by_the_epoch_that_was_kept():
    history = {"val_loss": [1, 2], "val_mae": [5, 3]}
    kept = [{"settings": {"KEEP": keep}, "history": history} for keep in ("best", "last")]
    assert [Outcome("gap0.7", [result]).validation_mae for result in kept] == [5, 3]


def test_the_interval_is_wider_where_neighbouring_frames_are_alike():
    rng = np.random.default_rng(0)
    alike = rng.normal(size=20).repeat(20)
    widths = [np.ptp(paired_interval(series[None])) for series in (rng.permutation(alike), alike)]
    assert widths[0] == pytest.approx(2 * 1.96 * alike.std() / 20, rel=0.15)
    assert widths[1] > 3 * widths[0]


def test_at_lambda_1_the_light_gap_model_is_the_standard_one(demo):
    values = {"GAP_LAMBDA": 1, "EPOCH_STEPS": 3, "NET": "MobileNetV3"}
    gap, standard = (
        pd.read_csv(train(demo, HEAD=head, **values) / "history.csv")
        for head in ("gap", "standard")
    )
    assert gap.val_mae[0] == pytest.approx(standard.val_mae[0], rel=1e-4)


def test_a_masked_model_does_not_see_outside_its_zone():
    model = CrowdCounter(settings(NET="MCNN", MASK_OUTSIDE=True))
    model.mask_outside(
        read_zones(write_zones("z.json", a=[[0, 0], [32, 0], [32, 24], [0, 24]])).zones[0]
    )
    images = torch.randn(1, 3, 48, 64, requires_grad=True)
    model.backbone.register_forward_pre_hook(lambda _, inputs: inputs[0].sum().backward())
    model(images)
    assert images.grad[0, 0].nonzero().max(dim=0).values.tolist() == [23, 31]
