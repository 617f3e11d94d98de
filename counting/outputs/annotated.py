"""The counted frames as a video, with their zones and counts drawn on."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from gapcount.counting.camera import Camera, Result
from gapcount.datasets.images import Pixels, Size, fitted, resize
from gapcount.misc.errors import Refusal, say
from gapcount.misc.pictures import GREEN, RED, draw_zone, write_line

LARGEST = (720, 1280)
TICK = Fraction(1, 1000)
IMAGE_SECONDS = 0.2  # for which each image of a folder is shown
# In fragments, so that the file plays even if the process is killed.
FRAGMENTS = {
    "movflags": "empty_moov+default_base_moof",
    "frag_duration": "2000000",
    "flush_packets": "1",
}


class AnnotatedVideos:
    """One file for each source; with several, their names are numbered."""

    def __init__(self, path: Path, cameras: Sequence[Camera]) -> None:
        if path.suffix.lower() != ".mp4":
            raise Refusal(f"--video {path}: the name must end in .mp4.")
        self.paths = {
            camera: path.with_stem(f"{path.stem}_{place}") if len(cameras) > 1 else path
            for place, camera in enumerate(cameras, 1)
        }
        for camera, taken in self.paths.items():
            if taken.exists():
                names = (taken.with_stem(f"{taken.stem}-{n}") for n in itertools.count(2))
                self.paths[camera] = next(name for name in names if not name.exists())
                say(f"{taken} exists, so the video goes to {self.paths[camera]}.")
        self.writers: dict[Camera, Writer] = {}

    def write(self, result: Result) -> None:
        camera, shot, image = result.camera, result.shot, result.image
        if camera not in self.writers:
            if image is None:
                return
            size = image.shape[0], image.shape[1]
            height, width = min(size, fitted(size, LARGEST))
            self.writers[camera] = Writer(
                self.paths[camera], (height + height % 2, width + width % 2)
            )
        writer = self.writers[camera]
        picture = np.zeros((*writer.size, 3), np.uint8)
        if image is not None:
            picture[:] = resize(image, writer.size)
        for line, row in enumerate(result.rows):
            zone = camera.counter.zones[row.zone]
            colour = RED if row.steady is None or result.over.get(row.zone) else GREEN
            draw_zone(picture, zone.outlines(writer.size) if zone else [], colour)
            people = row.status if row.steady is None else row.steady
            write_line(picture, f"{row.zone}: {people}", line, colour)
        writer.add(picture, shot.number * IMAGE_SECONDS if shot.time is None else shot.time)

    def close(self) -> None:
        for writer in self.writers.values():
            writer.close()


class Writer:
    def __init__(self, path: Path, size: Size) -> None:
        self.size = size
        self.container = av.open(str(path.absolute()), "w", options=FRAGMENTS)
        options = {"preset": "ultrafast", "tune": "zerolatency", "crf": "26"}
        self.stream = self.container.add_stream("h264", options=options)
        self.stream.codec_context.height, self.stream.codec_context.width = size
        self.stream.time_base = self.stream.codec_context.time_base = TICK
        self.start: float | None = None
        self.ticks = -1

    def add(self, picture: Pixels, time: float) -> None:
        self.start = time if self.start is None else self.start
        frame = av.VideoFrame.from_ndarray(picture, "rgb24")
        self.ticks = max(self.ticks + 1, round((time - self.start) / TICK))
        frame.pts, frame.time_base = self.ticks, TICK
        self.container.mux(self.stream.encode(frame))

    def close(self) -> None:
        self.container.mux(self.stream.encode())
        self.container.close()
