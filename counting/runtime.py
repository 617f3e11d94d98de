"""Running a model in ONNX Runtime."""

import contextlib
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from platformdirs import user_cache_path
from pydantic import BaseModel, ValidationError

from gapcount.datasets.images import Pixels, Size
from gapcount.datasets.targets import Map
from gapcount.misc.collector import collector_paused
from gapcount.misc.errors import Refusal
from gapcount.misc.files import atomic, digest
from gapcount.misc.limits import EXPORT_FILE_BYTES, check_file
from gapcount.models.prediction import Predictor

KEY = "gapcount"  # of the facts, in an ONNX file's metadata
VERSION = 1
GRAPH_REVISION = 1  # raise it when a checkpoint's graph changes, so that cached ones are made anew


class Facts(BaseModel):
    """What an ONNX file carries beside its network. docs/formats.md describes the fields."""

    version: int = VERSION
    head: str
    takes_zones: bool
    box: Size | None
    size: Size | None
    any_size: bool
    stride: int
    multiple: int
    tallest: float
    zones: dict[str, Any] | None
    zone_names: list[str]
    edges: str


@dataclass(frozen=True)
class Model:
    path: Path
    facts: Facts
    predictor: Predictor


def load_model(path: Path, threads: int = 0) -> Model:
    """An exported model or a checkpoint. With `threads` 0, a frame takes all the cores."""
    if not path.is_file():
        raise Refusal(f"There is no model file {path}. Give a run's best.pth, or an export of it.")
    if is_export := path.suffix.lower() == ".onnx":
        check_file(path, EXPORT_FILE_BYTES)
    content = path.read_bytes() if is_export else _exported(path)
    try:
        session = open_session(content, threads)
    except Exception as error:  # its errors share no base class
        raise Refusal(f"{path} is damaged, or is not an ONNX file. Export it again.") from error
    try:
        facts = Facts.model_validate_json(session.get_modelmeta().custom_metadata_map[KEY])
    except (KeyError, ValidationError):
        facts = None
    if facts is None or facts.version != VERSION:
        raise Refusal(f"{path} was not written by --export, or by a newer gapcount than this.")

    network = partial(run_session, session)
    predictor = Predictor(network, facts.stride, facts.multiple, facts.tallest, path)
    return Model(path, facts, predictor)


def open_session(content: bytes, threads: int = 0) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # its faults are raised too
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between frames
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])


def run_session(session: onnxruntime.InferenceSession, image: Pixels) -> Map:
    return np.asarray(session.run(None, {"pixels": np.ascontiguousarray(image[None])})[0][0])


def _exported(checkpoint: Path) -> bytes:
    """A checkpoint as ONNX. The result is kept, so that the next start needs no PyTorch."""
    cached = user_cache_path("gapcount") / f"{digest(checkpoint)}-{VERSION}-{GRAPH_REVISION}.onnx"
    if cached.is_file():
        return cached.read_bytes()
    print(f"Converting {checkpoint} for the fast runtime; this is done once.", file=sys.stderr)
    with collector_paused():
        from gapcount.counting.export import to_onnx

    content = to_onnx(checkpoint)
    with contextlib.suppress(OSError, Refusal):  # a read-only home only costs time
        cached.parent.mkdir(parents=True, exist_ok=True)
        with atomic(cached) as copy:
            copy.write(content)
    return content
