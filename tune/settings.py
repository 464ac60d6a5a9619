"""Settings of weight tuning."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from f2s.decode.settings import MAX_NBEST
from f2s.settings import AT_COMMAS, WithPresets
from f2s.tune.terms import anchored

Optimiser = Literal["mert", "pro", "mira", "risk"]


class TuneSettings(WithPresets):
    metric: str = "bleu"
    """What to maximise: bleu, ribes, chrf, chrf++, ter, length, bertscore, FILE.py:NAME, or a sum."""
    optimiser: Optimiser = "risk"
    """risk, which maximises the expected score, or mert, pro or mira."""
    sentences: int | None = Field(default=None, ge=1)
    """Tune on only this many, spread evenly over the development set."""
    iterations: int = Field(default=8, ge=1)
    """The most times that the development set is decoded."""
    nbest: int = Field(default=50, ge=1, le=MAX_NBEST)
    """Hypotheses for each sentence in each iteration."""
    word_features: int = Field(default=0, ge=0, le=500)
    """How many of the commonest target words get a weight, but at most one for 5 sentences. It needs risk."""
    leave_out: Annotated[tuple[str, ...], AT_COMMAS] = ()
    """Features whose weights stay 0, to see what they add."""
    restarts: int = Field(default=11, ge=0, le=1000)
    """MERT's searches from random points, besides the one from the current weights."""
    smoothing: float = Field(default=0.1, ge=0, le=1)
    """A line search averages the metric over this angle to each side, in radians. 0 takes the peak."""
    penalty: float = Field(default=0.2, ge=0)
    """Points of the metric that turning the weights by a right angle must gain, in one optimisation."""
    tolerance: float = Field(default=0.05, ge=0)
    """MERT, PRO and MIRA end when new weights would gain no more than this on the merged lists."""
    seed: int = Field(default=1, ge=0)
    """Seeds the optimiser's random choices."""

    @classmethod
    def implied(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """The other optimisers need longer lists."""
        is_risk = str(values.get("optimiser", "risk")).strip().lower() == "risk"
        return {} if is_risk else {"nbest": 200, "iterations": 10}

    @field_validator("metric")
    @classmethod
    def _is_known(cls, metric: str) -> str:
        from f2s.tune.metrics import checked_terms  # Here, so that reading settings does not load numpy.

        checked_terms(metric)
        return anchored(metric, Path())
