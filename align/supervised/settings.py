"""Settings of the supervised aligner."""

from pydantic import Field

from f2s.settings import Settings


class SupervisedSettings(Settings):
    link_bias: float = Field(default=0, ge=-10, le=10)
    """Added to each link's log odds. Below 0 gives fewer and surer links, and above 0 more."""
    beam: int = Field(default=12, ge=1, le=1000)
    """How many partial alignments each node of the tree keeps."""


class AlignerTrainingSettings(Settings):
    rounds: int = Field(default=2, ge=1, le=10)
    """How many times the links are scored. Each round sees the probabilities that the last one gave."""
    folds: int = Field(default=4, ge=2, le=20)
    """How many networks a round trains, each without one share of the gold pairs."""
    epochs: int = Field(default=5, ge=1, le=1000)
    """Passes over the gold pairs for each network."""
    rate: float = Field(default=0.025, gt=0, le=0.1)
    """The learning rate at the start."""
    dropout: float = Field(default=0.25, ge=0, lt=1)
    """The chance that a word, tag or label is hidden from one step of training."""
    min_pairs: int = Field(default=30, ge=1, le=1_000_000)
    """A word, tag or label, or a pair of them, needs this many training pairs to get weights."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds the first weights, the order of examples and the dropout."""
