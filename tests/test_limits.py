"""Input past a stated limit is refused by name, with little memory and processor time."""

import os
import resource
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import av
import numpy as np
import pytest
from support import counts, write_images, write_mot, write_zones

from gapcount.misc import limits
from gapcount.misc.settings import ROOT

MEMORY, CPU_SECONDS = 600 * 2**20, 20
CHECK = ["gap_trainer.py", "--check", "DATASET=Custom", "DATA_PATH=set"]
ROW = "1,1,5,5,10,30,1,1,1\n"


def capped(script, *arguments):
    """The one line with which a script fails."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")  # each has a stack
    command = [sys.executable, ROOT / script, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, preexec_fn=cap, env=os.environ | threads
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    [error] = [line for line in done.stderr.splitlines() if "error: " in line]
    return error


def write_png_header(path, side):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))


@pytest.mark.parametrize("side", [8001, 10_000, 60_000])
def test_a_large_image(side, exported):
    write_png_header(write_mot(Path("set"), ROW * 3, frames=0) / "img1" / "000001.png", side)
    for command in CHECK, ["count.py", "set", "--model", exported("gap")]:
        assert "000001.png is over the limit of 64 megapixels" in capped(*command)


def test_a_large_video(exported):
    with av.open("big.avi", "w") as container:
        stream = container.add_stream("mjpeg", rate=1)
        stream.codec_context.height = stream.codec_context.width = 8016
        stream.codec_context.pix_fmt = "yuvj420p"
        planes = np.zeros((8016 * 3 // 2, 8016), np.uint8)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuvj420p")))
    for script, *options in ["count.py", "--model", exported("gap")], ["label.py", "--out", "set"]:
        assert "big.avi is over the limit of 64 megapixels" in capped(script, "big.avi", *options)


def test_too_many_people_in_a_table():
    write_images(Path("set"), ["a.jpg"])
    Path("set/labels.csv").write_text("image,x,y\n" + "a.jpg,5,5\n" * limits.PEOPLE_IN_FRAME)
    assert counts("set") == [limits.PEOPLE_IN_FRAME]
    Path("set/labels.csv").write_text("image,x,y\n" + "a.jpg,5,5\n" * 10**7)
    assert "a.jpg is over the limit of 50,000 people" in capped(*CHECK)


def test_too_many_people_in_a_sequence():
    write_mot(Path("set"), ROW * 10**6)
    assert "000001.jpg is over the limit of 50,000 people" in capped(*CHECK)


@pytest.mark.parametrize("points", [limits.ZONE_POINTS + 1, 7 * 10**6])
def test_too_many_points_in_a_zone(points):
    zones = write_zones(write_mot(Path("set"), ROW) / "zone.json", a=[[0, 0]])
    zones.write_text(zones.read_text().replace("[0, 0]", ",".join(["[1,2]"] * points)))
    assert "zone.json is over the limit of 10,000 points" in capped(*CHECK)


@pytest.mark.parametrize(
    ("name", "mebibytes"), [("set/gt/gt.txt", 512), ("set/zone.json", 64), ("a.onnx", 2048)]
)
def test_a_large_file(name, mebibytes):
    write_mot(Path("set"), ROW)
    with open(name, "ab") as file:
        file.truncate(mebibytes * 2**20 + 1)
    command = ["count.py", "set", "--model", name] if name == "a.onnx" else CHECK
    assert f"{name} is larger than the limit of {mebibytes:,} MiB" in capped(*command)
