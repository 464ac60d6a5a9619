"""Settings of the three systems. Reading them does not load torch."""

from collections.abc import Iterable
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from f2s.neural.settings import DeviceName
from f2s.settings import Settings, WithPresets, assigned

Style = Literal["informal", "formal"]
Method = Literal["forward", "backward"]


class NetworkSettings(WithPresets):
    preset: str = Field(default="default", exclude=True)
    device: DeviceName = "auto"
    seed: int = Field(default=1, ge=0, lt=2**31)
    updates: int = Field(ge=1)
    batch_words: int = Field(ge=1, le=100_000)
    """Tokens in one loss of an update, input and output together."""
    cell: Literal["lstm", "transformer"] = "lstm"
    width: int = Field(default=192, ge=8, le=4096, multiple_of=4)
    layers: int = Field(default=1, ge=1, le=48)
    dropout: float = Field(ge=0, lt=1)
    vocabulary: int = Field(ge=300, le=1_000_000)
    optimiser: Literal["muon", "adam"] = "muon"
    rate: float = Field(default=8e-3, gt=0, le=1)
    beta1: float = Field(default=0.9, ge=0, lt=1)

    @classmethod
    def from_options(cls, preset: str, assignments: Iterable[str]) -> Self:
        return cls.from_user(assigned({"preset": preset}, assignments, "updates=500"))


_POEM_PAPER = {
    **{"updates": 300_000, "batch_words": 3500, "optimiser": "adam", "beta1": 0.5, "dropout": 0.1},
    **{"dilution": 0, "every": 1, "denoising_falls": True, "repetition_from": 0.07, "padding": 2},
}


class QuatrainSettings(NetworkSettings):
    PRESETS: ClassVar = {
        "paper": {
            **_POEM_PAPER,
            **{"cell": "transformer", "width": 768, "layers": 4, "private_layers": 2, "rate": 6e-5},
            "embeddings": "google-bert/bert-base-chinese",
        },
        "paper-lstm": {**_POEM_PAPER, "width": 300, "layers": 3, "rate": 3e-4},
    }

    updates: int = Field(default=1300, ge=1)
    batch_words: int = Field(default=2400, ge=1, le=100_000)
    dropout: float = Field(default=0, ge=0, lt=1)
    vocabulary: int = Field(default=6000, ge=300, le=1_000_000)
    private_layers: int = Field(default=0, ge=0)
    """Each style has this many first layers of the encoder, and last layers of the decoder, to itself."""
    embeddings: str | None = None
    """A BERT model, by its name on the Hugging Face hub or its folder, whose vectors start ours."""
    dilution: float = Field(default=1, ge=0)
    """The weight of recovering a poem that has been diluted with scraps of prose."""
    every: int = Field(default=6, ge=1)
    """Denoising and back-translation are part of one update in this many."""
    denoising_falls: bool = False
    """Its weight falls from 1 to 0.1 in the first third of training, and to 0 by the end."""
    padding: int = Field(default=0, ge=0, le=4)
    """Pads after each phrase of a poem, against under-translation."""
    repetition: float = Field(default=0.5, ge=0)
    """The weight of the reinforcement loss against repeated characters."""
    repetition_from: float = Field(default=0.25, ge=0, le=1)
    """The share of training after which that loss starts."""


class CoupletSettings(NetworkSettings):
    PRESETS: ClassVar = {
        "paper": {
            **{"cell": "transformer", "width": 768, "layers": 12, "vocabulary": 50_000, "dropout": 0.1},
            **{"prose_updates": 20_000, "updates": 2000, "batch_words": 16_000, "rate": 2e-3},
        }
    }

    prose_updates: int = Field(default=1200, ge=0)
    updates: int = Field(default=1500, ge=1)
    """On verse, after those on prose."""
    batch_words: int = Field(default=2000, ge=1, le=100_000)
    width: int = Field(default=256, ge=8, le=4096, multiple_of=4)
    dropout: float = Field(default=0.05, ge=0, lt=1)
    vocabulary: int = Field(default=6000, ge=300, le=1_000_000)
    pretrained: str | None = None
    """A language model to fine-tune in place of ours, by its name on the Hugging Face hub or its folder."""
    pretrained_rate: float = Field(default=1e-4, gt=0, le=1)
    """It learns by AdamW alone, at this rate."""


class FormalitySettings(NetworkSettings):
    PRESETS: ClassVar = {
        "paper": {
            **{"cell": "transformer", "width": 256, "layers": 2, "optimiser": "adam", "rate": 5e-4},
            **{"updates": 30_000, "batch_words": 4000, "vocabulary": 50_000},
        }
    }

    updates: int = Field(default=600, ge=1)
    batch_words: int = Field(default=800, ge=1, le=100_000)
    width: int = Field(default=128, ge=8, le=4096, multiple_of=4)
    dropout: float = Field(default=0.25, ge=0, lt=1)
    vocabulary: int = Field(default=16_000, ge=300, le=1_000_000)
    translation: float = Field(default=1, ge=0)
    classifier: float = Field(default=0.1, ge=0)
    reconstruction: float = Field(default=0.1, ge=0)
    cycle: float = Field(default=0.1, ge=0)
    """These four are the weights of the losses."""

    @model_validator(mode="after")
    def _has_a_loss(self) -> Self:
        if not (self.translation or self.classifier or self.reconstruction or self.cycle):
            raise ValueError("all four losses have the weight 0: give one a weight")
        return self


class Sampling(Settings):
    """Which tokens backward sampling may draw. Each limit applies to what those before it leave."""

    top_k: int = Field(default=30, ge=1)
    top_p: float = Field(default=0.95, gt=0, le=1)
    typical: float = Field(default=1, gt=0, le=1)
    seed: int = Field(default=1, ge=0, lt=2**31)
