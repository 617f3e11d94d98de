"""The labelling page with 5,000 crowded frames, and a counter's speed against its teacher's."""

import argparse
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from common import command, milliseconds, print_table
from playwright.sync_api import sync_playwright
from servers import chromium

from gapcount import label
from gapcount.counting.counter import Counter
from gapcount.datasets.formats.own import INDEX, Entry, Folder, Index
from gapcount.datasets.images import read_image
from gapcount.labeling.detector import Detector
from gapcount.misc.device import tune_cpu
from gapcount.misc.files import write_json

FRAMES, PEOPLE = 5000, 300
PAINTED = "new Promise(requestAnimationFrame)"


def crowded(folder: Folder, image: Path) -> None:
    """Every frame is a link to one picture, and to one file of labels."""
    height, width, _ = read_image(image).shape
    boxes = np.random.default_rng(0).uniform([0, 0, 8, 20], [width, height, 20, 60], (PEOPLE, 4))
    write_json(folder.automatic("0"), {"people": [{"box": box} for box in boxes.tolist()]})
    folder.image("0").parent.mkdir()
    shutil.copy(image, folder.image("0"))
    entries = [Entry(name=str(n), number=n + 1, time=None) for n in range(FRAMES)]
    for entry in entries[1:]:
        for place in folder.image, folder.automatic:
            place(entry.name).hardlink_to(place("0"))
    write_json(
        folder.root / INDEX, Index(source="", size=(height, width), frames=entries).model_dump()
    )


def page_times(image: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        crowded(Folder(Path(name)), image)
        serving = command("label.py", name, "--no-browser")
        with subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as server:
            url = next(m[0] for line in server.stdout or [] if (m := re.search(r"http\S+", line)))
            page, began = chromium(playwright).new_page(), time.perf_counter()
            page.goto(url)
            page.wait_for_selector("canvas[data-frame='0']")
            opening = 1000 * (time.perf_counter() - began)

            def press(key: str) -> None:
                page.keyboard.press(key)
                page.evaluate(PAINTED)
                while not page.get_attribute("canvas", "data-frame"):
                    page.evaluate(PAINTED)

            jobs = {"Next frame": lambda: press("ArrowRight"), "Redraw": lambda: press("f")}
            times = {"Open the page": opening} | milliseconds(jobs, 2)
            server.kill()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("image", type=Path)
    options, defaults = parser.parse_args(), label.build_parser().parse_args([""])
    times = page_times(options.image)
    tune_cpu()
    image, counter = read_image(options.image), Counter(options.model)
    teacher = Detector(defaults.detector, defaults.detector_size)
    times |= milliseconds({"Teacher": lambda: teacher(image), "Counter": lambda: counter(image)}, 2)
    print_table([{"": name, "ms": f"{value:.1f}"} for name, value in times.items()])


if __name__ == "__main__":
    main()
