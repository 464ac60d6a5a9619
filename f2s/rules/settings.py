from pydantic import Field

from f2s._native.rules import MAX_VARIABLES
from f2s.settings import Settings
from f2s.syntax.settings import Binarisation


class RuleSettings(Settings):
    binarize: Binarisation = "right"
    """How trees are binarised, also in decoding: right, or rightrp, which raises final punctuation."""
    compose: int = Field(default=5, ge=1, le=10)
    """The most minimal rules that are composed into one."""
    variables: int = Field(default=2, ge=1, le=MAX_VARIABLES)
    """The most variables in a rule."""
    words: int = Field(default=10, ge=1, le=100)
    """The most words on each side of a rule."""
    targets: int = Field(default=20, ge=1)
    """The most translations that a source side keeps."""
    prune_above: int = Field(default=2_000_000, ge=0)
    """With more rules than this, those that only add context to a rule seen once are dropped."""
    round_above: int = Field(default=10_000_000, ge=0)
    """With more rules than this, their log probabilities are rounded, to take fewer bits."""
    word_backoff: int = Field(default=10, ge=0)
    """The most translations that a word keeps for tags under which it has no rule. Travatar has none."""
    phrases_up_to: int = Field(default=0, ge=0)
    """A corpus of up to so many pairs gives rules with no labels as well."""
