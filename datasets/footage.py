"""A data set as a run sees it: its labelled frames, its zones, and who is inside them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gapcount.datasets.Demo.scene import write_demo
from gapcount.datasets.formats import find_dataset
from gapcount.datasets.formats.finder import homes
from gapcount.datasets.formats.prepared import read_maps
from gapcount.datasets.images import check_shape
from gapcount.datasets.people import Flags, Frame
from gapcount.datasets.zones import WHOLE_FRAME, Zone, Zones, parse_zones, read_zones
from gapcount.misc.collector import collector_paused
from gapcount.misc.errors import Refusal
from gapcount.misc.limits import check_people
from gapcount.misc.settings import ROOT, Settings

StoredZones = dict[str, Any] | None


@dataclass(frozen=True)
class Footage:
    root: Path
    frames: dict[str, Frame]  # in time order, by their paths below `root`
    drawn: Zones | None

    @property
    def zones(self) -> dict[str, Zone | None]:
        """What is counted, by name. With no polygon, that is whoever the labels have inside."""
        if self.drawn:
            return {zone.name: zone for zone in self.drawn.zones}
        return {"zone" if self.is_marked else WHOLE_FRAME: None}

    @property
    def parts(self) -> dict[str, str | None]:
        return {name: frame.part for name, frame in self.frames.items()}

    @property
    def is_marked(self) -> bool:
        """Whether the labels themselves say who is inside."""
        return any(
            len(frame.maps) > 1 if frame.people is None else frame.people.inside is not None
            for frame in self.frames.values()
        )

    def named(self, names: list[str]) -> list[Frame]:
        """The frames of a stored split."""
        if missing := [name for name in names if name not in self.frames]:
            raise Refusal(
                f"{self.root} lacks {len(missing):,} of the checkpoint's frames, such as "
                f"{missing[0]}, or their labels. Set DATA_PATH to the data it was trained with."
            )
        return [self.frames[name] for name in names]


@collector_paused()
def load_footage(
    settings: Settings, zones: StoredZones | Literal["settings"] = "settings", marks: bool = True
) -> Footage:
    """Read the data set, with a checkpoint's `zones` or those that the settings name.

    Inside and outside marks describe one zone. They are dropped if there are several, or if
    `marks` is off because the zone is a new one.
    """
    if (
        settings.DATASET == "Demo"
        and settings.DATA_PATH
        and not any(Path(settings.DATA_PATH).glob("*"))
    ):
        write_demo(Path(settings.DATA_PATH))
    root, reader = find_dataset(settings)
    rules = settings.EDGES == "inside", settings.ZONE
    if zones == "settings":
        file = _zones_file(settings, root)
        drawn = read_zones(file, *rules) if file else None
    else:
        drawn = parse_zones(zones, "the checkpoint's zone", *rules) if zones else None
    marks = marks and not (drawn and len(drawn.zones) > 1)

    frames = {}
    for place, frame in enumerate(reader.read(root, settings), 1):
        if drawn:
            check_shape(drawn.source, drawn.size, frame.size)
        if frame.people is not None:
            check_people(len(frame.people), frame.path)
            people = frame.people.completed(settings)
            people = people if marks else replace(people, inside=None)
            if drawn and (people.footless & ~people.marked).any():
                raise Refusal(
                    f"{drawn.source} is a zone for feet, but {frame.path.name} has head dots. Set "
                    "FEET_LINE, mark each dot inside or outside, or label boxes. If the zone is "
                    "drawn around heads, set FEET_LINE=heads."
                )
            frame = replace(frame, people=people)
        frames[frame.path.relative_to(root).as_posix()] = replace(
            frame, number=frame.number or place
        )
    if not frames:
        raise Refusal(f"{root} has no image with labels. Put its images beside its labels.")
    return Footage(root, frames, drawn)


def _zones_file(settings: Settings, root: Path) -> Path | None:
    if settings.ZONES != "auto":
        return Path(settings.ZONES) if settings.ZONES else None
    # In any letter case, and with the .txt that Notepad adds.
    names = "zone.json", "zones.json", "zone.json.txt", "zones.json.txt"
    places = [
        path
        for home in homes(root, settings)
        for name in names
        for path in sorted(home.glob("[zZ]*"))
        if path.name.lower() == name
    ]
    places.append(ROOT / "datasets" / settings.DATASET / "zone.json")
    return next(filter(Path.is_file, places), None)


def who_is_inside(frame: Frame, zone: Zone | None) -> Flags:
    people = frame.people
    assert people is not None
    inside = np.ones(len(people), bool)
    if zone and people.feet is not None:
        inside = zone.contains(people.feet, frame.size)
    return inside if people.inside is None else np.where(people.marked, people.inside == 1, inside)


def true_counts(frame: Frame, zone: Zone | None) -> tuple[float, float]:
    """How many people are inside `zone`, and how many outside."""
    if frame.people is None:
        inside, *outside = (float(density.sum()) for density in read_maps(frame))
        return inside, sum(outside)
    inside = float(who_is_inside(frame, zone).sum())
    return inside, len(frame.people) - inside


def median_counts(
    footage: Footage,
    frames: list[Frame],
    count: Callable[[Frame, Zone | None], tuple[float, float]] = true_counts,
) -> dict[str, float]:
    """Each zone's median count: the best guess that does not look at the frame."""
    return {
        name: float(np.median([count(frame, zone)[0] for frame in frames]))
        for name, zone in footage.zones.items()
    }
