"""Generated footage and labels of any length, at a size and a seed that nothing was tuned to."""

import contextlib
import io
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from label_files import mot, named
from PIL import Image
from scipy.io import savemat

from gapcount.datasets.Demo.scene import HEIGHT, write_demo

SIZE = (672, 896)
DISTINCT = 100  # frames; longer footage repeats them, as links
CROWD = 100  # people in each frame of the label files that are only read
RATE = 100  # frames a second


class Inputs:
    def __init__(self, folder: Path) -> None:
        self.folder, scene = folder, folder / "scene"
        with contextlib.redirect_stdout(io.StringIO()):
            write_demo(scene, DISTINCT, seed=11)
        self.images = sorted(scene.glob("img1/*.jpg"))
        for path in self.images:
            Image.open(path).resize(SIZE[::-1], Image.Resampling.BICUBIC).save(path, quality=90)
        rows = np.loadtxt(scene / "gt" / "gt.txt", delimiter=",")
        boxes = ((rows[:, 2:6] - [1, 1, 0, 0]) * SIZE[0] / HEIGHT).round(1)
        self.people = [boxes[rows[:, 0] == n + 1].tolist() for n in range(DISTINCT)]
        self.zones = scene / "zone.json"

    def footage(self, frames: int) -> Path:
        """The scene with its own labels, to train on."""
        boxes = {n + 1: self.people[n % DISTINCT] for n in range(frames)}
        return self._data_set(f"footage{frames}", frames, mot(boxes, SIZE))

    def video(self, frames: int) -> Path:
        path, images = self.folder / f"{frames}.mp4", self.footage(frames) / "images"
        source = ["-framerate", str(RATE), "-i", str(images / "frame_%06d.jpg")]
        h264 = ["-preset", "veryfast", "-g", "50", "-pix_fmt", "yuv420p", str(path)]
        if not path.exists():
            subprocess.run(["ffmpeg", "-v", "error", *source, *h264], check=True)
        return path

    def crowd(self, frames: int, writer: Callable[..., Mapping[str, str]]) -> Path:
        files = writer(dict(enumerate(_crowd(frames).tolist(), 1)), SIZE)
        return self._data_set(f"{writer.__name__}{frames}", frames, files)

    def mall(self, frames: int) -> Path:
        root = self.folder / f"mall{frames}"
        self._link(frames, lambda n: root / "frames" / f"seq_{n:06d}.jpg")
        dots = [{"loc": boxes[:, :2] * 480 / SIZE[0]} for boxes in _crowd(frames)]
        savemat(root / "mall_gt.mat", {"frame": dots})
        return root

    def shanghaitech(self, frames: int) -> Path:
        part = self.folder / f"shanghaitech{frames}" / "train_data"
        self._link(frames, lambda n: part / "images" / f"IMG_{n}.jpg")
        (part / "ground_truth").mkdir()
        for n, boxes in enumerate(_crowd(frames), 1):
            content = {"image_info": {"location": boxes[:, :2]}}
            savemat(part / "ground_truth" / f"GT_IMG_{n}.mat", content)
        return part.parent

    def prepared(self, frames: int) -> Path:
        """Maps at a quarter of the frame's size, as C-3 writes them: mostly zeros."""
        root, rng = self.folder / f"prepared{frames}", np.random.default_rng(0)
        self._link(frames, lambda n: root / "img" / f"{n}.jpg")
        (root / "den").mkdir()
        density = (rng.random(np.floor_divide(SIZE, 4)) - 0.8).clip(0) / 10
        np.savetxt(root / "den" / "1.csv", density, "%.9g", ",")
        for n in range(2, frames + 1):
            (root / "den" / f"{n}.csv").hardlink_to(root / "den" / "1.csv")
        return root

    def _link(self, frames: int, place: Callable[[int], Path]) -> None:
        place(1).parent.mkdir(parents=True)
        for n in range(frames):
            place(n + 1).hardlink_to(self.images[n % DISTINCT])

    def _data_set(self, name: str, frames: int, files: Mapping[str, str]) -> Path:
        if not (root := self.folder / name).exists():
            self._link(frames, lambda n: root / "images" / f"{named(n)}.jpg")
            for file, text in {**files, "zone.json": self.zones.read_text()}.items():
                (root / file).parent.mkdir(exist_ok=True)
                (root / file).write_text(text)
        return root


def _crowd(frames: int) -> np.ndarray:
    low, high = [0, 0, 20, 60], [SIZE[1] - 60, SIZE[0] - 160, 60, 160]
    return np.random.default_rng(0).integers(low, high, (frames, CROWD, 4)) + 0.25
