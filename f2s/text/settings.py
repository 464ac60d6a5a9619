"""Settings for what is learned of a language from its corpus."""

from typing import Annotated, Literal

from pydantic import Field

from f2s.settings import Settings

Pieces = Annotated[int, Field(ge=0, le=100_000)] | Literal["auto"]


class TextSettings(Settings):
    source_subwords: Pieces = 0
    """How many subwords to learn. 0 keeps words whole, and auto goes by the corpus."""
    target_subwords: Pieces = 0
    """The same for the target."""
    follow_dev: bool = True
    """Change the corpus's spelling where dev has another. Not for English, Japanese or Chinese."""
