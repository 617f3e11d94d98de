"""Checkpoint files. They hold only tensors and plain values, and loading never runs their code."""

import io
import pickle
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from gapcount.misc.errors import Refusal
from gapcount.misc.files import atomic
from gapcount.misc.settings import CHOICES, Settings, checked

FORMAT = "gapcount"
VERSION = 1
Weights = dict[str, torch.Tensor]


@dataclass
class Checkpoint:
    """All that is needed to use a model. docs/formats.md describes the fields."""

    settings: Settings
    weights: Weights
    size: tuple[int, int] | None
    zones: dict[str, Any] | None
    split: dict[str, list[str]]
    medians: dict[str, float]
    epoch: int
    training: dict[str, Any] | None = None
    fingerprint: str | None = None

    def save(self, path: Path) -> None:
        content = {"format": FORMAT, "version": VERSION, **vars(self)}
        content["settings"] = self.settings.model_dump()
        # Through memory, as torch reports a full disk as an obscure RuntimeError.
        buffer = io.BytesIO()
        torch.save(content, buffer)
        with atomic(path) as file:
            file.write(buffer.getbuffer())


def read_tensors(path: Path) -> Any:
    """The content of a torch or safetensors file, on the CPU."""
    if not path.is_file():
        raise Refusal(f"There is no file {path}.")
    # C-3's latest_state.pth has NumPy scalars, pickled under NumPy 1's or 2's name for them.
    scalar = np.float64(0).__reduce__()[0]
    allowed: list[Any] = [(scalar, f"numpy.{core}.multiarray.scalar") for core in ("core", "_core")]
    allowed += [np.dtype, *(type(np.dtype(code)) for code in ("f4", "f8", "i4", "i8"))]
    try:
        if path.suffix == ".safetensors":
            from safetensors.torch import load_file

            return load_file(path)
        with torch.serialization.safe_globals(allowed), warnings.catch_warnings(action="ignore"):
            return torch.load(path, map_location="cpu", weights_only=True, encoding="latin1")
    except pickle.UnpicklingError as error:
        raise Refusal(f"{path} is not a file of plain weights, so it was not loaded.") from error
    except Exception as error:  # torch's parser fails in many ways on other kinds of file
        raise Refusal(f"{path} is damaged, or is not a file of weights.") from error


def read_checkpoint(path: Path) -> Checkpoint | Weights:
    """Our checkpoint, or the weights in one of C-3's, without their `CCN.` prefix."""
    content = read_tensors(path)
    if isinstance(content, dict) and content.get("format") == FORMAT:
        if content.get("version") != VERSION:
            raise Refusal(f"{path} was written by a newer gapcount: upgrade to open it.")
        values = {key: value for key, value in content.items() if key not in ("format", "version")}
        try:
            if values["settings"]["DATASET"] not in CHOICES["DATASET"]:  # its author's own
                values["settings"]["DATASET"] = "Custom"
            values["settings"] = checked(values["settings"])
            return Checkpoint(**values)
        except (KeyError, TypeError) as error:
            raise Refusal(f"{path} is damaged: it lacks some of its fields.") from error
    state = content.get("net", content) if isinstance(content, dict) else None
    if isinstance(state, dict) and state and all(str(key).startswith("CCN.") for key in state):
        return {key[4:].removeprefix("module."): value for key, value in state.items()}
    raise Refusal(
        f"{path} is not a gapcount or C-3 checkpoint; give a run's best.pth. "
        "ImageNet weights go in PRETRAINED when training."
    )
