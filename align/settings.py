"""Settings of word alignment."""

from typing import Annotated, Literal

from pydantic import Field

from f2s.settings import AT_COMMAS, Settings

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
    further_thresholds: Annotated[tuple[Annotated[float, Field(gt=0, le=1)], ...], AT_COMMAS] = (0.15, 0.7)
    """In an experiment on a small corpus, each of these gives one more alignment to extract rules from."""
    small_corpus: int = Field(default=1_000_000, ge=0)
    """The most source words in a corpus that counts as small."""
    max_length: int = Field(default=200, ge=1, le=400)
    """A pair with more tokens than this on either side gets no links."""
