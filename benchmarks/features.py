"""Time and peak memory of each feature through each interface, on short and long footage.

It needs Linux, FFmpeg, Mosquitto and the `dev` extra. Every figure includes the process's start.
"""

import argparse
import contextlib
import functools
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from cameras import serve
from common import Usage, print_table, run
from inputs import Inputs
from label_files import coco, csv_sizes, cvat_images, cvat_video, labelme, mot, own, yolo
from servers import HOST, broker, free_port

SCRIPTS = ["gap_trainer.py", "test.py", "count.py", "label.py", "reproduce.py"]
FORMATS = {
    "label.py's": own,
    "MOTChallenge": mot,
    "CVAT images": cvat_images,
    "CVAT video": cvat_video,
    "COCO": coco,
    "LabelMe": labelme,
    "YOLO": yolo,
    "CSV": csv_sizes,
}
HEADS = {"gap": [], "standard": ["HEAD=standard"], "zone": ["--config=fast", "EPOCH_STEPS=None"]}
DETECTED = 10  # the detector labels one frame in so many
STREAMED = 1000  # frames, at least: a short clip would time reconnecting
Job = Callable[[int], Usage]


class Features:
    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.stack, self.inputs = stack, Inputs(Path.cwd())

    def fixed(self) -> Iterator[tuple[str, Callable[[], Usage]]]:
        """Those whose work does not depend on the footage."""

        def slowest(scripts: list[str], *arguments: str, status: int = 0) -> Usage:
            usages = (run(script, *arguments, status=status) for script in scripts)
            return max(usages, key=lambda usage: usage.seconds)

        yield "`--help`, the slowest script", partial(slowest, SCRIPTS, "--help")
        with_settings = ["gap_trainer.py", "test.py", "reproduce.py"]
        yield "A settings error, the slowest", partial(slowest, with_settings, "LR=-1", status=1)
        yield "Export", lambda: run("count.py", "--model", self.run, "--export", "timed.onnx")

    def scaled(self) -> Iterator[tuple[str, Job]]:
        inputs = self.inputs
        readers: dict[str, Callable[[int], Path]] = {
            name: partial(inputs.crowd, writer=writer) for name, writer in FORMATS.items()
        }
        readers |= {"Mall": inputs.mall, "ShanghaiTech": inputs.shanghaitech}
        for name, make in (readers | {"prepared maps": inputs.prepared}).items():
            yield f"`--check`, {name}", partial(self.check, make)
        yield "Build the cache", self.cache
        for head in HEADS:
            yield f"An epoch, {head} head", partial(self.epoch, head)
        for head in "gap", "zone":
            yield f"`test.py`, {head} head", partial(self.test, head)
        yield "Count images", lambda n: self.count(inputs.footage(n) / "images")
        yield "Count a video", lambda n: self.count(inputs.video(n))
        for option, value in ("--out", "a.jsonl"), ("--plot", "a.png"), ("--video", "a.mp4"):
            yield f"Count a video, `{option} {value}`", partial(self.output, option, value)
        yield "Count a video, `--metrics`", lambda n: self.output("--metrics", free_port(), n)
        yield "Count a video, `--mqtt`", lambda n: self.output("--mqtt", self.broker, n)
        yield "Count a stream", self.stream
        yield "`Counter`, image files", lambda n: self.python(inputs.footage(n) / "images")
        yield "`Counter`, arrays from OpenCV", lambda n: self.python(inputs.video(n))
        yield "`label.py`, until the page is served", self.label
        yield f"`label.py --auto`, one frame in {DETECTED}", self.auto

    @functools.cached_property
    def run(self) -> Path:
        self.train(50, "--config=fast", "EPOCH_STEPS=40", "EXP_NAME=model")
        return Path("exp/model")

    @functools.cached_property
    def model(self) -> Path:
        run("count.py", "--model", self.run, "--export", path := Path("model.onnx"))
        return path

    @functools.cached_property
    def broker(self) -> str:
        return f"mqtt://me:secret@{HOST}:{broker(self.stack, 'secret').port}"

    def check(self, make: Callable[[int], Path], frames: int) -> Usage:
        return run("gap_trainer.py", "--check", "DATASET=Custom", f"DATA_PATH={make(frames)}")

    def train(self, frames: int, *settings: str) -> Usage:
        data = f"DATA_PATH={self.inputs.footage(frames)}"
        return run("gap_trainer.py", "DATASET=Custom", data, "MAX_EPOCH=1", *settings)

    def cache(self, frames: int) -> Usage:
        shutil.rmtree("cache", ignore_errors=True)
        return self.train(frames, "EPOCH_STEPS=1", "VAL_SHARE=1e-6", "TEST_SHARE=1e-6")

    def epoch(self, head: str, frames: int) -> Usage:
        return self.train(frames, *HEADS[head], f"EXP_NAME={head}{frames}")

    def test(self, head: str, frames: int) -> Usage:
        if not (folder := Path("exp", f"{head}{frames}")).exists():
            self.train(frames, *HEADS[head], f"EXP_NAME={folder.name}", "EPOCH_STEPS=10")
        return run("test.py", folder)

    def count(self, *arguments: object, until: str = "") -> Usage:
        return run("count.py", *arguments, "--model", self.model, until=until)

    def output(self, option: str, value: object, frames: int) -> Usage:
        return self.count(self.inputs.video(frames), option, value)

    def stream(self, frames: int) -> Usage:
        """Until so many rows. The video is played again whenever it ends."""
        self.stack.callback((camera := serve(self.inputs.video(max(frames, STREAMED)))).shutdown)
        url = f"http://{HOST}:{camera.server_port}/"
        return self.count(url, "--fps", 1000, until=f"^[^,]*,{frames},")

    def python(self, source: Path) -> Usage:
        return run("benchmarks/python_user.py", self.model, source)

    def label(self, frames: int) -> Usage:
        video = self.inputs.video(frames)
        return run("label.py", video, "--out", f"page{frames}", "--no-browser", until="^Label at")

    def auto(self, frames: int) -> Usage:
        options = "--auto", "--no-browser", "--frames", max(frames // DETECTED, 3)
        return run("label.py", self.inputs.video(frames), "--out", f"auto{frames}", *options)


def cell(usage: Usage) -> str:
    return f"{usage.seconds:.{1 + (usage.seconds < 1)}f} s, {usage.peak_mb:,.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, nargs="+", default=[20, 200, 2000])
    parser.add_argument("--only", default="", metavar="REGEX", help="of the features' names")
    options = parser.parse_args()
    fixed, scaled = [], []
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=os.getcwd()))
        stack.enter_context(contextlib.chdir(folder))
        features = Features(stack)
        for name, once in features.fixed():
            if re.search(options.only, name):
                fixed.append({"": name, "Time, peak memory": cell(once())})
                print(*fixed[-1].values(), sep="; ", file=sys.stderr)
        for name, job in features.scaled():
            if re.search(options.only, name):
                scaled.append({"": name} | {f"{n:,} frames": cell(job(n)) for n in options.frames})
                print(*scaled[-1].values(), sep="; ", file=sys.stderr)
    for rows in filter(None, [fixed, scaled]):
        print_table(rows)


if __name__ == "__main__":
    main()
