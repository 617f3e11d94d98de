"""Live cameras: always the newest frame, and reconnection for ever."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import av
import cv2

from gapcount.counting.video import Decoder, Shot, upright
from gapcount.datasets.images import Pixels, array_to_rgb
from gapcount.misc.addresses import escaped
from gapcount.misc.errors import say

GLANCE = 0.2  # seconds between looks at whether to stop, and whether the camera is lost
FIRST_WAIT, LONGEST_WAIT = 0.25, 8  # seconds between attempts to connect
# TCP loses no packets. The short probe is enough for video, and gives the first frame sooner.
OPTIONS = {"rtsp_transport": "tcp", "allowed_media_types": "video", "analyzeduration": "500000"}


class LiveSource:
    live = True
    length: int | None = None

    def __init__(self, name: str, address: str | int, fps: float, timeout: float) -> None:
        self.name, self.fps, self.timeout = name, fps, timeout
        self._address = escaped(address) if isinstance(address, str) else address
        self._newest: Shot | None = None
        self._arrived = threading.Condition()
        self._seen = 0.0  # by the monotonic clock: when the last frame came, or the start

    def shots(self, stop: threading.Event) -> Iterator[Shot]:
        """The newest frame `fps` times a second; for a lost camera, a shot without pixels."""
        self._seen = due = time.monotonic()
        threading.Thread(target=self._receive, args=[stop], daemon=True).start()
        number, reported = 0, -math.inf
        while not stop.wait(min(max(due - time.monotonic(), 0), GLANCE)):
            with self._arrived:
                if time.monotonic() >= due:
                    self._arrived.wait_for(lambda: self._newest, GLANCE)
                now, shot = time.monotonic(), None
                if now - self._seen > self.timeout:
                    self._newest, due = None, now
                    if now - reported >= 1:
                        shot, reported = Shot(0, time.time(), None), now
                elif self._newest and now >= due:
                    shot, self._newest = self._newest, None
                    due = (due if now - due < 1 / self.fps else now) + 1 / self.fps
            if shot:
                number += 1
                yield replace(shot, number=number)

    def _receive(self, stop: threading.Event) -> None:
        wait, said = FIRST_WAIT, None
        while not stop.is_set():
            reason, frames = "the stream ended", 0
            try:
                for pixels in self._frames():
                    if stop.is_set():
                        return
                    with self._arrived:
                        self._newest, self._seen = Shot(0, time.time(), pixels), time.monotonic()
                        self._arrived.notify()
                    if said:
                        say(f"{self.name} is back.")
                    wait, said, frames = FIRST_WAIT, None, frames + 1
            except Exception as error:  # whatever it was, try again; its text may hold the URL
                reason = getattr(error, "strerror", None) or type(error).__name__
                reason = "no answer" if isinstance(error, av.ExitError) else reason
            if reason != said and not frames:
                say(f"{self.name}: {reason}. Trying again until it answers.")
                said = reason
            # A snapshot URL ends after each frame, and is asked no more often than is needed.
            stop.wait(min(0.8 / self.fps, self.timeout / 2) if frames == 1 else wait)
            wait = min(2 * wait, LONGEST_WAIT)

    def _frames(self) -> Iterator[Callable[[], Pixels]]:
        if isinstance(self._address, int):
            yield from _webcam_frames(self._address)
            return
        patience = 2 * self.timeout, self.timeout
        with av.open(self._address, options=OPTIONS, timeout=patience) as container:
            decoder = Decoder(stream := container.streams.video[0])
            stream.codec_context.thread_count = 1  # cameras run side by side already
            for packet in container.demux(stream):
                yield from (
                    partial(upright, f) for f, is_sound in decoder.frames(packet) if is_sound
                )


def _webcam_frames(index: int) -> Iterator[Callable[[], Pixels]]:
    """Through OpenCV, which knows each system's camera interface."""
    capture = cv2.VideoCapture(index)
    try:
        while (picture := capture.read()[1]) is not None:
            yield partial(array_to_rgb, picture[..., ::-1])
    finally:
        capture.release()
