"""Where the networks run, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from f2s.errors import UserError
from f2s.rerank.settings import DeviceName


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
def using_threads(threads: int) -> Iterator[None]:
    """All work in torch runs inside this, which also gives lack of memory its usual exception."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise MemoryError from None
        raise
    finally:
        torch.set_num_threads(before)
