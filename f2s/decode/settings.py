from pydantic import Field

from f2s.settings import Settings


class SearchSettings(Settings):
    pop_limit: int = Field(1000, ge=1, le=1_000_000)
    """The most hypotheses that are tried at a node."""
    beam: float = Field(6.0, ge=0)
    """How far a derivation may fall below the best, in powers of ten of the language model's probability."""
    glue_everywhere: bool = False
    """Let two neighbours be joined in order without a rule even where a rule applies."""
