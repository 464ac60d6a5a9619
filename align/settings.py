"""Settings of word alignment."""

from typing import Literal

from pydantic import Field

from f2s.settings import Settings

Symmetrisation = Literal["posterior", "intersection", "union", "grow-diag", "grow-diag-final-and"]


class AlignSettings(Settings):
    ibm1_iterations: int = Field(default=2, ge=1)
    """Passes of IBM model 1 over the corpus."""
    hmm_iterations: int = Field(default=3, ge=0)
    """Passes of the hidden Markov models after that."""
    symmetrisation: Symmetrisation = "posterior"
    """How the two directions are joined."""
    threshold: float = Field(default=0.4, gt=0, le=1)
    """With `posterior`, the least mean posterior of a link. Higher gives fewer and surer links."""
    max_length: int = Field(default=200, ge=1, le=400)
    """A pair with more tokens than this on either side gets no links."""
