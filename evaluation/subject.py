"""A checkpoint, with the frames and zones that it is to be scored on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gapcount.datasets.footage import Footage, load_footage, median_counts
from gapcount.datasets.formats import find_dataset
from gapcount.datasets.splits import split_frames
from gapcount.datasets.zones import parse_zones
from gapcount.misc.checkpoint import Checkpoint, Weights, read_checkpoint
from gapcount.misc.configuration import dataset_values
from gapcount.misc.device import pick_device
from gapcount.misc.errors import Refusal, learned_zone
from gapcount.misc.files import digest
from gapcount.misc.settings import Settings, on_this_machine
from gapcount.models.c3 import identify
from gapcount.models.CC import CrowdCounter

PLACE_KEYS = {"DATASET", "DATA_PATH", "FOLDER", "DOWNLOAD", "SPLIT_GAP"}
SPLIT_KEYS = {"SPLIT", "SPLIT_SEED", "VAL_SHARE", "TEST_SHARE", "TRAIN_FRAMES"}
ZONE_KEYS = {"ZONES", "ZONE"}
LABEL_KEYS = {
    "PERSON_CLASSES",
    "MOT_CLASSES",
    "MOT_KEEP_FLAG_0",
    "MOT_MIN_VISIBILITY",
    "SIGMA_LINE",
    "FEET_LINE",
}
FREE = PLACE_KEYS | ZONE_KEYS | LABEL_KEYS | {"SSIM_SCALE", "EXP_PATH", "EXP_NAME", "AMP"}


@dataclass(frozen=True)
class Subject:
    path: Path
    model: CrowdCounter
    footage: Footage
    part: str
    names: list[str]  # of the frames to score
    medians: dict[str, float]  # of each zone's training counts; empty with no training frames


def open_subject(path: Path, current: Settings, overrides: Mapping[str, Any], part: str) -> Subject:
    stored = read_checkpoint(path)
    if isinstance(stored, Checkpoint):
        checkpoint = _with_overrides(stored, current, overrides)
    else:
        checkpoint = _from_c3(stored, path, current)
    settings = checkpoint.settings
    model = CrowdCounter.from_checkpoint(checkpoint).place(pick_device(settings)).eval()

    same_data = isinstance(stored, Checkpoint) and _is_its_data(stored, settings)
    own_zones = same_data and "ZONES" not in overrides
    footage = load_footage(settings, checkpoint.zones if own_zones else "settings")
    new_zones = (footage.drawn.labelme if footage.drawn else None) != checkpoint.zones
    if new_zones and isinstance(stored, Checkpoint):
        learned = parse_zones(stored.zones, str(path)) if stored.zones else None
        if not model.head.takes_zones and not (learned and learned.same_areas(footage.drawn)):
            raise learned_zone(path, settings.HEAD)
        if model.head.takes_zones and same_data and footage.is_marked:
            footage = load_footage(settings, marks=False)  # they are those of the old zone
    model.head.check(footage)

    split = checkpoint.split if same_data else split_frames(footage.parts, settings)
    names = list(footage.frames) if part == "all" else split[part]
    if not footage.named(names):
        raise Refusal(f"{footage.root} has no {part} frames. Use --frames all.")
    if same_data and not new_zones and not LABEL_KEYS & overrides.keys():
        medians = checkpoint.medians
    else:
        training = [footage.frames[name] for name in split["train"] if name in footage.frames]
        medians = median_counts(footage, training) if training else {}
    return Subject(path, model, footage, part, names, medians)


def _is_its_data(stored: Checkpoint, settings: Settings) -> bool:
    """Whether this is the data that it was trained on, perhaps moved, or another camera's."""
    if settings.DATASET != stored.settings.DATASET:
        return False
    if (settings.DATA_PATH, settings.FOLDER) == (stored.settings.DATA_PATH, stored.settings.FOLDER):
        return True
    root = find_dataset(settings)[0]
    if digest(root / stored.split["test"][0]) == stored.fingerprint:
        return True
    print(f"{root} is not what the checkpoint was trained on: taking its own zones and split.")
    return False


def _with_overrides(
    stored: Checkpoint, current: Settings, overrides: Mapping[str, Any]
) -> Checkpoint:
    settings = stored.settings
    if overrides.get("DATASET", settings.DATASET) != settings.DATASET:
        # Its place, zone and labels' rules come with it; its split is as for a new run.
        own = dataset_values(current.DATASET)
        values = {key: own[key] for key in PLACE_KEYS | ZONE_KEYS | LABEL_KEYS if key in own}
        settings = settings.but(**values, **current.model_dump(include=SPLIT_KEYS))
    settings = on_this_machine(settings, current, overrides, FREE)
    if "ZONES" in overrides:  # the stored ZONE names a zone of the old file
        settings = settings.but(ZONE=current.ZONE)
    return replace(stored, settings=settings)


def _from_c3(weights: Weights, path: Path, current: Settings) -> Checkpoint:
    net, weights = identify(weights, path)
    print(
        f"{path} is C-3's {net}. It does not record how it was trained, so DATASET "
        f"({current.DATASET}), MEAN_STD and LOG_PARA come from the settings."
    )
    settings = current.but(NET=net, HEAD="standard", STD_SIZE=current.box, TRAIN_SIZE=None)
    return Checkpoint(settings, weights, size=None, zones=None, split={}, medians={}, epoch=0)
