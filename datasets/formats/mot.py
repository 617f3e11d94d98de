"""MOTChallenge sequences: img1/, gt/gt.txt and seqinfo.ini, from MOT15 to MOT20."""

import configparser
from pathlib import Path

import numpy as np

from gapcount.datasets.formats.finder import folded, last_number
from gapcount.datasets.formats.report import left_out
from gapcount.datasets.formats.sheet import HEAD_CLASSES
from gapcount.datasets.formats.table import line_of, read_numbers
from gapcount.datasets.images import Size, check_shape, image_size, list_files
from gapcount.datasets.people import Flags, Floats, Frame, People
from gapcount.misc.errors import Refusal, brief
from gapcount.misc.settings import Settings
from gapcount.misc.text import read_lines

FRAME, BOX, SIDES, FLAG, CLASS, VISIBILITY = 0, slice(2, 6), slice(4, 6), 6, 7, 8
EVERY_CLASS = range(1, 14)


def matches(root: Path) -> bool:
    return (root / "gt" / "gt.txt").is_file()


def read(root: Path, settings: Settings) -> list[Frame]:
    labels, info = root / "gt" / "gt.txt", root / "seqinfo.ini"
    rows = _read_rows(labels)
    folder, length, rate, drawn = _read_info(info)
    if not (root / folder).is_dir():
        raise Refusal(f"There is no folder {root / folder}. Name the images' in {info}, as imDir.")
    # A frame with no row is empty, but only as far as the labels are known to reach.
    length = max(length, int(rows[:, FRAME].max()))
    images = _numbered(list_files(root / folder))
    left_out([path.name for n, path in images.items() if n > length], "with no labels")
    left_out(sorted(set(rows[:, FRAME].astype(int).tolist()) - set(images)), "with no image")

    kept = _kept(rows, _classes(labels.with_name("labels.txt"), settings), settings)
    print(f"{labels}: kept {kept.sum():,} boxes, dropped {(~kept).sum():,} (the MOT_ settings).")
    rows = rows[kept]
    rows = rows[np.argsort(rows[:, FRAME], kind="stable")]
    numbers = np.ascontiguousarray(rows[:, FRAME])
    boxes = rows[:, BOX] - [1, 1, 0, 0]  # MOT counts pixels from 1
    frames = []
    for number, path in images.items():
        if number <= length:
            size = image_size(path)
            check_shape(f"{labels}, by {info.name},", drawn or size, size)
            first, last = np.searchsorted(numbers, [number, number + 1])
            people = People.from_boxes(boxes[first:last]).resized(drawn or size, size)
            time = (number - 1) / rate if rate > 0 else None
            frames.append(Frame(path, size, people, number=number, time=time))
    return frames


def _read_rows(path: Path) -> Floats:
    rows = read_numbers(path)
    if not len(rows):
        raise Refusal(f"{path} has no rows. Use a sequence with labels.")
    if rows.shape[1] < BOX.stop:
        raise Refusal(
            f"{path}, line {line_of(path, 0)}: a row starts frame, id, left, top, width, height."
        )
    faults = {
        "the box has a negative size": (rows[:, SIDES] < 0).any(axis=1),
        "frames are whole numbers from 1": (rows[:, FRAME] < 1) | (rows[:, FRAME] % 1 != 0),
    }
    for fault, faulty in faults.items():
        if faulty.any():
            line = line_of(path, int(faulty.argmax()))
            raise Refusal(f"{path}, line {line}: {fault}. Correct the row.")
    return rows


def _classes(path: Path, settings: Settings) -> list[int]:
    """The numbers that mean a person. CVAT writes its own classes' names beside gt.txt."""
    if not path.is_file():
        return settings.MOT_CLASSES
    names = list(map(folded, read_lines(path)))
    wanted = set(map(folded, settings.PERSON_CLASSES)) - HEAD_CLASSES
    if not wanted & set(names):
        raise Refusal(f"{path} names no class of people. Set PERSON_CLASSES to theirs.")
    return [number for number, name in enumerate(names, 1) if name in wanted]


def _kept(rows: Floats, classes: list[int], settings: Settings) -> Flags:
    kept = np.ones(len(rows), bool)
    columns = rows.shape[1]
    # MOT15's last three of ten columns are a position in the world. Others may have added columns.
    if (
        columns > 9
        and np.isin(rows[:, CLASS], EVERY_CLASS).all()
        and (abs(rows[:, VISIBILITY]) <= 1).all()
    ):
        columns = 9
    if columns > FLAG and not settings.MOT_KEEP_FLAG_0:
        kept &= rows[:, FLAG] != 0
    if columns in (8, 9):
        kept &= np.isin(rows[:, CLASS], [*classes, -1])
    if columns == 9:
        kept &= (rows[:, VISIBILITY] >= settings.MOT_MIN_VISIBILITY) | (rows[:, VISIBILITY] == -1)
    return kept


def _read_info(path: Path) -> tuple[str, int, float, Size | None]:
    """The images' folder, the frames' number and rate, and the size that boxes were drawn at."""
    if not path.exists():
        return "img1", 0, 0, None
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string("\n".join(read_lines(path)))
        info = {name.lower(): section for name, section in parser.items()}["sequence"]
        size = info.getint("imHeight", 0), info.getint("imWidth", 0)
        rate = float(info.get("frameRate", "0").replace(",", "."))
        return (
            info.get("imDir", "img1").strip("\"'").replace("\\", "/"),
            info.getint("seqLength", 0),
            rate,
            size if all(size) else None,
        )
    except (configparser.Error, KeyError, ValueError) as error:
        raise Refusal(f"Cannot read the [Sequence] section of {path}: {brief(error)}") from error


def _numbered(paths: list[Path]) -> dict[int, Path]:
    """Images by their frame's number, which is the last number in their name."""
    images: dict[int, Path] = {}
    unnumbered = []
    for path in paths:
        if (number := last_number(path)) is None:
            unnumbered.append(path.name)
        elif (other := images.setdefault(number, path)) != path:
            raise Refusal(f"{other} and {path.name} have the same frame number: remove one.")
    left_out(unnumbered, "with no number in their name")
    from_zero = 0 in images  # as some tools name them; the labels still count from 1
    return {number + from_zero: path for number, path in sorted(images.items())}
