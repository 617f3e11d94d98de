"""Text tables as people save them: any common separator, blank lines, decimal commas."""

import contextlib
import csv
import math
import re
import warnings
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gapcount.datasets.people import Floats
from gapcount.misc.errors import Refusal
from gapcount.misc.limits import LABEL_FILE_BYTES, check_file

SEPARATORS = {
    ";": ";",
    "|": r"\|",
    "\t": r"[^,\s]\t *\S|\t\t",  # not mere padding, after a comma or at the end of a line
    " ": r"^-?\d+( +-?\d+([.,]\d+)?){4,}$",
    ",": ",",
}
SAMPLE = 1 << 16  # characters that the separator is told from
Row = tuple[int, list[str]]  # the line's number, and its cells


def read_rows(path: Path) -> Iterator[Row]:
    """The rows that hold something, without spaces around cells or empty cells at the end."""
    check_file(path, LABEL_FILE_BYTES)
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            start = file.read(SAMPLE)
            if "\0" in start:
                raise UnicodeError
            file.seek(0)
            reader = csv.reader(file, delimiter=_separator(start), skipinitialspace=True)
            for row in reader:
                cells = [cell.strip() for cell in row]
                while cells and not cells[-1]:
                    cells.pop()
                if cells and not re.match(r"sep=|#(\s|$)", cells[0]):
                    yield reader.line_num, cells
        except UnicodeError as error:
            raise Refusal(f'{path} is not UTF-8 text: save it as "CSV UTF-8".') from error
        except csv.Error as error:
            raise Refusal(f"{path}, line {reader.line_num}: {error}.") from error


def _separator(text: str) -> str:
    """The first separator that most lines have. Commas come late: they may be decimal."""
    lines = [line.strip(" ") for line in text.splitlines() if line.strip()]
    lines = [line for line in lines if re.search(r"[;|,\s]", line)]  # one cell says nothing
    for separator, pattern in SEPARATORS.items():
        if lines and 2 * sum(bool(re.search(pattern, line)) for line in lines) >= len(lines):
            return separator
    return "," if "," in text else " "


def number(cell: str, path: Path, line: int) -> float:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise Refusal(f"{path}, line {line}: {cell[:40]!r} is not a number. Correct the row.")
    return value


def read_numbers(path: Path) -> Floats:
    """A table of numbers. Rows of words above it are its header."""
    check_file(path, LABEL_FILE_BYTES)
    # As a program writes it, NumPy reads it three times as fast.
    with contextlib.suppress(ValueError), warnings.catch_warnings(action="ignore"):
        with path.open(encoding="utf-8-sig") as file:
            separator = _separator(file.read(SAMPLE))
        table = np.loadtxt(path, delimiter=separator, comments=None, ndmin=2, encoding="utf-8-sig")
        if table.size and np.isfinite(table).all():
            return table
    return _read_numbers(path)[0]


def line_of(path: Path, row: int) -> int:
    """The line that a row of `read_numbers` is on."""
    return _read_numbers(path)[1][row]


def _read_numbers(path: Path) -> tuple[Floats, list[int]]:
    values, lines, width = array("d"), list[int](), 0
    for line, cells in read_rows(path):
        if not lines and all(map(_is_word, cells)):
            continue
        width = width or len(cells)
        if len(cells) != width:
            raise Refusal(
                f"{path}, line {line}: {len(cells)} values, but line {lines[0]} has {width}. "
                "Complete the shorter row."
            )
        try:
            row = list(map(float, cells))
        except ValueError:
            row = [math.nan]
        if not math.isfinite(sum(row)):  # slowly: it has decimal commas, or a fault to name
            row = [number(cell, path, line) for cell in cells]
        values.extend(row)
        lines.append(line)
    return np.frombuffer(values).reshape(len(lines), width), lines


def _is_word(cell: str) -> bool:
    return not re.fullmatch(r"[-+.,\d]+(e[-+]?\d+)?|nan|[-+]?inf", cell, re.IGNORECASE)
