"""YOLO: a text file for each image. A row is a class, then a box in shares of the image."""

from pathlib import Path

import yaml

from gapcount.datasets.formats.finder import PARTS, find_files, homes
from gapcount.datasets.formats.sheet import Note, Sheet
from gapcount.datasets.formats.table import number, read_rows
from gapcount.datasets.images import image_size, list_files
from gapcount.datasets.people import Frame
from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings
from gapcount.misc.text import read_lines, read_text

LISTS = {"classes", "train", "val", "valid", "test", "readme"}  # text files that are not labels
LIST_SUFFIXES = {".txt", ".names", ".labels"}
OVERHANG = 2  # a share past this is no box that overhangs the image, but one in pixels


def matches(root: Path) -> bool:
    places = "labels/*.txt", "labels/*/*.txt", "train/labels/*.txt", "obj_*_data/*.txt"
    if any(any(root.glob(place)) for place in places):
        return True
    for folder in (root / name for name in ["", *PARTS]):
        stems = {path.stem for path in list_files(folder, {".txt"})}
        if stems and any(path.stem in stems for path in list_files(folder)):
            return True
    return False


def read(root: Path, settings: Settings) -> list[Frame]:
    sheet, (names, has_keypoints) = Sheet(root, settings), _classes(root, settings)
    unnamed = not names and not any(map(str.isdecimal, settings.PERSON_CLASSES))
    for path in find_files(root, {".txt"}):
        is_list = path.name.lower().partition(".")[0] in LISTS
        if is_list or not (image := sheet.finder.find(path.stem, path, str(path))):
            continue
        sheet.labelled(image, None, str(path))
        height, width = image_size(image)
        for line, cells in read_rows(path):
            where = f"{path}, line {line}"
            kind, *values = (number(cell, path, line) for cell in cells)
            is_box = len(values) in (4, 5) or (has_keypoints and len(values) > 4)  # 5: and a score
            if kind % 1 or not (is_box or (len(values) >= 6 and len(values) % 2 == 0)):
                raise Refusal(f"{where}: a row is a class, then x centre, y centre, width, height.")
            shares = values[:4] if is_box else values
            if max(map(abs, shares)) > OVERHANG:
                raise Refusal(f"{where}: YOLO's numbers are shares of the image, from 0 to 1.")
            if unnamed and kind:
                raise Refusal(
                    f"{where}: there are several classes, and no data.yaml or classes.txt names "
                    "them. Say which is a person, as in PERSON_CLASSES=0."
                )
            name = "person" if unnamed else names.get(int(kind), str(int(kind)))
            if not sheet.wants(name):
                continue
            points = [
                (x * width, y * height) for x, y in zip(shares[::2], shares[1::2], strict=True)
            ]
            if is_box:
                (x, y), (wide, tall) = points
                sheet.add_box(Note(image, where, name), (x - wide / 2, y - tall / 2, wide, tall))
            else:
                sheet.add_outline(Note(image, where, name), points)
    return sheet.frames()


def _classes(root: Path, settings: Settings) -> tuple[dict[int, str], bool]:
    """The classes' names, and whether rows have keypoints."""
    path, folders = root, homes(root, settings)
    try:
        for path in (file for folder in folders for file in list_files(folder, {".yaml", ".yml"})):
            content = yaml.safe_load(path.read_bytes())
            if isinstance(content, dict) and (names := content.get("names")):
                if isinstance(names, str):
                    raise ValueError("write them as names: [person, car]")
                pairs = names.items() if isinstance(names, dict) else enumerate(names)
                return {int(key): str(name) for key, name in pairs}, "kpt_shape" in content
        lists = [*find_files(root, LIST_SUFFIXES), *list_files(folders[-1], LIST_SUFFIXES)]
        for path in lists:
            if path.suffix != ".txt" or path.stem.lower() == "classes":
                return dict(enumerate(read_lines(path))), False
    except (yaml.YAMLError, TypeError, ValueError) as error:
        read_text(path)  # its encoding may be the cause
        fault = " ".join(line for line in str(error).splitlines() if not line.startswith("    "))
        raise Refusal(f"Cannot read the classes' names in {path}: {fault}") from error
    return {}, False
