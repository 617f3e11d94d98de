"""CVAT's XML 1.1, "for images" and "for video", exported with its images."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from gapcount.datasets.formats.finder import last_number, starts_with
from gapcount.datasets.formats.sheet import Note, Sheet
from gapcount.datasets.images import list_files
from gapcount.datasets.people import Frame, Person, Point
from gapcount.misc.errors import Refusal, brief
from gapcount.misc.limits import LABEL_FILE_BYTES, check_file
from gapcount.misc.settings import Settings


def _files(root: Path) -> list[Path]:
    return [path for path in list_files(root, {".xml"})[:20] if starts_with(path, b"<annotations")]


def matches(root: Path) -> bool:
    return bool(_files(root))


def read(root: Path, settings: Settings) -> list[Frame]:
    path, *others = _files(root)
    if others:
        raise Refusal(f"{path} and {others[0].name} are both CVAT files. Keep one in the folder.")
    check_file(path, LABEL_FILE_BYTES)
    sheet = Sheet(root, settings)
    try:
        document = ElementTree.parse(path).getroot()
        if document.find("image") is None:
            _read_tracks(document, sheet, path)
        for entry in document.findall("image"):
            _read_image(entry, sheet, path)
    except ElementTree.ParseError as error:
        raise Refusal(f"{path} is not valid XML ({error}). Export it again.") from error
    except (LookupError, ValueError) as error:
        raise Refusal(f"{path} has a missing or bad value ({brief(error)}). Correct it.") from error
    return sheet.frames()


def _read_image(entry: Element, sheet: Sheet, path: Path) -> None:
    name = entry.attrib["name"]
    where = f"{path}, image {name}"
    if image := sheet.finder.find(f"{entry.get('subset', '.')}/{name}", path, where):
        sheet.labelled(image, (int(entry.attrib["height"]), int(entry.attrib["width"])), where)
        for shape in entry:
            if shape.tag != "tag" and sheet.wants(kind := shape.attrib["label"]):
                _add(sheet, image, shape, _points(shape, where), kind, where)


def _points(shape: Element, where: str) -> list[Point]:
    values = shape.attrib
    if shape.tag in ("polygon", "points"):
        pairs = values["points"].strip("; ").split(";")
        return [(float(x), float(y)) for x, y in (pair.split(",") for pair in pairs)]
    if shape.tag != "box":
        raise Refusal(f"{where}: a person is a box, polygon or point, not a {shape.tag}.")
    left, top, right, bottom = (float(values[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
    width, height = right - left, bottom - top
    if width < 0 or height < 0:
        raise Refusal(f"{where}: the box has a negative size. Correct it.")
    # The upright box around a turned one is larger by this much on each side.
    turn = math.radians(float(values.get("rotation", 0)))
    cos, sin = abs(math.cos(turn)) - 1, abs(math.sin(turn))
    x, y = (cos * width + sin * height) / 2, (sin * width + cos * height) / 2
    return [(left - x, top - y), (right + x, bottom + y)]


def _add(
    sheet: Sheet, image: Path, shape: Element, points: list[Point], kind: str, where: str
) -> None:
    is_piece = shape.tag == "polygon" and shape.get("group_id", "0") != "0"
    mark = shape.findtext("attribute[@name='inside']") if len(shape) else None
    note = Note(image, where, kind, mark, shape.get("group_id") if is_piece else None)
    if shape.tag != "points":
        return sheet.add_outline(note, points)
    for point in points:
        sheet.add(note, Person(point))


def _read_tracks(document: Element, sheet: Sheet, path: Path) -> None:
    """Between a track's shapes it moves evenly, and after its last it stays, as in CVAT."""
    if len(document.findall("meta/project/tasks/task")) > 1:
        raise Refusal(f"{path} holds several videos. Export one task.")
    images = _video_frames(document, sheet.finder.images, path)
    size = document.find("meta//original_size")
    drawn = (
        None
        if size is None
        else (int(size.findtext("height", "")), int(size.findtext("width", "")))
    )
    for image in images.values():
        sheet.labelled(image, drawn, str(path))
    end = max(images) + 1
    for track in document.findall("track"):
        if not sheet.wants(kind := track.attrib["label"]):
            continue
        shapes = {int(shape.attrib["frame"]): shape for shape in track if "frame" in shape.attrib}
        starts = sorted(shapes)
        for start, stop in zip(starts, [*starts[1:], end], strict=False):
            shape, where = shapes[start], f"{path}, track {track.get('id')}, frame {start}"
            if shape.get("outside") == "1":
                continue
            points = first = _points(shape, where)
            last = _points(shapes.get(stop, shape), where) if stop > start + 1 else first
            for frame in filter(images.__contains__, range(max(start, 0), min(stop, end))):
                if frame > start and len(last) == len(first):
                    share = (frame - start) / (stop - start)
                    points = (first + share * np.subtract(last, first)).tolist()
                _add(sheet, images[frame], shape, points, kind, where)


def _video_frames(document: Element, paths: list[Path], path: Path) -> dict[int, Path]:
    """The images of the labelled frames, by CVAT's numbers, which start at 0."""
    images = {n: image for image in paths if (n := last_number(image)) is not None}
    first = int(document.findtext("meta//start_frame", "0"))
    last = int(
        document.findtext("meta//stop_frame")
        or first + int(document.findtext("meta//size", "")) - 1
    )
    # As FFmpeg numbers a whole video.
    from_one = len(images) == last + 1 and list(images) == list(range(1, last + 2))
    own_names = all(re.fullmatch(r"frame_\d{6}", image.stem) for image in paths)
    if not images or len(images) < len(paths) or not (from_one or own_names or 0 in images):
        raise Refusal(f'Cannot match images to the frames in {path}. Export it with "Save images".')
    frames = {n - from_one: image for n, image in images.items() if first <= n - from_one <= last}
    if not frames:
        raise Refusal(f"No image has a number from {first} to {last}, the frames in {path}.")
    return frames
