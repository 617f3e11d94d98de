"""Text tables as people save them: any common separator, blank lines, decimal commas."""

import contextlib
import csv
import math
import re
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import numpy as np

from gapcount.datasets.people import Floats
from gapcount.misc.errors import Refusal
from gapcount.misc.limits import LABEL_FILE_BYTES, check_file
from gapcount.misc.text import not_utf8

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
    with _opened(path) as (file, separator):
        lines = (
            re.sub(r'" +(?=[,;|\t]|\r?$)', '"', line) if '" ' in line else line for line in file
        )
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        marks, done = Marks(separator), 0
        try:
            for row in reader:
                cells, done = [cell.strip() for cell in row], reader.line_num
                while cells and not cells[-1]:
                    cells.pop()
                if cells and not re.match(r"sep=|#(\s|$)", cells[0]):
                    marks.see(cells, done)
                    yield done, cells
        except csv.Error as error:
            raise Refusal(f"{path}, line {done + 1}: {error}. Check its quotes.") from error
    marks.check(path)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[TextIO, str]]:
    """The file, and its separator."""
    check_file(path, LABEL_FILE_BYTES)
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            if "\0" in (start := file.read(SAMPLE)):
                raise UnicodeError
            file.seek(0)
            yield file, _separator(start)
        except UnicodeError as error:
            raise not_utf8(path) from error


class Marks:
    """Whether the mark in 1,234 is decimal, which only the table's other numbers can tell."""

    def __init__(self, separator: str) -> None:
        self.unsure: dict[str, tuple[int, str] | None] = dict.fromkeys(
            ",." if separator == ";" else ","
        )

    def see(self, cells: list[str], line: int) -> None:
        for mark in [mark for mark in self.unsure if mark in "".join(cells)]:
            for cell in filter(re.compile(rf"-?\d+[{mark}]\d+").fullmatch, cells):
                if not re.fullmatch(r"[1-9].\d{3}", cell):
                    del self.unsure[mark]
                    break
                self.unsure[mark] = self.unsure[mark] or (line, cell)

    def check(self, path: Path) -> None:
        for line, cell in filter(None, self.unsure.values()):
            raise Refusal(
                f"{path}, line {line}: is {cell} over a thousand, or under ten? Save the numbers "
                "with no thousands separator, and with other than three decimals."
            )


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
    # As a program writes it, NumPy reads it three times as fast.
    with contextlib.suppress(ValueError), _opened(path) as (file, separator):
        if separator != ";" and file.readline().strip():
            file.seek(0)
            table = np.loadtxt(file, delimiter=separator, comments=None, ndmin=2)
            if np.isfinite(table).all():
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
