"""Forest-to-string machine translation for any language pair."""

from typing import TYPE_CHECKING

from f2s.errors import UserError

if TYPE_CHECKING:
    from f2s.translate.translator import Translator

__all__ = ["Translator", "UserError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """Import the translator only when it is asked for, so that each command loads no more than it needs."""
    if name != "Translator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from f2s.translate.translator import Translator

    return Translator
