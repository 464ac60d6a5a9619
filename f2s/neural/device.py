"""Where the networks run, and in what precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

from f2s.errors import UserError
from f2s.neural.settings import DeviceName

SCORING_MEMORY = 2 << 30
_PROCESS = os.getpid()

# torch keeps a kernel for each shape of batch. An LSTM's are large, and the default of 1,024 takes gigabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")


def choose_device(name: DeviceName) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise UserError("the device is set to cuda, but torch finds no CUDA GPU: set it to cpu or auto")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@cache
def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware multiplies it. Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


@contextmanager
def running_on(device: torch.device, threads: int) -> Iterator[None]:
    """All work in torch runs inside this. It is repeatable, and leaves torch's state as the caller had it."""
    before = torch.get_num_threads()
    torch.set_num_threads(
        threads if os.getpid() == _PROCESS else 1
    )  # OpenMP's threads do not survive a fork.
    try:
        with _deterministic(device) if device.type == "cuda" else torch.random.fork_rng([]):
            yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError):
            raise UserError(
                "the GPU is out of memory: free some, lower batch_words in training, or set the device to cpu"
            ) from None
        if "can't allocate memory" in str(error):
            raise MemoryError from None
        raise
    finally:
        torch.set_num_threads(before)


@contextmanager
def _deterministic(gpu: torch.device) -> Iterator[None]:
    """Left alone, a GPU adds up in whatever order its threads finish."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    was_on, only_warned = (
        torch.are_deterministic_algorithms_enabled(),
        torch.is_deterministic_algorithms_warn_only_enabled(),
    )
    options: Any = torch.utils.deterministic
    filled, options.fill_uninitialized_memory = options.fill_uninitialized_memory, False
    torch.use_deterministic_algorithms(True)
    try:
        with torch.random.fork_rng([gpu]):
            yield
    finally:
        torch.use_deterministic_algorithms(was_on, warn_only=only_warned)
        options.fill_uninitialized_memory = filled


def scoring_memory(gpu: torch.device) -> int:
    """Bytes for one batch. It is the same while memory is not scarce, since scores' last digits follow it."""
    free, _ = torch.cuda.mem_get_info(gpu)
    return int(
        min(SCORING_MEMORY, (free + torch.cuda.memory_reserved(gpu) - torch.cuda.memory_allocated(gpu)) // 2)
    )
