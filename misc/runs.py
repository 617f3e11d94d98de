"""The folders of runs, EXP_PATH/EXP_NAME."""

import itertools
import time
from collections.abc import Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings

BEST = "best.pth"
LATEST = "latest_state.pth"
SETTINGS = "settings.json"


def kept_row(history: Sequence[Mapping[str, Any]], keep: str) -> Mapping[str, Any] | None:
    """The row of the epoch that BEST holds, under the setting KEEP."""
    validated = [row for row in history if row["val_loss"] is not None]
    return min(
        validated[-1:] if keep == "last" else validated, key=itemgetter("val_loss"), default=None
    )


def check_name_is_free(settings: Settings) -> None:
    if settings.EXP_NAME and (folder := Path(settings.EXP_PATH, settings.EXP_NAME)).exists():
        raise Refusal(f"{folder} exists. Choose another EXP_NAME, or go on with it: RESUME=True.")


def new_run(settings: Settings) -> Path:
    """Make a folder that no other run has, even one that starts at the same moment."""
    model = f"{settings.DATASET}_{settings.NET}_{settings.HEAD}".replace("/", "-").replace(":", "-")
    name = settings.EXP_NAME or f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{model}"
    folder = Path(settings.EXP_PATH, name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    for attempt in itertools.count(2):
        try:
            folder.mkdir()
            break
        except FileExistsError:
            check_name_is_free(settings)
            folder = folder.with_name(f"{name}-{attempt}")
    return folder


def find_run_file(settings: Settings, name: str) -> Path:
    """The file `name` of the run EXP_NAME, or else of the newest run."""
    if settings.EXP_NAME:
        return Path(settings.EXP_PATH, settings.EXP_NAME, name)
    files = list(Path(settings.EXP_PATH).glob(f"*/{name}"))
    if not files:
        raise Refusal(f"No run in {settings.EXP_PATH} has a {name}. Train one, or set EXP_PATH.")
    return max(files, key=lambda file: file.stat().st_mtime_ns)


def file_in(path: Path, name: str) -> Path:
    """`path`, or the file `name` in it if it is a run's folder."""
    return path / name if path.is_dir() else path
