"""A whole number that follows a zone's count over time without flickering."""

import math

from gapcount.misc.metrics import whole

MEMORY_SECONDS = 0.2  # the time constant of the average over earlier frames
HYSTERESIS = 0.1  # people, beyond the half at which rounding would change the number
SPARSE_SECONDS = 0.45  # frames this far apart are hardly averaged


class Steady:
    def __init__(self) -> None:
        self.level, self.number, self.pending = 0.0, 0, 0
        self.time: float | None = None

    def update(self, mass: float, time: float | None) -> int:
        """Take a frame's unrounded count, at `time` in seconds. With no time it stands alone.

        Between sparse frames, a change by one person waits until the next frame confirms it.
        """
        elapsed = 0 if time is None or self.time is None else time - self.time
        kept = math.exp(-elapsed / MEMORY_SECONDS) if elapsed > 0 else 0
        self.level, self.time = kept * self.level + (1 - kept) * mass, time
        change = max(int(whole(self.level)), 0) - self.number
        if elapsed > 0 and abs(self.level - self.number) <= 0.5 + HYSTERESIS:
            change = 0
        waits = elapsed > SPARSE_SECONDS and abs(change) == 1 and change != self.pending
        self.number, self.pending = (self.number, change) if waits else (self.number + change, 0)
        return self.number
