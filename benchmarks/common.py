"""What the benchmarks share. Importing it makes the checkout and the tests' helpers importable."""

import contextlib
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / "tests"), str(ROOT)]
import _checkout  # noqa: E402, F401
from gapcount.reproduction.tables import markdown_rows  # noqa: E402


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_mb: float


def command(script: str, *arguments: object) -> list[str]:
    return [sys.executable, str(ROOT / script), *map(str, arguments)]


def run(script: str, *arguments: object, until: str = "", status: int = 0) -> Usage:
    """Run a script as a user does: to its end, or to the line of output that `until` matches."""
    peaks, began = [0.0], time.perf_counter()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command(script, *arguments), stdout=subprocess.PIPE, stderr=errors, text=True
        )
        threading.Thread(target=_watch_memory, args=[process.pid, peaks]).start()
        reached = any(until and re.search(until, line) for line in process.stdout or [])
        if reached:
            process.kill()
        if (process.wait() != status or until) and not reached:
            errors.seek(0)
            sys.exit(f"{script} failed: {errors.read().decode()[-1000:]}")
    return Usage(time.perf_counter() - began, peaks[0])


def peak_mb(pid: int) -> float:
    """So far; 0 once it has ended. Not getrusage's figure, which is at least the parent's size."""
    with contextlib.suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def _watch_memory(pid: int, peaks: list[float]) -> None:
    while peak := peak_mb(pid):
        peaks[0] = peak
        time.sleep(0.02)


def milliseconds(jobs: Mapping[str, Callable[[], object]], rounds: int = 8) -> dict[str, float]:
    """Medians, from short bursts in turn, so that a slow moment costs them all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            for _ in range(10):
                began = time.perf_counter()
                job()
                times[name].append(1000 * (time.perf_counter() - began))
    return {name: statistics.median(values) for name, values in times.items()}


def print_table(rows: Sequence[Mapping[str, object]]) -> None:
    columns = dict.fromkeys(column for row in rows for column in row)
    cells = [{column: str(row.get(column, "")) for column in columns} for row in rows]
    print("\n" + markdown_rows(cells), flush=True)
