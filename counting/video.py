"""Decoding video files. Frames become pixels only if they are asked for."""

import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer

from gapcount.datasets.images import Pixels
from gapcount.misc.errors import Refusal
from gapcount.misc.limits import IMAGE_PIXELS, check_pixels

DECODER_OPTIONS: dict[str, Any] = {"max_pixels": str(IMAGE_PIXELS)}
PLAIN_RATE = 25  # for a bare stream that has neither timestamps nor a rate
SLACK_SECONDS = 0.3  # by which a whole file may fall short of the length that it states


@dataclass(frozen=True)
class Shot:
    """A frame of a source."""

    number: int  # from 1
    time: float | None  # seconds: from the start of a video, or since 1970 if live
    pixels: Callable[[], Pixels] | None  # None: the camera is lost
    file: str = ""


def upright(frame: av.VideoFrame) -> Pixels:
    pixels = frame.to_ndarray(format="rgb24")
    turns = round(frame.rotation / 90) % 4
    return np.asarray(np.ascontiguousarray(np.rot90(pixels, turns)) if turns else pixels, np.uint8)


class Decoder:
    """Decodes a stream's packets. After damage, frames are unsound until a clean key frame."""

    def __init__(self, stream: av.VideoStream) -> None:
        self.stream, self.is_sound, self.was_damaged = stream, True, False
        stream.codec_context.options = DECODER_OPTIONS

    def frames(self, packet: av.Packet) -> Iterator[tuple[av.VideoFrame, bool]]:
        try:
            decoded = self.stream.decode(packet)
        except av.InvalidDataError:
            decoded, self.is_sound = [], False
        self.was_damaged |= packet.is_corrupt or not self.is_sound
        for frame in decoded:
            self.is_sound = not frame.is_corrupt and (self.is_sound or frame.key_frame)
            self.was_damaged |= not self.is_sound
            yield frame, self.is_sound


class VideoFile:
    live = False

    def __init__(self, path: str, fps: float | None = None) -> None:
        self.name, self.path, self.fps = path, Path(path), fps
        with self._open() as container:
            stream = container.streams.video[0]
            check_pixels(stream.codec_context.width * stream.codec_context.height, path)
            self.length: int | None = stream.frames or None

    def _open(self) -> InputContainer:
        # Files only: a playlist that passes for a video must not make us fetch anything.
        options = {"protocol_whitelist": "file"}
        try:
            container = av.open(str(self.path.absolute()), options=options)
        except av.FFmpegError as error:
            raise Refusal(
                f"{self.path} is not a video, or was cut short before its index ({error.strerror})."
            ) from error
        if not container.streams.video or container.format.name == "tty":  # which draws any text
            container.close()
            raise Refusal(f"{self.path} has no video in it.")
        if not container.streams.video[0].codec_context:
            container.close()
            raise Refusal(f"{self.path} has a codec that FFmpeg cannot decode. Export it as H.264.")
        return container

    def shots(self, stop: threading.Event) -> Iterator[Shot]:
        with self._open() as container:
            interval = 1 / float(container.streams.video[0].guessed_rate or PLAIN_RATE)
            start, time, counted = None, -interval, -1
            for number, (frame, is_sound) in enumerate(self._frames(container), 1):
                if stop.is_set():
                    return
                if frame.time is None:
                    time += interval
                else:
                    start = frame.time if start is None else start
                    time = frame.time - start
                slot = math.floor(time * self.fps + 1e-6) if self.fps else number
                if slot != counted:
                    counted = slot
                    yield Shot(number, time, partial(upright, frame) if is_sound else self._unsound)

    def _unsound(self) -> Pixels:
        raise Refusal(f"{self.path} has damaged frames, which are not counted.")

    def _frames(self, container: InputContainer) -> Iterator[tuple[av.VideoFrame, bool]]:
        """All that can be decoded, and then a Refusal if that is not all there should be."""
        stream = container.streams.video[0]
        decoder, end, frames = Decoder(stream), 0.0, 0
        try:
            for packet in container.demux():
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    end = max(end, float((stamp + (packet.duration or 0)) * packet.time_base))
                if packet.stream is stream:
                    for decoded in decoder.frames(packet):
                        frames += 1
                        yield decoded
        except av.FFmpegError:
            decoder.was_damaged = True
        stated = (container.duration or 0) / av.time_base
        if container.format.name == "avi" and stream.time_base:  # else FFmpeg guesses from its size
            stated = float(stream.frames * stream.time_base)
        if end and end < stated - SLACK_SECONDS - 2 * end / max(frames, 1):
            raise Refusal(f"{self.path} ends early, at {end:.1f} s of {stated:.1f} s.")
        if decoder.was_damaged or not frames:
            raise Refusal(f"{self.path} is damaged or ends early: {frames:,} frames were read.")
