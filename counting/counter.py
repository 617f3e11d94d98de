"""Counter: a model and its zones."""

import os
from pathlib import Path

import numpy as np
from PIL import Image

from gapcount.counting.runtime import Facts, Model, load_model
from gapcount.counting.view import Grey, is_blacked_out, is_dark, thumbnail
from gapcount.datasets.images import (
    Pixels,
    array_to_rgb,
    fitted,
    read_image,
    resize,
    same_shape,
    to_rgb,
)
from gapcount.datasets.zones import WHOLE_FRAME, Zone, Zones, parse_zones, read_zones
from gapcount.misc.errors import Refusal, learned_zone
from gapcount.misc.runs import BEST, file_in
from gapcount.models.prediction import Prediction

Name = str | os.PathLike[str]
# Television's sizes, of many substreams. Their pixels are not square: they hold the whole view.
SQUEEZED = {(576, 704), (576, 720), (480, 704), (480, 720), (288, 352), (240, 352), (576, 960)}


def zones_for(facts: Facts, model: Path, file: Path | None) -> Zones | None:
    """The zones in `file` if the model can count them; with no file, the model's own."""
    closed = facts.edges == "inside"
    own = parse_zones(facts.zones, f"The zone of {model}", closed) if facts.zones else None
    if file is None:
        return own
    given = read_zones(file, closed)
    if not facts.takes_zones and not (own and own.same_areas(given)):
        raise learned_zone(model, facts.head)
    return given


class Counter:
    """Counts the people in each zone of an image.

    `model` is a checkpoint, a run's folder or an exported file. `zones` is a LabelMe file; with
    none, the zones are the model's own, else the whole frame. With `stretch`, an image of another
    aspect ratio is taken to be the same view, squeezed. Threads may share a Counter.
    """

    def __init__(
        self, model: Name | Model, zones: Name | None = None, stretch: bool = False
    ) -> None:
        self.model = model if isinstance(model, Model) else load_model(file_in(Path(model), BEST))
        facts, self.stretch = self.model.facts, stretch
        drawn = zones_for(facts, self.model.path, None if zones is None else Path(zones))
        self.zones: dict[str, Zone | None] = dict.fromkeys(facts.zone_names)
        if drawn:
            self.zones = {zone.name: zone for zone in drawn.zones}
        # The shape that every image must have, if there is one.
        self._shape = drawn.size if drawn else facts.size if self.is_tied_to_view else None
        if not facts.any_size and facts.size:
            if self._shape and not same_shape(self._shape, facts.size):
                raise Refusal(f"{self.model.path} only takes the aspect ratio of its own frames.")
            self._shape = facts.size

    def count(self, image: Name | Image.Image | np.ndarray) -> dict[str, float | None]:
        """Each zone's count in a file, a Pillow image or an RGB array; None if it is dark."""
        if isinstance(image, np.ndarray):
            pixels = array_to_rgb(image)
        elif isinstance(image, Image.Image):
            pixels = to_rgb(image.copy())
        elif isinstance(image, str | os.PathLike):
            pixels = read_image(Path(image))
        else:
            raise Refusal(f"Give a path, a Pillow image or an array, not {type(image).__name__}.")
        counts, _ = self.look(pixels)
        return {name: counts[name][0] if name in counts else None for name in self.zones}

    __call__ = count

    @property
    def is_tied_to_view(self) -> bool:
        """Whether its counts would be wrong if the camera moved."""
        return self.zones != {WHOLE_FRAME: None}

    def look(self, image: Pixels) -> tuple[dict[str, tuple[float, float]], Grey]:
        """The count and unrounded count of each zone that is not dark, and a thumbnail."""
        grey = thumbnail(scaled := self.scaled(image))
        if is_dark(grey):
            return {}, grey
        prediction = self.predict(scaled)
        lit = {name: z for name, z in self.zones.items() if not (z and is_blacked_out(grey, z))}
        masses = {name: prediction.mass(zone) for name, zone in lit.items()}
        return {name: (prediction.as_count(mass), mass) for name, mass in masses.items()}, grey

    def scaled(self, image: Pixels) -> Pixels:
        size = image.shape[0], image.shape[1]
        if self._shape and not same_shape(size, self._shape):
            if not self.stretch and size not in SQUEEZED:
                raise Refusal(
                    f"Frames of {size[1]}x{size[0]} have another aspect ratio than the zones "
                    f"or model, {self._shape[1]}x{self._shape[0]}. If they hold the same view, "
                    "squeezed, use --stretch."
                )
            size = self._shape
        facts = self.model.facts
        known = facts.size and same_shape(size, facts.size)
        return resize(image, facts.size if known and facts.size else fitted(size, facts.box))

    def predict(self, scaled: Pixels) -> Prediction:
        return self.model.predictor.predict(scaled, list(self.zones.values()))
