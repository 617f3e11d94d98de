"""A table with a row for each head dot or box, beside the images or their folder."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from gapcount.datasets.formats.finder import PARTS, beginning
from gapcount.datasets.formats.sheet import Note, Sheet
from gapcount.datasets.formats.table import number, read_rows
from gapcount.datasets.images import image_size, list_files
from gapcount.datasets.people import Frame, Person
from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings

SYNONYMS = {
    "image": "file filename imagename imagepath img frame",
    "x": "left xmin x1 xtl boxx bboxx",
    "y": "top ymin y1 ytl boxy bboxy",
    "right": "xmax x2 xbr",
    "bottom": "ymax y2 ybr",
    "width": "w boxwidth bboxwidth bboxw",
    "height": "h boxheight bboxheight bboxh",
    "class": "label category classname labelname categoryname",
    "inside": "",
    "imagewidth": "",
    "imageheight": "",
}
COLUMNS = {word: column for column, words in SYNONYMS.items() for word in [column, *words.split()]}
BOX = {"right", "bottom", "width", "height"}
TITLE_ROWS = 20  # that may stand above the header


def _header(cells: list[str]) -> list[str] | None:
    words = [re.sub(r"[(\[](px|pixels?)[)\]]|[\W_]", "", cell.lower()) for cell in cells]
    if "frame" in words and sum(COLUMNS.get(word) == "image" for word in words) > 1:
        words[words.index("frame")] = ""
    header = [COLUMNS.get(word, "") for word in words]
    if "right" in header and "imagewidth" not in header:  # beside corners, a width is the image's
        header = [f"image{name}" if name in ("width", "height") else name for name in header]
    return header if {"image", "x", "y"} <= set(header) else None


def _tables(root: Path) -> list[Path]:
    """labels.csv; else every table that has the columns."""
    tables = list_files(root, {".csv", ".tsv"})
    if named := [path for path in tables if path.stem.lower() == "labels"]:
        return named[:1]
    return list(filter(_has_header, tables))


def _has_header(path: Path) -> bool:
    """Even in a file that cannot be read, so that its fault is reported."""
    lines = filter(str.strip, beginning(path).decode(errors="ignore").splitlines())
    return any(
        _header(re.split(separators, line))
        for line in itertools.islice(lines, TITLE_ROWS)
        for separators in (r"[,;|\t]", " ")
    )


def _files(root: Path) -> list[Path]:
    return _tables(root) or [path for part in PARTS for path in _tables(root / part)]


def matches(root: Path) -> bool:
    return bool(_files(root))


def read(root: Path, settings: Settings) -> list[Frame]:
    sheet = Sheet(root, settings)
    for path in _files(root):
        images: dict[str, Path | None] = {}
        for line, record in _records(path):
            if (name := record["image"]) not in images:
                images[name] = sheet.finder.find(name, path, f"{path}, line {line}")
                _check_box(images[name], record, f"{path}, line {line}")
            if image := images[name]:
                _add(sheet, image, record, path, line)
    return sheet.frames()


def _check_box(image: Path | None, record: dict[str, str], where: str) -> None:
    sides = record.get("height", ""), record.get("width", "")
    if image and all(sides) and sides == tuple(map(str, image_size(image))):
        raise Refusal(
            f"{where}: width and height are the whole image's, not a person's. Call those columns "
            "image_width and image_height."
        )


def _add(sheet: Sheet, image: Path, record: dict[str, str], path: Path, line: int) -> None:
    def numbers(*columns: str) -> list[float]:
        return [number(record.get(column, ""), path, line) for column in columns]

    where = f"{path}, line {line}"
    stated = record.get("imagewidth") or record.get("imageheight")
    height, width = numbers("imageheight", "imagewidth") if stated else (0, 0)
    sheet.labelled(image, (int(height), int(width)) if stated else None, where)
    # A box is placed by its feet if its mark is blank. A dot would be inside by default.
    is_box = bool(BOX & record.keys())
    mark = record.get("inside") or (None if is_box else record.get("inside"))
    note = Note(image, where, record.get("class", ""), mark)
    placed = (
        record["x"]
        or record["y"]
        or any(number(record[c], path, line) for c in BOX if record.get(c))
    )
    if not (placed or mark) or (note.kind and not sheet.wants(note.kind)):
        return  # nobody
    x, y = numbers("x", "y")
    if "right" in record or "bottom" in record:
        right, bottom = numbers("right", "bottom")
        sheet.add_box(note, (x, y, right - x, bottom - y))
    elif is_box:
        sheet.add_box(note, (x, y, *numbers("width", "height")))
    else:
        sheet.add(note, Person((x, y)))


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by column."""
    header: list[str] = []
    seen: list[list[str]] = []
    for line, row in read_rows(path):
        # Files that were joined repeat their header, perhaps in another order.
        if not (header and any(cell[:1].isdigit() for cell in row)) and (found := _header(row)):
            header = found
            if row not in seen:
                _check_header(path, row, header)
                seen.append(row)
        elif len(row) > len(header) > 0:
            raise Refusal(f"{path}, line {line}: more values than columns. Correct the row.")
        elif header:
            yield line, dict(itertools.zip_longest(header, row, fillvalue=""))
    if not header:
        raise Refusal(f"{path} needs a header row with the columns image, x and y.")


def _check_header(path: Path, cells: list[str], header: list[str]) -> None:
    if ignored := [cell for cell, column in zip(cells, header, strict=True) if cell and not column]:
        print(f"{path}: ignored the columns {', '.join(ignored)}.")
    for column in filter(None, header):
        if header.count(column) > 1:
            raise Refusal(f"{path} has two columns that mean {column}: remove one.")
