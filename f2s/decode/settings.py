from typing import Annotated, Literal, Self

from pydantic import Field

from f2s.settings import AT_COMMAS, Settings

NBestFormat = Literal["travatar", "moses"]

MAX_POP_LIMIT = 1_000_000
MAX_NBEST = 100_000


class SearchSettings(Settings):
    pop_limit: int = Field(default=2000, ge=1, le=MAX_POP_LIMIT)
    """The most hypotheses that are tried at a node."""
    beam: float = Field(default=6.0, ge=0)
    """How far a derivation may fall below the best, in powers of ten of the language model's probability."""
    features: Annotated[tuple[str, ...], AT_COMMAS] = ()
    """The names of further features of the decoder."""

    def narrowed(self) -> Self:
        """The search for the early iterations of tuning."""
        return self.model_copy(update={"pop_limit": max(self.pop_limit // 10, min(self.pop_limit, 200))})
