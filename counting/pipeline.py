"""Counting all the cameras at once, and handing their results to the outputs.

Each live camera has a thread, so none waits for another. Files take turns on one thread that
decodes, while a pool of workers converts and counts the frames already decoded.
"""

import contextlib
import queue
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from gapcount.counting.camera import Camera, Look, Result
from gapcount.misc.cores import WORKERS
from gapcount.misc.errors import Refusal

WAITING_RESULTS = 2


class Output(Protocol):
    def write(self, result: Result) -> None: ...
    def close(self) -> None: ...


def count_all(cameras: Sequence[Camera], outputs: Sequence[Output]) -> None:
    """Until every source has ended, or until SIGINT or SIGTERM."""
    stop = threading.Event()
    files = [camera for camera in cameras if not camera.source.live]
    streams = [_live_results(camera, stop) for camera in cameras if camera.source.live]
    streams.append(_file_results(files, stop))
    results: queue.Queue[Result | Exception | None] = queue.Queue(WAITING_RESULTS)

    def pump(stream: Iterator[Result]) -> None:
        try:
            for result in stream:
                results.put(result)
        except Exception as error:
            results.put(error)
        results.put(None)

    for stream in streams:
        threading.Thread(target=pump, args=[stream], daemon=True).start()
    running = len(streams)
    try:
        with _on_signals(stop.set):
            while running:
                if isinstance(item := results.get(), Exception):
                    raise item
                if item is None:
                    running -= 1
                    continue
                for output in outputs:
                    output.write(item)
    finally:
        stop.set()
        while running:  # no thread is left inside a library when the process exits
            running -= results.get() is None


def _live_results(camera: Camera, stop: threading.Event) -> Iterator[Result]:
    for shot in camera.source.shots(stop):
        yield camera.follow(camera.look(shot))


def _file_results(cameras: Sequence[Camera], stop: threading.Event) -> Iterator[Result]:
    with ThreadPoolExecutor(WORKERS) as workers:
        for camera in cameras:
            looks: deque[Future[Look]] = deque()
            try:
                for shot in camera.source.shots(stop):
                    looks.append(workers.submit(camera.look, shot))
                    if len(looks) > 2 * WORKERS:
                        yield camera.follow(looks.popleft().result())
            except Refusal as refusal:
                camera.fail(str(refusal))
            for look in looks:
                yield camera.follow(look.result())
            if stop.is_set():
                camera.fail(f"{camera.source.name} was stopped before its end.")


@contextlib.contextmanager
def _on_signals(action: Callable[[], None]) -> Iterator[None]:
    numbers = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(number, lambda *_: action()) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)
