"""Settings of language model estimation."""

from pydantic import Field

from f2s.settings import Settings

MIN_ORDER, MAX_ORDER = 2, 6
"""The orders that KenLM can load, as it is built here and on PyPI."""
CLASSES, MAX_CLASSES = 200, 2000


class LMSettings(Settings):
    order: int = Field(default=6, ge=MIN_ORDER, le=MAX_ORDER)
    """The length of the longest n-grams."""
    quantize_above: int = Field(default=2_000_000, ge=0)
    """A binary model with more n-grams than this keeps 8 bits of each probability and back-off."""
    classes: int = Field(default=CLASSES, ge=0, le=MAX_CLASSES)
    """In an experiment, how many word classes a second model has. With 0 there is none."""
