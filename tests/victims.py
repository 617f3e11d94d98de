"""Scripts in processes that a test kills. They are forked with their imports done."""

import multiprocessing
import sys
import time
from pathlib import Path

import numpy as np
from servers import wait_for

import _checkout  # noqa: F401
from gapcount import count, gap_trainer, label
from gapcount.labeling import automatic

SCRIPTS = {"train": gap_trainer, "count": count, "label": label}
HEAVY = ["timm", "gapcount.trainer", "gapcount.counting.job", "gapcount.labeling.server"]
CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload(["victims", *HEAVY])


def _detect(image):
    """Stands in for the detector: a box that depends on the frame, after a moment."""
    time.sleep(0.01)
    return np.array([[image.mean(), 120, image.mean() + 20, 180, 0.99]])


def _main(script, arguments):
    automatic.Detector = lambda *_: _detect
    sys.stdout = sys.stderr = open("log", "a", buffering=1)  # noqa: SIM115
    print("Started.")
    SCRIPTS[script].main(arguments)


def log():
    return Path("log").read_text()


def start(script, *arguments, until="Started."):
    """Returns once its output has `until` in it."""
    Path("log").write_text("")
    process = CONTEXT.Process(target=_main, args=[script, list(map(str, arguments))], daemon=True)
    process.start()
    wait_for(lambda: until in log() or not process.is_alive())
    assert until in log(), log()
    return process


def kill(process, after):
    time.sleep(after)
    process.kill()
    process.join()
    assert process.exitcode in (-9, 0), log()


def finish(script, *arguments):
    (process := start(script, *arguments)).join()
    assert process.exitcode == 0, log()
