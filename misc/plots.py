"""Charts of training, testing and counting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from gapcount.misc.files import atomic
from gapcount.misc.runs import kept_row


def save_figure(figure: Figure, path: Path) -> None:
    with atomic(path) as file:
        figure.savefig(file, format="png", dpi=110)


def plot_losses(history: Sequence[Mapping[str, Any]], title: str, path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    draw_losses(figure.subplots(), history, title)
    save_figure(figure, path)


def draw_losses(axes: Axes, history: Sequence[Mapping[str, Any]], title: str) -> None:
    """Training and validation loss by epoch, like the paper's Figure 12."""
    validated = [row for row in history if row["val_loss"] is not None]
    for rows, key, label in (history, "train_loss", "train"), (validated, "val_loss", "validation"):
        axes.plot([row["epoch"] for row in rows], [row[key] for row in rows], ".-", label=label)
    if best := kept_row(history, "best"):
        axes.axvline(best["epoch"], color="grey", linestyle=":", label="lowest")
    axes.set(xlabel="epoch", ylabel="loss", title=title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()


def plot_counts(zones: Mapping[str, Sequence[Mapping[str, Any]]], path: Path) -> None:
    """True and predicted counts over time, with a panel for each zone's rows."""
    figure = Figure(figsize=(9, 0.6 + 2.8 * len(zones)), layout="constrained")
    panels = figure.subplots(len(zones), squeeze=False)[:, 0]
    for axes, (name, rows) in zip(panels, zones.items(), strict=True):
        frames = [row["frame"] for row in rows]
        axes.step(frames, [row["true"] for row in rows], "k", where="mid", label="true")
        axes.plot(frames, [row["predicted"] for row in rows], ".-", lw=0.8, ms=4, label="predicted")
        axes.set_title(name, parse_math=False)
        axes.set(xlabel="frame", ylabel="people")
        axes.set_ylim(bottom=min(0, axes.get_ylim()[0]))
        axes.legend(ncols=2)
    save_figure(figure, path)


@dataclass(frozen=True)
class Occupancy:
    source: str
    axis: str  # "seconds", "frame", or "UTC" for seconds since 1970
    zones: Mapping[str, NDArray[np.float64]]  # rows of time, least and most people
    capacities: Mapping[str, int]


def plot_occupancy(sources: Sequence[Occupancy], path: Path) -> None:
    """A panel for each source. A line breaks where there is no count."""
    figure = Figure(figsize=(9, 0.6 + 2.8 * len(sources)), layout="constrained")
    for axes, source in zip(
        figure.subplots(len(sources), squeeze=False).flat, sources, strict=True
    ):
        bands = []
        for place, (zone, points) in enumerate(source.zones.items()):
            when, least, most = points.T
            if source.axis == "UTC":
                when = (when * 1000).astype("datetime64[ms]")
            colour = f"C{place}"
            bands.append(
                axes.fill_between(when, least, most, step="post", color=colour, alpha=0.7, lw=1.5)
            )
            if zone in source.capacities:
                axes.axhline(source.capacities[zone], color=colour, linestyle=":")
        for text in axes.legend(bands, source.zones, loc="upper left", bbox_to_anchor=(1, 1)).texts:
            text.set_parse_math(False)
        axes.set_title(source.source, parse_math=False)
        axes.set(xlabel=source.axis, ylabel="people", ylim=(-0.2, None))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    save_figure(figure, path)
