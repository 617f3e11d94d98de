"""Rows as CSV or JSON Lines, appended to a file or written to standard output."""

import csv
import json
import os
import sys
from dataclasses import fields
from pathlib import Path
from typing import TextIO

from gapcount.counting.camera import Result, Row
from gapcount.misc.errors import Refusal
from gapcount.misc.files import inert

COLUMNS = [field.name for field in fields(Row)]


class Table:
    def __init__(self, path: Path | None, kind: str | None) -> None:
        by_suffix = path and path.suffix.lower() in (".jsonl", ".ndjson", ".json")
        self.is_json = kind == "jsonl" if kind else bool(by_suffix)
        self.path = None if path == Path("-") else path
        self.file: TextIO = sys.stdout
        begun = bool(self.path and self.path.is_file() and self.path.stat().st_size)
        if self.path:
            torn = begun and self._is_torn(self.path)
            self.file = self.path.open("a", encoding="utf-8", errors="replace", newline="")
            self.file.write("\n" * torn)
        self.csv = csv.writer(self.file, lineterminator="\n")
        if not begun and not self.is_json:
            self.csv.writerow(COLUMNS)

    def _is_torn(self, path: Path) -> bool:
        """Whether the last line is unfinished. Refuses a file that is not rows of this kind."""
        with path.open("rb") as file:
            first = file.readline(1000).decode("utf-8-sig", "replace").strip()
            if not (first.startswith('{"source":') if self.is_json else first == ",".join(COLUMNS)):
                raise Refusal(
                    f"{path} holds something other than these rows, or a spreadsheet has saved it "
                    "in another form. Rename it, or choose another --out."
                )
            file.seek(-1, os.SEEK_END)
            return file.read() != b"\n"

    def write(self, result: Result) -> None:
        for row in result.rows:
            if self.is_json:
                self.file.write(json.dumps(vars(row)) + "\n")
            else:
                self.csv.writerow(map(inert, vars(row).values()))
        self.file.flush()

    def close(self) -> None:
        if self.path:
            self.file.close()
