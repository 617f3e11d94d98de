"""Planning and running cells. Each runs through the scripts, so its failure is its own."""

import contextlib
import functools
import io
import shutil
import subprocess
import sys
import time
from datetime import timedelta

import pandas as pd
import torch
from filelock import FileLock, Timeout

from gapcount.datasets.footage import load_footage
from gapcount.datasets.images import fitted
from gapcount.datasets.input_size import input_size
from gapcount.datasets.splits import split_frames
from gapcount.evaluation.scores import MAP_SCORES
from gapcount.misc.checkpoint import Checkpoint, read_checkpoint
from gapcount.misc.device import pick_device
from gapcount.misc.errors import Refusal, say
from gapcount.misc.files import write_json
from gapcount.misc.runs import BEST, LATEST
from gapcount.misc.settings import MACHINE_KEYS, ROOT, Settings
from gapcount.models.CC import CrowdCounter
from gapcount.reproduction.grid import PLACE_KEYS, Cell, Grid

PROBE_SIZE = {"cpu": (192, 320), "cuda": (360, 640), "mps": (360, 640)}
FORWARD_SHARE = 0.3  # of a training step


def plan(grid: Grid, shard: int, shards: int) -> list[Cell]:
    """Print what there is to do and about how long it takes; return those cells."""
    mine = grid.cells[shard::shards]
    waiting = [cell for cell in mine if cell not in grid.results]
    print(f"Scale: {grid.scale}. {len(mine)} cell(s), {len(mine) - len(waiting)} finished.")
    rates = functools.cache(
        lambda net: _seconds_per_pixel(grid.settings(Cell(**vars(mine[0]) | {"net": net})))
    )
    cells, total = [], 0.0
    for dataset in dict.fromkeys(cell.dataset for cell in waiting):
        group = [cell for cell in waiting if cell.dataset == dataset]
        try:
            pixels, has_polygon = _work(grid.settings(group[0]))
        except Refusal as refusal:
            print(f"{dataset}: not run. {refusal}")
            continue
        if not has_polygon and any(cell.model == "masked" for cell in group):
            print(f"{dataset}: masked is not run, as there is no zone to mask with.")
            group = [cell for cell in group if cell.model != "masked"]
        for net in dict.fromkeys(cell.net for cell in group):
            count = sum(cell.net == net for cell in group)
            total += (seconds := count * pixels * rates(net))
            print(f"{dataset}, {net}: {count} to run, about {timedelta(seconds=round(seconds))}")
        cells += group
    print(f"In all: {len(cells)} to run, about {timedelta(seconds=round(total))}", flush=True)
    return cells


def _work(settings: Settings) -> tuple[float, bool]:
    """A cell's work in pixels trained on, and whether its data set has a polygon."""
    with contextlib.redirect_stdout(io.StringIO()):
        footage = load_footage(settings)
    train, val, test = split_frames(footage.parts, settings).values()
    frames = footage.named(train or test)
    height, width = fitted(frames[0].size, input_size(frames, settings))
    epoch = settings.EPOCH_STEPS * settings.TRAIN_BATCH_SIZE if settings.EPOCH_STEPS else len(train)
    seen = len(val) * -(-settings.MAX_EPOCH // settings.VAL_FREQ) + len(test)
    return height * width * (epoch * settings.MAX_EPOCH + FORWARD_SHARE * seen), bool(footage.drawn)


def _seconds_per_pixel(settings: Settings) -> float:
    device = pick_device(settings)
    model = CrowdCounter(settings.but(MASK_OUTSIDE=False)).place(device)
    height, width = PROBE_SIZE[device.type]
    images = model.normalise(torch.zeros(1, height, width, 3, dtype=torch.uint8))
    for _ in "warm", "timed":
        began = time.perf_counter()
        with model.autocast():
            output = model(images)
        output.sum().backward()
        next(model.parameters()).sum().item()  # waits for the device
    return (time.perf_counter() - began) / (height * width)


def run_cells(grid: Grid, cells: list[Cell]) -> int:
    """Returns how many failed."""
    failures = 0
    for place, cell in enumerate(cells, 1):
        print(f"Cell {place} of {len(cells)}: {cell}", flush=True)
        grid.path(cell).parent.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(grid.path(cell).with_suffix(".lock"), timeout=0):
                if not grid.reload(cell):
                    _run(grid, cell)
        except Timeout:
            print("Another process has it.")
        except (subprocess.CalledProcessError, Refusal) as fault:
            say(f"{cell} failed{f': {fault}' if isinstance(fault, Refusal) else '.'}")
            failures += 1
    for cell in grid.cells:
        grid.reload(cell)
    return failures


def _script(name: str, *arguments: object) -> None:
    subprocess.run(
        [sys.executable, ROOT / name, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )


def _run(grid: Grid, cell: Cell) -> None:
    """Train, or go on training, and then test."""
    settings = grid.settings(cell)
    folder, values = grid.folder / "runs" / str(cell), settings.model_dump()
    result = {"settings": settings.model_dump(mode="json", exclude=PLACE_KEYS)}
    here = [f"{key}={values[key]}" for key in [*MACHINE_KEYS, "DATA_PATH"]]
    stopped = read_checkpoint(folder / LATEST) if (folder / LATEST).is_file() else None
    if not isinstance(stopped, Checkpoint):
        shutil.rmtree(folder, ignore_errors=True)  # it ended before its first epoch did
        try:
            write_json(grid.path(cell), result)
            _script("gap_trainer.py", *(f"{key}={value}" for key, value in values.items()))
        finally:
            if not (folder / LATEST).is_file():  # nothing holds the cell to these settings
                grid.path(cell).unlink(missing_ok=True)
    elif stopped.epoch < settings.MAX_EPOCH:
        _script("gap_trainer.py", "RESUME=True", f"RESUME_PATH={folder}", *here)
    _script("test.py", folder, "--pictures=0", *here)

    frames = pd.read_csv(folder / "test" / "frames.csv").round(5)
    history = pd.read_csv(folder / "history.csv").dropna()
    result |= {
        "history": history[["epoch", "train_loss", "val_loss", "val_mae"]].to_dict("list"),
        "median": next(iter(vars(read_checkpoint(folder / BEST))["medians"].values())),
        "frames": frames[["frame", "true", "error", *MAP_SCORES]].to_dict("list"),
    }
    write_json(grid.path(cell), result, indent=None)
