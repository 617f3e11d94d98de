"""Running a model over frames, and scoring each of them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from gapcount.datasets.footage import who_is_inside
from gapcount.datasets.people import Frame
from gapcount.datasets.samples import Arrays, decode, make_sample
from gapcount.evaluation.subject import Subject
from gapcount.misc.metrics import count_metrics, game, ssim
from gapcount.misc.pictures import save_picture
from gapcount.misc.steady import Steady

Rows = list[dict[str, Any]]
MAP_SCORES = ("game1", "game2", "ssim")
DECODED_AHEAD = 8


def _decoded(frames: list[Frame], subject: Subject) -> Iterator[Arrays]:
    """Frames with full-size maps, decoded a few at a time so that the cores are not shared."""
    with ThreadPoolExecutor(torch.get_num_threads()) as threads:
        for first in range(0, len(frames), DECODED_AHEAD):
            group = frames[first : first + DECODED_AHEAD]
            yield from list(threads.map(lambda f: decode(f, subject.model.settings.box, 1), group))


def score_frames(subject: Subject, pictures: Path, picture_count: int) -> Rows:
    """A row for each frame and zone, in float32 on every device. Also saves the pictures."""
    model, zones = subject.model, subject.footage.zones
    scale = np.float32(model.settings.SSIM_SCALE)
    frames = subject.footage.named(subject.names)
    shown = set(np.linspace(0, len(frames) - 1, min(max(picture_count, 0), len(frames))).round())
    predictor, steady, rows = model.predictor(subject.path), {name: Steady() for name in zones}, []
    decoded = tqdm(_decoded(frames, subject), "testing", len(frames), leave=False, unit="frame")
    for index, arrays in enumerate(decoded):
        frame, image = frames[index], arrays[0]
        prediction = predictor.predict(image, list(zones.values()))
        for place, (name, zone) in enumerate(zones.items()):
            truth = make_sample(frame, arrays, zone).density(1, inside=True)
            true = truth.sum(dtype=float) if frame.maps else who_is_inside(frame, zone).sum()
            mass, density = prediction.mass(zone), prediction.density(zone)
            count = prediction.as_count(mass)
            rows.append(
                {
                    "frame": frame.number,
                    "true": true.item(),
                    "predicted": count,
                    "steady": steady[name].update(mass, frame.time),
                    "error": count - true.item(),
                    "game1": game(truth, density, 1),
                    "game2": game(truth, density, 2),
                    "ssim": ssim(truth * scale, density * scale),
                    "zone": name,
                    "file": subject.names[index],
                    "model_labelled": frame.by_model,
                }
            )
            if index in shown:
                suffix = f"_zone{place + 1}" if len(zones) > 1 else ""
                outlines = zone.outlines(prediction.size) if zone else []
                path = pictures / f"frame_{frame.number:06d}{suffix}.jpg"
                save_picture(path, image, outlines, truth, density)
    return rows


def summarise(rows: Rows, medians: dict[str, float]) -> dict[str, Any]:
    """The mean scores of some rows, beside those of always guessing the training median."""
    true = [row["true"] for row in rows]
    return {
        **count_metrics(true, [row["predicted"] for row in rows]),
        **{key: float(np.mean([row[key] for row in rows])) for key in MAP_SCORES},
        "frames": len({row["file"] for row in rows}),
        "model_labelled_frames": len({row["file"] for row in rows if row["model_labelled"]}),
        "steady": count_metrics(true, [row["steady"] for row in rows]),
        "baseline": count_metrics(true, [medians[row["zone"]] for row in rows])
        if medians
        else None,
    }
