"""Forest-to-string machine translation for any language pair."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from f2s.errors import UserError

if TYPE_CHECKING:
    from f2s.memory.update import update
    from f2s.translate.translator import Translator

__all__ = ["Translator", "UserError", "update"]
__version__ = "0.1.0"

# An idle thread of torch spins for milliseconds, and on a busy machine it takes the core that a working one
# needs. GNU's OpenMP reads the first of these as it loads, and LLVM's the second.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")
os.environ.setdefault("KMP_BLOCKTIME", "0")

_LAZY = {"Translator": "f2s.translate.translator", "update": "f2s.memory.update"}


def __getattr__(name: str) -> object:
    """Import these only when they are asked for, so that each command loads no more than it needs."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
