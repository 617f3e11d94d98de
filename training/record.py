"""A run's record of its epochs: history.csv, loss.png and TensorBoard's events."""

from pathlib import Path
from typing import Any

from tensorboardX import SummaryWriter

from gapcount.misc.files import write_csv, write_json
from gapcount.misc.plots import plot_losses
from gapcount.misc.runs import SETTINGS
from gapcount.misc.settings import Settings

History = list[dict[str, Any]]


class Record:
    def __init__(self, folder: Path, settings: Settings, history: History) -> None:
        self.folder, self.history = folder, history
        self.title = f"{settings.NET}, {settings.HEAD} head, on {settings.DATASET}"
        write_json(folder / SETTINGS, settings.model_dump())
        # An absolute path, as tensorboardX takes a name with a colon for a cloud address.
        self.board = SummaryWriter(str(folder.resolve()), purge_step=len(history) + 1)

    def publish(self) -> str:
        """Write out the history, whose last row is new. Returns that row as a line."""
        row = self.history[-1]
        for key, value in row.items():
            if key != "epoch" and value is not None:
                self.board.add_scalar(key, value, row["epoch"])
        self.board.flush()
        write_csv(self.folder / "history.csv", self.history)
        shown = ("epoch", "train_loss", "val_loss", "val_mae")
        return "  ".join(f"{key} {row[key]:.4g}" for key in shown if row[key] is not None)

    def close(self) -> None:
        self.board.close()
        if self.history:
            plot_losses(self.history, self.title, self.folder / "loss.png")
