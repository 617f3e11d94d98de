"""From a network's maps to counts. No PyTorch here: exported models are read by this code too."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gapcount.datasets.images import Pixels, Size
from gapcount.datasets.people import Floats
from gapcount.datasets.targets import Map, cell_centres, scatter, spread
from gapcount.datasets.zones import Zone
from gapcount.misc.errors import Refusal
from gapcount.misc.metrics import whole

FAINTEST = 0.003  # people in a cell of 8x8 pixels; less is the background's haze
MARGIN = 0.25  # of the tallest person: what a window has beside and below its zones


@dataclass(frozen=True)
class Prediction:
    """One frame's maps: the people in each cell and, from a zone head, the way to their feet
    (x and y) and to their head (y).

    With no way to the feet, the density is already that of the one zone that the model learned.
    """

    maps: Map
    size: Size  # of the whole frame
    stride: int
    corner: tuple[int, int] = (0, 0)  # the x and y in the frame at which the maps start

    @property
    def has_feet(self) -> bool:
        return len(self.maps) > 1

    def mass(self, zone: Zone | None) -> float:
        people = self._inside(zone)[0] if self.has_feet else self.maps[0]
        return float(people.sum(dtype=np.float64))

    def count(self, zone: Zone | None) -> float:
        return self.as_count(self.mass(zone))

    def as_count(self, mass: float) -> float:
        """The mass; from a zone head, the nearest whole number, which errs less."""
        return float(whole(mass)) if self.has_feet else mass

    def density(self, zone: Zone | None) -> Map:
        """The full-size map of the heads of the people inside. It adds up to the count."""
        if not self.has_feet:
            return spread(self.maps[0], self.size, self.stride)
        people, heads = self._inside(zone)
        mass = float(people.sum(dtype=np.float64))
        people = people * self.as_count(mass) / (mass or 1)
        return spread(scatter(heads, people, self.size, self.stride), self.size, self.stride)

    @cached_property
    def _votes(self) -> tuple[Map, Floats, Floats]:
        """Each occupied cell's people, and where it puts their heads and their feet."""
        rows, columns = np.nonzero(self.maps[0] > FAINTEST * (self.stride / 8) ** 2)
        cells = cell_centres(np.column_stack([columns, rows]), self.stride) + self.corner
        x, y, top = (cells[:, [0, 1, 1]] + self.maps[1:, rows, columns].T).T
        return self.maps[0, rows, columns], np.column_stack([x, top]), np.column_stack([x, y])

    def _inside(self, zone: Zone | None) -> tuple[Map, Floats]:
        people, heads, feet = self._votes
        inside = zone.contains(feet, self.size) if zone else slice(None)
        return people[inside], heads[inside]


@dataclass(frozen=True)
class Predictor:
    """A network, in any runtime, and what it takes to use it."""

    network: Callable[[Pixels], Map]
    stride: int
    multiple: int  # windows start on multiples of this, so their cells are the whole frame's
    tallest: float  # pixels: the tallest person in training; 0 runs on whole frames
    name: object = "The model"  # for messages

    def predict(self, image: Pixels, zones: Sequence[Zone | None]) -> Prediction:
        """`image` is at the network's scale."""
        size = image.shape[0], image.shape[1]
        left, top, right, bottom = self.window(size, zones)
        maps = self.network(image[top:bottom, left:right])
        if not np.isfinite(maps).all():
            raise Refusal(f"{self.name} gives values that are not numbers: train it again.")
        return Prediction(maps, size, self.stride, (left, top))

    def window(self, size: Size, zones: Sequence[Zone | None]) -> list[int]:
        """Left, top, right and bottom of the part that can show someone who stands in a zone."""
        sides = np.array(size[::-1])
        if not self.tallest or not all(zones):
            return [0, 0, *sides.tolist()]
        bounds = np.reshape([zone.area.bounds for zone in zones if zone], (-1, 2)) * sides
        first = bounds.min(axis=0) - self.tallest * np.array([MARGIN, 1])
        last = bounds.max(axis=0) + self.tallest * MARGIN
        corners = np.array([np.floor(first / self.multiple), np.ceil(last / self.multiple)])
        return [int(value) for value in (corners * self.multiple).clip(0, sides).flat]
