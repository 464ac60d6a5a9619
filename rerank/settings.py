"""Settings of neural reranking. Reading them does not load torch."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from f2s.decode.settings import MAX_NBEST
from f2s.folders import Kind
from f2s.neural.settings import DeviceName
from f2s.settings import AT_COMMAS, WithPresets

Role = Literal["lm", "forward", "backward", "inverse"]

MANIFEST, WEIGHTS, LEXICON, PRETRAINED = "reranker.json", "weights.json", "lexicon.safetensors", "pretrained"
NETWORK_FILES = MANIFEST, LEXICON, f"{PRETRAINED}/*", *(f"{role}.safetensors" for role in get_args(Role))
RERANKER = Kind("a reranker", "f2s rerank train", ".f2s-reranker", (*NETWORK_FILES, PRETRAINED, WEIGHTS))


class RerankSettings(WithPresets):
    PRESETS: ClassVar = {
        "best": {"forward_updates": 8000, "width": 384, "beam": 32},
        "2014": {"models": ("lm",), "cell": "elman", "nbest": 10_000, "beam": 0, "vocabulary": 200_000},
    }

    preset: Literal["default", "best", "2014"] = "default"
    """best trains wider networks for longer. 2014 is an Elman language model alone, on 10,000-best lists."""
    device: DeviceName = "auto"
    """auto is a CUDA GPU if there is one, and otherwise the CPU."""
    updates: int | None = Field(default=None, ge=1)
    """The most updates of lm and forward. The others get half. The default suits corpus and device."""
    forward_updates: int | None = Field(default=None, ge=1)
    """On a CPU, unless `updates` is set: forward's own limit. A large corpus then doubles its batches."""
    least_passes: float = Field(default=1, ge=0)
    """Unless `models` is set, lm is left out if its budget gives it fewer passes."""
    batch_words: int | None = Field(default=None, ge=1, le=100_000)
    """Words in an update, source and target together. The default suits the device."""
    models: Annotated[tuple[Role, ...], AT_COMMAS] = get_args(Role)
    """lm reads the target alone. The others translate: left to right, right to left, and target to source."""
    scorers: Annotated[tuple[str, ...], AT_COMMAS] = ()
    """The names of further scorers, which need no training."""
    cell: Literal["lstm", "elman"] = "lstm"
    """The language model's cell."""
    hidden: int = Field(default=500, ge=1, le=8192)
    """The language model's hidden units."""
    classes: int = Field(default=300, ge=1, le=10_000)
    """Word classes in the softmax."""
    lm_sentences: int = Field(default=500_000, ge=1)
    """The language model learns from this many sentences at the start of the corpus."""
    width: int = Field(default=256, ge=8, le=4096, multiple_of=8)
    """The size of word vectors, and of the translation models' layers."""
    layers: int = Field(default=2, ge=1, le=12)
    """Of a translation model's encoder, and of its decoder."""
    vocabulary: int = Field(default=16_000, ge=1, le=1_000_000)
    """The most words in a softmax. A translation model has the others from its lexicon, or copies them."""
    pretrained: str | None = None
    """A causal language model or a translation model, on the Hugging Face hub or in a folder."""
    pretrained_updates: int = Field(default=0, ge=0)
    """Of fine-tuning it on the corpus."""
    pretrained_prompt: str = ""
    """What it reads before the source. T5's own is the default."""
    pretrained_codes: Annotated[tuple[str, ...], AT_COMMAS] = Field(default=(), max_length=2)
    """Its names for the two languages, if it has many: jpn_Jpan,eng_Latn for NLLB."""
    beam: int = Field(default=24, ge=0, le=1000)
    """Prefixes that lm and forward keep as they search the decoder's hypergraph. With 0 they only rescore."""
    nbest: int = Field(default=20, ge=1, le=MAX_NBEST)
    """Hypotheses that the decoder gives for each sentence."""
    shortlist: int = Field(default=30, ge=1)
    """The backward and inverse models score only this many, as ranked by the others."""
    seed: int = Field(default=1, ge=0, lt=2**31)
    """Seeds the first weights, the order of the data and dropout."""

    def for_training(self) -> Self:
        """Without what decides no network, and with no need to know which settings the user gave."""
        least = 0 if "models" in self.model_fields_set else self.least_passes
        own = self.without("nbest", "shortlist", "beam", "scorers").model_copy(update={"least_passes": least})
        own.model_fields_set.discard("models")
        return own

    @field_validator("models")
    @classmethod
    def _are_distinct(cls, models: tuple[Role, ...]) -> tuple[Role, ...]:
        if len(set(models)) < len(models):
            raise ValueError("name any of the models, but none twice")
        return tuple(sorted(models, key=get_args(Role).index))

    @model_validator(mode="after")
    def _has_a_scorer(self) -> Self:
        if not (self.models or self.pretrained):
            raise ValueError("name at least one model, or a pre-trained one")
        return self


def unused_note(networks: Sequence[str]) -> str:
    return f"Networks that gained nothing on dev, and are not run in translation: {', '.join(networks)}"
