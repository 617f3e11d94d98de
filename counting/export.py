"""A checkpoint as one ONNX file: RGB bytes in, people out, and the facts needed to use it."""

import contextlib
import io
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import nn

from gapcount.counting.counter import zones_for
from gapcount.counting.runtime import KEY, Facts, open_session, run_session
from gapcount.datasets.images import Size
from gapcount.misc.checkpoint import Checkpoint, read_checkpoint
from gapcount.misc.collector import collector_paused
from gapcount.misc.errors import Refusal, brief
from gapcount.misc.files import atomic
from gapcount.misc.runs import BEST, file_in
from gapcount.models.CC import CrowdCounter

EXAMPLE_SIZE = (197, 299)  # any that leaves the exporter no side to take for a constant
CHECKED_SIZE = (90, 133)
NAMES: dict[str, Any] = {"input_names": ["pixels"], "output_names": ["people"]}


class _Graph(nn.Module):
    def __init__(self, model: CrowdCounter) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model.people(pixels)


def export(checkpoint: Path, zones: Path | None, out: Path) -> None:
    if out.suffix.lower() != ".onnx":
        raise Refusal(f"--export {out}: the name must end in .onnx.")
    content = to_onnx(file_in(checkpoint, BEST), zones)
    out.parent.mkdir(parents=True, exist_ok=True)
    with atomic(out) as file:
        file.write(content)


@collector_paused()
def to_onnx(path: Path, zones: Path | None = None) -> bytes:
    checkpoint = read_checkpoint(path)
    if not isinstance(checkpoint, Checkpoint):
        raise Refusal(
            f"{path} is C-3's, and does not record its normalisation or frame size. Train on from "
            "it with PRE_GCC=True and PRE_GCC_MODEL, and count with that run's best.pth."
        )
    model = CrowdCounter.from_checkpoint(checkpoint)
    facts = _facts(model, checkpoint)
    if zones and (drawn := zones_for(facts, path, zones)):
        facts.zones, facts.zone_names = drawn.labelme, [zone.name for zone in drawn.zones]
    size = EXAMPLE_SIZE if facts.any_size else checkpoint.size
    if size is None:
        raise Refusal(f"{path}: NET={model.settings.NET} exports only for frames of one size.")

    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    graph = _Graph(model).eval()
    with warnings.catch_warnings(action="ignore"):
        try:
            proto = _traced(graph, size, facts.any_size) or _captured(graph, size, facts.any_size)
        except torch.onnx.OnnxExporterError as error:
            raise Refusal(f"Cannot export NET={model.settings.NET}: {brief(error)}") from error
    proto.metadata_props.add(key=KEY, value=facts.model_dump_json())
    return bytes(proto.SerializeToString())


def _example(size: Size) -> torch.Tensor:
    return torch.tensor(np.random.default_rng(0).integers(0, 256, (1, *size, 3), np.uint8))


def _traced(graph: _Graph, size: Size, any_size: bool) -> onnx.ModelProto | None:
    """The fast way, by tracing; None unless the result is seen to be right.

    It takes a tenth of the time of `_captured`. But a trace can take a side for a constant, lacks
    some operators, and is deprecated.
    """
    with contextlib.suppress(Exception), torch.no_grad():
        torch.onnx.export(
            graph,
            (_example(size),),
            file := io.BytesIO(),  # type: ignore[arg-type]
            dynamo=False,
            dynamic_axes={"pixels": {1: "height", 2: "width"}} if any_size else None,
            **NAMES,
        )
        pixels = _example(CHECKED_SIZE if any_size else size)
        expected = graph(pixels)[0].numpy()
        found = run_session(open_session(file.getvalue()), pixels[0].numpy())
        for ours, right in zip(found, expected, strict=True):  # each map has a scale of its own
            np.testing.assert_allclose(ours, right, atol=1e-3 * abs(right).max(), strict=True)
        return onnx.load_from_string(file.getvalue())
    return None


def _captured(graph: _Graph, size: Size, any_size: bool) -> onnx.ModelProto:
    free = torch.export.Dim.DYNAMIC
    shapes = ({1: free, 2: free},) if any_size else None
    program = torch.onnx.export(
        graph, (_example(size),), dynamo=True, verbose=False, dynamic_shapes=shapes, **NAMES
    )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    return program.model_proto


def _facts(model: CrowdCounter, checkpoint: Checkpoint) -> Facts:
    return Facts(
        head=model.settings.HEAD,
        takes_zones=model.head.takes_zones,
        box=model.settings.box,
        size=checkpoint.size,
        any_size=model.backbone.any_size,
        stride=model.head.stride,
        multiple=model.backbone.multiple,
        tallest=model.head.tallest,
        zones=checkpoint.zones,
        zone_names=list(checkpoint.medians),
        edges=model.settings.EDGES,
    )
