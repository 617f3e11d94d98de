"""A source with its counter: from shots to rows."""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from gapcount.counting.alerts import Capacity
from gapcount.counting.counter import Counter
from gapcount.counting.sources import Source
from gapcount.counting.video import Shot
from gapcount.counting.view import Grey, View, spectrum
from gapcount.datasets.images import Pixels
from gapcount.misc.errors import Refusal, say
from gapcount.misc.steady import Steady

OK = "ok"


@dataclass(frozen=True)
class Row:
    """docs/counting.md describes the columns."""

    source: str
    frame: int
    time: float | str | None
    zone: str
    count: float | None
    status: str
    steady: int | None
    alert: str
    file: str


@dataclass
class Look:
    """What one shot shows by itself."""

    shot: Shot
    status: str
    image: Pixels | None = None
    spectrum: Grey | None = None
    counts: dict[str, tuple[float, float]] = field(default_factory=dict)  # and unrounded
    fault: str = ""


@dataclass(frozen=True)
class Result:
    camera: "Camera"
    shot: Shot
    image: Pixels | None
    rows: list[Row]
    over: dict[str, bool]  # as of this shot, for each zone that has a capacity


class Camera:
    def __init__(self, source: Source, counter: Counter, capacities: dict[str, int]) -> None:
        self.source, self.counter = source, counter
        self.capacities = {name: Capacity(limit) for name, limit in capacities.items()}
        self.failed = False  # whether some of it could not be counted, through a fault in a file
        self._steady = {name: Steady() for name in counter.zones}
        self._view = View()
        self._last_fault = ""

    def look(self, shot: Shot) -> Look:
        """The slow part, which several threads may do at once."""
        if shot.pixels is None:
            return Look(shot, "lost")
        try:
            image = shot.pixels()
            counts, grey = self.counter.look(image)
        except Refusal as refusal:
            return Look(shot, "unreadable", fault=str(refusal))
        watched = counts and self.counter.is_tied_to_view
        return Look(shot, OK, image, spectrum(grey) if watched else None, counts)

    def follow(self, look: Look) -> Result:
        """The part that depends on earlier frames. Takes looks in order."""
        shot, rows = look.shot, []
        if look.fault:
            self.fail(look.fault)
        if look.spectrum is not None and self._view.has_changed(look.spectrum):
            look.status = "view_changed"
        for zone in self.counter.zones:
            count, steady, alert = None, None, ""
            status = "dark" if look.status == OK and zone not in look.counts else look.status
            if status == OK:
                count, mass = look.counts[zone]
                count, steady = round(count, 4), self._steady[zone].update(mass, shot.time)
            if capacity := self.capacities.get(zone):
                alert = capacity.update(steady, shot.number if shot.time is None else shot.time)
            place = self.source.name, shot.number, self.shown_time(shot.time), zone
            rows.append(Row(*place, count, status, steady, alert, shot.file))
        over = {zone: capacity.is_over for zone, capacity in self.capacities.items()}
        return Result(self, shot, look.image, rows, over)

    def fail(self, fault: str) -> None:
        if fault != self._last_fault:
            say(f"error: {fault}")
        self.failed, self._last_fault = not self.source.live, fault

    def shown_time(self, time: float | None) -> float | str | None:
        if time is not None and self.source.live:
            return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds")
        return None if time is None else round(time, 6)
