"""C-3's prepared folders: {train,test}/img/X.jpg, den/X.csv and, for people outside, den2/X.csv."""

from pathlib import Path

import numpy as np

from gapcount.datasets import splits
from gapcount.datasets.formats.finder import PARTS, folded
from gapcount.datasets.formats.report import left_out
from gapcount.datasets.formats.table import read_numbers
from gapcount.datasets.images import image_size, list_files
from gapcount.datasets.people import Floats, Frame
from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings

ORDER = [None, *splits.PARTS]
NEGLIGIBLE = 0.05  # of a map's mass: resampling leaves ripples of the other sign


def _parts(root: Path) -> dict[Path, str | None]:
    """The folders of images, each with the part that it is."""
    named = {
        path: PARTS[name] for path in sorted(root.glob("*")) if (name := folded(path.name)) in PARTS
    }
    return {path: part for path, part in {root: None, **named}.items() if (path / "img").is_dir()}


def matches(root: Path) -> bool:
    return any((folder / "den").is_dir() for folder in _parts(root))


def read(root: Path, settings: Settings) -> list[Frame]:
    parts = _parts(root)
    kinds = ["den", "den2"] if any((folder / "den2").is_dir() for folder in parts) else ["den"]
    frames, unlabelled = [], []
    for folder, part in sorted(parts.items(), key=lambda item: ORDER.index(item[1])):
        # Testing never reads the outside map, so a test folder may lack them all.
        wanted = kinds if part != "test" or (folder / "den2").is_dir() else ["den"]
        found = [{f.stem: f for f in list_files(folder / kind, {".csv"})} for kind in wanted]
        for path in list_files(folder / "img"):
            if all(path.stem in files for files in found):
                maps = tuple(files[path.stem] for files in found)
                frames.append(Frame(path, image_size(path), maps=maps, part=part))
            else:
                unlabelled.append(path.relative_to(root))
    left_out(unlabelled, f"with no map in {' or '.join(kinds)}")
    return frames


def _check_size(path: Path, density: Floats, frame: Frame) -> None:
    """A map has a cell for each pixel or block of pixels, or exactly the frame's shape."""
    (rows, columns), (height, width) = density.shape, frame.size
    block = max(round(width / columns), 1)
    by_blocks = abs(rows * block - height) < block and abs(columns * block - width) < block
    if not by_blocks and rows * width != columns * height:
        raise Refusal(
            f"{path} is {columns}x{rows}, which does not fit its {width}x{height} image: rows or "
            "columns are missing, or it has another aspect ratio. Make the map again."
        )


def read_maps(frame: Frame) -> list[Floats]:
    """A frame's maps. The outside map may be stored with either sign; here it is positive."""
    maps = []
    for is_outside, path in enumerate(frame.maps):
        density = read_numbers(path)
        if not len(density):
            raise Refusal(f"{path} is empty. A frame with nobody in it has a map of zeros.")
        _check_size(path, density, frame)
        if is_outside and density.sum() < 0:
            density = -density
        if -density[density < 0].sum() > NEGLIGIBLE * max(np.abs(density).sum(), 1):
            raise Refusal(
                f"{path} has negative density. Keep people inside in den, and outside in den2."
            )
        maps.append(density)
    return maps
