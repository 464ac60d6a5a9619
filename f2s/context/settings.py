"""Settings of the context model."""

from pydantic import Field

from f2s.settings import Settings

LEAST_PAIRS = 5000
"""An experiment with fewer has no context model, unless it sets the passes."""


class ContextSettings(Settings):
    passes: float | None = Field(default=None, ge=0, le=100)
    """Over the corpus. By default, from 6 for a small one to 1 for a large one. With 0 there is no model."""
    seed: int = Field(default=1, ge=0, lt=2**32)
    """Seeds its training."""

    def passes_over(self, words: int) -> float:
        return self.passes or min(max((25e6 / words) ** 0.5, 1), 6)
