"""Everything that a run needs before its first step, made anew or taken from a stopped run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from gapcount.datasets.cache import FrameCache
from gapcount.datasets.footage import Footage, load_footage, median_counts
from gapcount.datasets.images import fitted
from gapcount.datasets.input_size import input_size
from gapcount.datasets.loader import Loader
from gapcount.datasets.splits import Split, check_trainable, split_frames
from gapcount.misc import team
from gapcount.misc.checkpoint import Checkpoint, read_checkpoint
from gapcount.misc.device import pick_device
from gapcount.misc.errors import Refusal
from gapcount.misc.files import digest
from gapcount.misc.runs import LATEST, SETTINGS, check_name_is_free, file_in, find_run_file, new_run
from gapcount.misc.settings import Settings, on_this_machine
from gapcount.models.c3 import identify
from gapcount.models.CC import CrowdCounter
from gapcount.models.imagenet import load_pretrained
from gapcount.training.check import describe

FREE_ON_RESUME = {"MAX_EPOCH", "DATA_PATH", "RESUME", "RESUME_PATH", "EXP_PATH", "EXP_NAME", "AMP"}


@dataclass(frozen=True)
class Run:
    folder: Path
    model: CrowdCounter
    device: torch.device
    train: Loader
    val: Loader
    start: Checkpoint  # epoch 0, or where the run stopped


def start_run(settings: Settings) -> Run:
    check_name_is_free(settings)
    device = pick_device(settings)
    footage = load_footage(settings)
    split = split_frames(footage.parts, settings)
    check_trainable(split)
    settings = settings.but(STD_SIZE=input_size(footage.named(split["train"]), settings))

    torch.manual_seed(settings.SEED)
    model = CrowdCounter(settings)
    model.head.check(footage)
    if settings.PRE_GCC and settings.PRE_GCC_MODEL:
        _load_trained(model, Path(settings.PRE_GCC_MODEL))
    else:
        load_pretrained(model.backbone, settings)

    train, val = _loaders(model, footage, split)
    model.head.measure(train.frames)
    if settings.MASK_OUTSIDE:
        model.mask_outside(train.zone)
    counts = [train.counts(frame, train.zone) for frame in train.frames]
    describe(footage, split, counts, settings)
    zones = footage.drawn.labelme if footage.drawn else None
    medians = median_counts(footage, train.frames, train.counts)
    sizes = {fitted(frame.size, settings.box) for frame in train.frames}
    size = sizes.pop() if len(sizes) == 1 else None
    start = Checkpoint(model.settings, {}, size, zones, split, medians, epoch=0)
    start.fingerprint = digest(footage.root / split["test"][0])
    team.gather("ready")  # nobody is still checking that the name is free
    folder = team.gather(Path() if team.rank() else new_run(settings))[0]
    return Run(folder, model.place(device), device, train, val, start)


def resume_run(settings: Settings, overrides: Mapping[str, Any]) -> Run:
    given = settings.RESUME_PATH
    path = file_in(Path(given), LATEST) if given else find_run_file(settings, LATEST)
    if path.with_name(SETTINGS).exists() and not any(path.parent.glob("*.pth")):
        raise Refusal(
            f"{path.parent} has not finished an epoch, so there is nothing to resume. If it has "
            "stopped, delete that folder and start again without RESUME."
        )
    stopped = read_checkpoint(path)
    if not isinstance(stopped, Checkpoint) or stopped.training is None:
        raise Refusal(
            f"{path} has no state to resume from: give a run's {LATEST}. To start a new run from "
            "its weights, use PRE_GCC=True and PRE_GCC_MODEL."
        )
    settings = on_this_machine(stopped.settings, settings, overrides, FREE_ON_RESUME)
    if stopped.epoch >= settings.MAX_EPOCH:
        raise Refusal(
            f"{path.parent} has done its {stopped.epoch} epochs. For more, give a larger "
            "MAX_EPOCH=N on the command line."
        )
    print(f"Resuming {path.parent} after epoch {stopped.epoch}, with its own settings.")
    start = replace(stopped, settings=settings)
    device, model = pick_device(settings), CrowdCounter.from_checkpoint(start)
    train, val = _loaders(model, load_footage(settings, start.zones), start.split)
    return Run(path.parent, model.place(device), device, train, val, replace(start, weights={}))


def _load_trained(model: CrowdCounter, path: Path) -> None:
    """Take another model's backbone, and its head too if that is of the same kind."""
    other = read_checkpoint(path)
    if isinstance(other, Checkpoint):
        net, head, weights = other.settings.NET, other.settings.HEAD, other.weights
    else:
        (net, weights), head = identify(other, path), "standard"
    if head != model.settings.HEAD:
        weights = {key: value for key, value in weights.items() if not key.startswith("head.")}
    if net != model.settings.NET:
        raise Refusal(f"PRE_GCC_MODEL {path} is a {net}: set NET={net}.")
    model.load_state_dict(weights, strict=False)


def _loaders(model: CrowdCounter, footage: Footage, split: Split) -> tuple[Loader, Loader]:
    settings = model.settings
    train, val = footage.named(split["train"]), footage.named(split["val"])
    cache = FrameCache(Path(settings.CACHE_PATH), train + val, settings.box, model.head.stride)
    zone = next(iter(footage.zones.values()))
    return (
        Loader(train, zone, cache, model.head, settings.TRAIN_BATCH_SIZE),
        Loader(val, zone, cache, model.head, settings.VAL_BATCH_SIZE),
    )
