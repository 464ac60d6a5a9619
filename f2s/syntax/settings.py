"""Settings for parsing and for training grammars."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from f2s.languages import language
from f2s.settings import Settings

Binarisation = Literal["right", "rightrp", "spans"]
"""With spans, any short run of words is a constituent, so that no grammar is needed."""


def shipped_grammar(lang: str) -> Path | None:
    folder = Path(__file__).parent / "grammars" / language(lang).code
    return folder if language(lang).code.isalpha() and folder.is_dir() else None


class ParseSettings(Settings):
    first_threshold: float = Field(default=3e-4, gt=0, le=0.1)
    """The posterior that an edge needs to outlive the first pass, which uses the unsplit grammar."""
    threshold: float = Field(default=1e-4, ge=0, le=0.1)
    """The posterior that an edge needs to outlive each later pass, when only the best tree is wanted."""
    forest_threshold: float = Field(default=1e-5, ge=0, le=0.1)
    """The same when a forest is wanted."""
    forest_size: float = Field(default=6, gt=0, le=100_000)
    """About how many edges a forest may have for each word. A tree has 2."""
    max_words: int = Field(default=120, ge=2, le=300)
    """Longer sentences are parsed in pieces, which are joined under one root."""


class GrammarSettings(Settings):
    cycles: int = Field(default=5, ge=0, le=6)
    """Rounds of splitting every substate in two and merging some back."""
    grammars: int = Field(default=3, ge=1, le=16)
    """How many grammars to train from different random starts. The parser multiplies their posteriors."""
    merge: float = Field(default=0.5, ge=0, le=1)
    """The share of each round's splits that is undone."""
    split_iterations: int = Field(default=15, ge=1)
    """EM iterations after splitting."""
    merge_iterations: int = Field(default=5, ge=1)
    """EM iterations after merging."""
    rule_smoothing: float = Field(default=0.03, ge=0, le=1)
    """How far a substate's rule probabilities are moved towards the mean over its symbol's substates."""
    word_smoothing: float = Field(default=0.1, ge=0, le=1)
    """The same for its word probabilities."""
    rare_rules: float = Field(default=4e-6, ge=0, le=1e-3)
    """A rule that makes up a smaller share of the treebank is left out, to speed the first pass."""
    seed: int = Field(default=0, ge=0)
    """Seeds the noise that makes the halves of a split differ."""
