"""The processes that `torchrun` starts to train one model. Without it, a team of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TypeVar

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

Value = TypeVar("Value")


def size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def rank() -> int:
    """From 0. Only the first process writes files and prints."""
    return distributed.get_rank() if distributed.is_initialized() else 0


@contextmanager
def joined(device: torch.device) -> Iterator[None]:
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        if rank():
            with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
                yield
        else:
            yield
        # A process that exits just after an exchange can abort, and torchrun then kills the first
        # one, perhaps while it saves.
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


def gather(value: Value) -> list[Value]:
    """Every process's value, in each of them. It waits for them all."""
    values: list[Any] = [value] * size()
    if size() > 1:
        distributed.all_gather_object(values, value)
    return values


def shared(model: nn.Module) -> nn.Module:
    """A model whose gradients are averaged over the team."""
    # A static graph allows weights that are never used, which some timm networks have.
    return DistributedDataParallel(model, static_graph=True) if size() > 1 else model


def agree_on_buffers(model: nn.Module) -> None:
    """BatchNorm's statistics become the first process's, which are the ones that are saved."""
    for buffer in model.buffers() if size() > 1 else ():
        distributed.broadcast(buffer, 0)
