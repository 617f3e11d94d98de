"""Counting speed against YOLO26n with a polygon test, and count.py's start and memory.

YOLO's network comes as a file, made elsewhere, as its package is under the AGPL:
    YOLO("yolo26n.yaml").export(format="onnx", imgsz=(480, 640))
It is timed in ONNX Runtime and, if that is installed, in OpenVINO.
"""

import argparse
import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from common import command, milliseconds, print_table, run

from gapcount.counting.counter import Counter

Network = Callable[[Any], Any]
PEER_SIDES = (640, 480)


def peer_runtimes(path: Path) -> dict[str, Network]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.force_spinning_stop", "1")  # as ours is run
    session = onnxruntime.InferenceSession(path, options)
    runtimes: dict[str, Network] = {"ONNX Runtime": lambda x: session.run(None, {"images": x})[0]}
    if importlib.util.find_spec("openvino"):
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # it would report use
        import openvino

        compiled = openvino.Core().compile_model(path, "CPU")
        runtimes["OpenVINO"] = lambda x: compiled(x)[0]
    return runtimes


def networks(model: Path, video: Path, peers: dict[str, Network]) -> None:
    counter, frame = Counter(model), cv2.VideoCapture(str(video)).read()[1]
    image = np.ascontiguousarray(frame[..., ::-1], np.uint8)
    scaled, blob = counter.scaled(image), cv2.dnn.blobFromImage(frame, 1 / 255, PEER_SIDES)
    jobs: dict[str, Callable[[], object]] = {
        f"YOLO26n, {name}": lambda network=network: network(blob)  # type: ignore[misc]
        for name, network in peers.items()
    }
    jobs["Ours, the zone"] = lambda: counter.predict(scaled)
    jobs["Ours, the whole frame"] = lambda: counter.model.predictor.predict(scaled, [None])
    jobs["Counter.count, with scaling and the zone test"] = lambda: counter.count(image)
    times = milliseconds(jobs)
    peer = times["YOLO26n, ONNX Runtime"]
    print_table([{"": n, "ms": f"{t:.1f}", "Ratio": f"{peer / t:.1f}x"} for n, t in times.items()])


def peer_rate(video: Path, network: Network, polygon: np.ndarray) -> float:
    """Frames a second of the usual loop. Its start-up is left out, though ours is counted."""
    capture, frames, began = cv2.VideoCapture(str(video)), 0, time.perf_counter()
    while (frame := capture.read()[1]) is not None:
        rows = network(cv2.dnn.blobFromImage(frame, 1 / 255, PEER_SIDES, swapRB=True))[0]
        for left, _, right, bottom, *_ in rows[:10].tolist():  # untrained, it finds nobody
            cv2.pointPolygonTest(polygon, ((left + right) / 2, bottom), False)
        frames += 1
    return frames / (time.perf_counter() - began)


def first_count(model: Path, video: Path) -> float:
    return run("count.py", video, "--model", model, until=r",1,").seconds


def end_to_end(model: Path, video: Path, peers: dict[str, Network]) -> dict[str, object]:
    zone = next(iter(Counter(model).zones.values()))
    assert zone
    polygon = zone.outlines(PEER_SIDES[::-1])[0].astype(np.float32)
    frames = cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_COUNT)
    theirs = {name: peer_rate(video, network, polygon) for name, network in peers.items()}
    runs = [run("count.py", video, "--model", model) for _ in range(3)]
    ours = frames / statistics.median(used.seconds for used in runs)
    return {
        "Video": video.parent.name,
        **{f"YOLO26n loop, {name}": f"{rate:.0f} fps" for name, rate in theirs.items()},
        "count.py": f"{ours:.0f} fps",
        "Ratio": f"{ours / max(theirs.values()):.1f}x",
        "First count": f"{statistics.median(first_count(model, video) for _ in range(3)):.2f} s",
        "Peak memory": f"{runs[0].peak_mb:.0f} MB",
    }


def memory(model: Path, video: Path, frames: int) -> None:
    """Resident memory all through one long video, with a plot being kept."""
    with tempfile.TemporaryDirectory() as folder:
        repeats = frames // int(cv2.VideoCapture(str(video)).get(cv2.CAP_PROP_FRAME_COUNT))
        copy = [
            "-stream_loop",
            str(repeats),
            "-i",
            str(video),
            "-c",
            "copy",
            "-frames:v",
            str(frames),
        ]
        subprocess.run(["ffmpeg", "-v", "error", *copy, f"{folder}/long.mkv"], check=True)
        counting = command(
            "count.py", f"{folder}/long.mkv", "--model", model, "--plot", f"{folder}/a.png"
        )
        with subprocess.Popen(
            counting, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            for line, _ in enumerate(process.stdout or []):
                if line % (frames // 10) == frames // 20:
                    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
                    print(f"frame {line:,}: {pages / 256:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("pairs", nargs="+", type=Path, metavar="MODEL.onnx VIDEO")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--peer", type=Path, metavar="yolo26n.onnx")
    choice.add_argument("--memory", type=int, metavar="FRAMES")
    options = parser.parse_args()
    pairs = list(zip(options.pairs[::2], options.pairs[1::2], strict=True))
    if options.memory:
        return memory(*pairs[0], options.memory)
    peers = peer_runtimes(options.peer)
    networks(*pairs[0], peers)
    print_table([end_to_end(model, video, peers) for model, video in pairs])


if __name__ == "__main__":
    main()
