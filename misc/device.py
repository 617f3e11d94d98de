"""Choosing the processor, and setting it up for speed."""

import ctypes
import os
import platform

import torch

from gapcount.misc.errors import Refusal
from gapcount.misc.settings import Settings


def pick_device(settings: Settings) -> torch.device:
    present = {
        "cuda": bool(settings.GPU_ID) and torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    kind = settings.DEVICE
    if kind == "auto":
        kind = next(name for name, there in present.items() if there)
    if not present[kind]:
        raise Refusal(f"DEVICE={kind}, but PyTorch finds no such device here. Use DEVICE=auto.")
    if kind != "cuda":
        return torch.device(kind)
    index = int(os.environ.get("LOCAL_RANK", settings.GPU_ID[0]))  # torchrun gives each its own
    if index >= (count := torch.cuda.device_count()):
        raise Refusal(f"GPU {index} is wanted, but those here are 0 to {count - 1}. See GPU_ID.")
    return torch.device(kind, index)


def mixed_precision_type(device: torch.device, heavy: bool) -> torch.dtype | None:
    """On a CPU it pays only for a `heavy` backbone, and only with bfloat16 instructions."""
    if device.type == "cpu":
        native = torch.cpu.get_capabilities().get("avx512_bf16")
        return torch.bfloat16 if heavy and native else None
    if device.type != "cuda":
        return None
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16


def tune_cpu() -> None:
    """Process-wide settings, so only scripts call this."""
    # Decayed weights and gradients reach the denormal range, where arithmetic is far slower.
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Keep freed tensors' memory: by default every step faults all of its pages in anew.
        trim_threshold, mmap_threshold = -1, -3
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 28)
