"""Settings of language model estimation."""

from pydantic import Field

from f2s.settings import Settings

MIN_ORDER, MAX_ORDER = 2, 6
"""The orders that KenLM can load, as it is built here and on PyPI."""


class LMSettings(Settings):
    order: int = Field(default=6, ge=MIN_ORDER, le=MAX_ORDER)
    """The length of the longest n-grams."""
