"""Zones: named areas of the floor, read from LabelMe files."""

import math
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from gapcount.datasets.images import Size
from gapcount.datasets.people import Flags, Floats
from gapcount.misc.errors import Refusal, unknown
from gapcount.misc.limits import ZONE_FILE_BYTES, ZONE_POINTS, check_file
from gapcount.misc.text import parse_json

WHOLE_FRAME = "frame"  # the name of what is counted when there is no zone
_GEOS = threading.Lock()  # a prepared geometry builds its index on first use, and not safely
ROUNDING = 1e-9  # of the frame's side: a point this near to the boundary is on it


@dataclass(frozen=True)
class Zone:
    """An area in shares of the frame's width and height, so that it suits any resolution."""

    name: str
    area: shapely.Geometry
    closed: bool = True  # whether its boundary, and feet past the frame's edge, are inside
    _tested: shapely.Geometry = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        tested = self.area.buffer(ROUNDING if self.closed else -ROUNDING, join_style="mitre")
        shapely.prepare(tested)
        object.__setattr__(self, "_tested", tested)

    def contains(self, points: Floats, size: Size) -> Flags:
        shares = points / size[::-1]
        if self.closed:
            shares = shares.clip(0, 1)
        with _GEOS:
            return np.asarray(shapely.contains_xy(self._tested, shares))

    def outlines(self, size: Size) -> list[Floats]:
        rings = shapely.get_rings(shapely.get_parts(self.area))
        return [shapely.get_coordinates(ring) * size[::-1] for ring in rings]


@dataclass(frozen=True)
class Zones:
    """The zones in use, and the LabelMe content that they came from."""

    zones: list[Zone]
    size: Size
    labelme: dict[str, Any]
    source: str

    def same_areas(self, other: "Zones | None") -> bool:
        """Whatever their names, and whatever resolution they were drawn at."""
        return (
            other is not None
            and len(other.zones) == len(self.zones)
            and all(
                ours.area.hausdorff_distance(theirs.area) <= 1 / min(*self.size, *other.size)
                for ours, theirs in zip(self.zones, other.zones, strict=True)
            )
        )


def read_zones(path: Path, closed: bool = True, only: str | None = None) -> Zones:
    check_file(path, ZONE_FILE_BYTES)
    text = path.read_bytes()
    _check_points(text.count(b"[") // 2, path)  # it has at least so many; parsing them takes long
    content = parse_json(text, path, "Save the zones with LabelMe.")
    return parse_zones(content, str(path), closed, only)


def parse_zones(content: Any, source: str, closed: bool = True, only: str | None = None) -> Zones:
    """Zones from LabelMe's content. Shapes that share a label are parts of one zone."""
    try:
        size = int(content["imageHeight"]), int(content["imageWidth"])
        shapes: list[dict[str, Any]] = [
            {
                "label": str(shape["label"]),
                "shape_type": shape.get("shape_type") or "polygon",
                "points": [[float(x), float(y)] for x, y in shape["points"]],
            }
            for shape in content["shapes"]
        ]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise Refusal(
            f"{source} is not a LabelMe file: it needs imageWidth, imageHeight, and shapes that "
            "each have a label and [x, y] points."
        ) from error
    if not shapes or min(size) < 1:
        raise Refusal(f"{source} has no shapes, or no image size. Draw a polygon in it.")
    _check_points(sum(len(shape["points"]) for shape in shapes), source)
    if only is not None:
        if only not in (labels := [shape["label"] for shape in shapes]):
            raise Refusal(f"{source}: {unknown('ZONE', only, labels)}")
        shapes = [shape for shape in shapes if shape["label"] == only]
    parts: dict[str, list[shapely.Geometry]] = {}
    for shape in shapes:
        parts.setdefault(shape["label"], []).append(_area(shape, size, source))
    zones = [Zone(name, shapely.union_all(areas), closed) for name, areas in parts.items()]
    labelme = {"imageWidth": size[1], "imageHeight": size[0], "shapes": shapes}
    return Zones(zones, size, labelme, source)


def _check_points(points: int, source: object) -> None:
    if points > ZONE_POINTS:
        raise Refusal(f"{source} is over the limit of {ZONE_POINTS:,} points: simplify its zones.")


def _area(shape: dict[str, Any], size: Size, source: str) -> shapely.Geometry:
    def refusal(fault: str) -> Refusal:
        return Refusal(f"{source}: the zone {shape['label']!r} {fault}. Draw it again.")

    kind, points = shape["shape_type"], np.reshape(shape["points"], (-1, 2))
    if not np.isfinite(points).all():
        raise refusal("has a point that is not a number")
    if kind == "rectangle" and len(points):
        points = shapely.get_coordinates(shapely.box(*points.min(axis=0), *points.max(axis=0)))
    elif kind == "circle" and len(points) == 2:
        points = shapely.get_coordinates(shapely.Point(points[0]).buffer(math.dist(*points)))
    elif kind != "polygon":
        raise refusal(f"is a {kind}, not a polygon, rectangle or circle")
    if len(points) < 3 or shapely.MultiPoint(points).convex_hull.area == 0:
        raise refusal("has no area")
    if not shapely.Polygon(points).is_valid:
        raise refusal("crosses itself")
    # Drawing tools stop at the last pixel; a corner there is meant to be on the frame's edge.
    sides = np.array(size[::-1], float)
    points = np.where((points >= sides - 1) & (points < sides), sides, points)
    points = np.where((points > 0) & (points < 1), 0, points)
    area = shapely.Polygon(points / sides).buffer(0).intersection(shapely.box(0, 0, 1, 1))
    if area.area == 0:
        raise refusal("lies off the frame")
    return area.buffer(0)
