"""Writing files safely, and telling whether they have changed."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gapcount.misc.errors import Refusal


@contextmanager
def atomic(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that replaces `path` only once it is whole and, if `durable`, on the disk."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path, work: str) -> Iterator[None]:
    """Be the only process that writes in `folder`, which is made if need be."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise Refusal(f"{folder} is being {work} by another process.") from None


def remove_partials(folder: Path) -> None:
    """What `atomic` left of a killed process. Nothing else may be writing in `folder`."""
    for partial in folder.glob(".*.partial"):
        partial.unlink()


def digest(path: Path) -> str:
    """Of a file's content; empty if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_json(path: Path, value: object, indent: int | None = 2) -> None:
    path.parent.mkdir(exist_ok=True)
    with atomic(path) as file:
        file.write(json.dumps(value, indent=indent, allow_nan=False).encode() + b"\n")


def inert(cell: object) -> object:
    """A CSV cell. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def write_csv(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    import pandas as pd

    table = pd.DataFrame([{key: inert(cell) for key, cell in row.items()} for row in rows])
    with atomic(path) as file:
        table.to_csv(file, index=False, float_format="%.8g")
