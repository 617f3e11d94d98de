"""Decoded frames on disk, so that each is decoded and resized once.

A frame's file holds its arrays and then a stamp of the files that they came from. Targets are not
cached, so edited labels and zones take effect at once. Files are read rather than mapped, which
keeps them out of the process's resident memory.
"""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from gapcount.datasets.images import Size, fitted
from gapcount.datasets.people import Frame
from gapcount.datasets.samples import Arrays, decode
from gapcount.misc.cores import WORKERS
from gapcount.misc.errors import Refusal
from gapcount.misc.files import atomic

LAYOUT = 1  # raise it when `decode` or the files' content changes


def _digest(value: object) -> bytes:
    return hashlib.sha256(repr(value).encode()).digest()[:16]


class FrameCache:
    def __init__(self, folder: Path, frames: list[Frame], box: Size | None, stride: int) -> None:
        """Decode those of `frames` that are new or have changed."""
        self.folder, self.box, self.stride = folder, box, stride
        folder.mkdir(parents=True, exist_ok=True)
        stale = [frame for frame in frames if not self._is_fresh(frame)]
        needed = sum(3 * int(np.prod(fitted(frame.size, box))) for frame in stale)
        if needed > shutil.disk_usage(folder).free:
            raise Refusal(
                f"The decoded frames need {needed / 1e9:.1f} GB, more than is free in {folder}. "
                "Set CACHE_PATH to a larger disk, or make STD_SIZE smaller."
            )
        with ThreadPoolExecutor(WORKERS) as threads:
            stored = threads.map(self._store, stale)
            for _ in tqdm(stored, "decoding", len(stale), leave=False, disable=not stale):
                pass

    def __getitem__(self, frame: Frame) -> Arrays:
        with self._path(frame).open("rb") as file:
            return [np.load(file) for _ in range(2 if frame.maps else 1)]

    def _path(self, frame: Frame) -> Path:
        key = os.path.abspath(frame.path), self.box, self.stride if frame.maps else None
        return self.folder / f"{_digest(key).hex()}.frame"

    def _stamp(self, frame: Frame) -> bytes:
        facts = [path.stat() for path in (frame.path, *frame.maps)]
        return _digest([LAYOUT, *((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in facts)])

    def _is_fresh(self, frame: Frame) -> bool:
        stamp = self._stamp(frame)
        try:
            with self._path(frame).open("rb") as file:
                file.seek(-len(stamp), os.SEEK_END)
                return file.read() == stamp
        except OSError:
            return False

    def _store(self, frame: Frame) -> None:
        stamp = self._stamp(frame)
        arrays = decode(frame, self.box, self.stride)
        with atomic(self._path(frame), durable=False) as file:
            for values in arrays:
                np.save(file, values)
            file.write(stamp)
