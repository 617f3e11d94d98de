"""Making a data set's folder from footage: varied frames from all through it."""

import shutil
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from gapcount.counting.sources import Source, open_source
from gapcount.counting.view import Grey, is_dark, thumbnail
from gapcount.datasets.formats import own
from gapcount.datasets.formats.own import Entry, Folder, Index
from gapcount.datasets.images import Size, check_shape, resize
from gapcount.datasets.zones import read_zones
from gapcount.misc.errors import Refusal, say
from gapcount.misc.files import locked, write_json

CANDIDATES = 3  # at least, for each frame that is kept
EMPTIEST = 0.05  # the share of frames that are kept for being most like the background
SKETCH = (48, 36)
SCRATCH = ".sampling-"


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    sketch: Grey


def open_data_set(source: str, out: Path | None, frames: int, zones: Path | None) -> Folder:
    """The data set in `out`, made from `source` unless it is there already."""
    folder, origin = Folder(out or Path(source)), Path(source).resolve()
    drawn = read_zones(zones) if zones else None
    if own.matches(folder.root):
        made_from = folder.index().source
        if origin not in (folder.root.resolve(), Path(made_from)):
            raise Refusal(f"{folder.root} was made from {made_from}. Choose another --out.")
        print(f"Going on with the {len(folder.index().frames):,} frames in {folder.root}.")
    elif out is None:
        raise Refusal("Name the data set's folder with --out DIR.")
    elif any(out.glob("[!.]*")) or out.is_file():
        raise Refusal(f"{out} already holds something else. Choose another --out.")
    else:
        _sample_alone(open_source(source), origin, folder, frames)
    if drawn:
        check_shape(zones, drawn.size, folder.index().size)
        if folder.zones.exists() and read_zones(folder.zones).labelme != drawn.labelme:
            raise Refusal(
                f"{folder.zones} has other zones. Leave out --zones, or delete that file."
            )
        write_json(folder.zones, drawn.labelme)
    return folder


def _sample_alone(source: Source, origin: Path, folder: Folder, frames: int) -> None:
    if source.live:
        raise Refusal(f"{source.name} is live. Record it first, through busy and quiet hours.")
    with locked(folder.root, "sampled into"):
        _sample(source, origin, folder, frames)


def _sample(source: Source, origin: Path, folder: Folder, frames: int) -> None:
    """The folder holds nothing visible until its frames are all chosen."""
    for abandoned in folder.root.glob(f"{SCRATCH}*"):
        shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(dir=folder.root, prefix=SCRATCH) as name:
        scratch = Folder(Path(name))
        scratch.image("").parent.mkdir()
        candidates, size = _candidates(source, scratch, CANDIDATES * frames)
        chosen = choose(np.array([one.sketch for one in candidates]), frames)
        for place in set(range(len(candidates))) - set(chosen):
            scratch.image(candidates[place].entry.name).unlink()
        index = Index(source=str(origin), size=size, frames=[candidates[i].entry for i in chosen])
        write_json(scratch.root / own.INDEX, index.model_dump())
        for part in "images", own.INDEX:
            (scratch.root / part).rename(folder.root / part)
    print(f"Took {len(chosen):,} frames of {source.name} into {folder.root}.")


def _candidates(source: Source, scratch: Folder, least: int) -> tuple[list[Candidate], Size]:
    """Evenly spaced frames, saved in one pass. When there are too many, every other one goes."""
    candidates: list[Candidate] = []
    step, size = max((source.length or 0) // least, 1), None
    bar = tqdm(
        source.shots(threading.Event()), "sampling", source.length, leave=False, unit="frame"
    )
    try:
        for shot in bar:
            if (shot.number - 1) % step or shot.pixels is None:
                continue
            try:
                image = shot.pixels()
                size = size or (image.shape[0], image.shape[1])
                check_shape(source.name, size, (image.shape[0], image.shape[1]))
            except Refusal as refusal:
                say(f"Left out {shot.file or shot.number}: {refusal}")
                continue
            if is_dark(grey := thumbnail(image)):
                continue
            entry = Entry(name=f"{shot.number:06d}", number=shot.number, time=shot.time)
            Image.fromarray(resize(image, size)).save(scratch.image(entry.name), quality=95)
            sketch = cv2.resize(
                (grey - grey.mean()) / grey.std(), SKETCH, interpolation=cv2.INTER_AREA
            )
            candidates.append(Candidate(entry, np.asarray(sketch, np.float32).ravel()))
            if len(candidates) > 2 * least:
                for dropped in candidates[1::2]:
                    scratch.image(dropped.entry.name).unlink()
                candidates, step = candidates[::2], 2 * step
    except Refusal as refusal:
        say(f"{refusal} What came before is used.")
    if not size or not candidates:
        raise Refusal(f"{source.name} has no frame with anything to see in it.")
    return candidates, size


def choose(sketches: NDArray[np.float32], count: int) -> list[int]:
    """The emptiest few; then, from each stretch of time, the frame least like those so far."""
    if len(sketches) <= count:
        return list(range(len(sketches)))
    business = np.abs(sketches - np.median(sketches, axis=0)).mean(axis=1)
    stretches = np.array_split(np.arange(len(sketches)), max(round(EMPTIEST * count), 1))
    chosen = [int(stretch[business[stretch].argmin()]) for stretch in stretches]
    rest = np.setdiff1d(np.arange(len(sketches)), chosen)
    for stretch in np.array_split(rest, count - len(chosen)):
        recent = sketches[chosen[-50:]]  # which keeps the work in step with the number of frames
        novelty = [np.abs(recent - sketches[place]).mean(axis=1).min() for place in stretch]
        chosen.append(int(stretch[np.argmax(novelty)]))
    return sorted(chosen)
