"""What a sentence's words demand of their translation. guard.hpp enforces it."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

Tokens = Sequence[str]


class Topic(IntEnum):
    NONE = 0
    QUANTITY = 1
    NEGATION = 2
    ORDER = 3
    """Words of this topic stay in their order."""


class Hold(IntEnum):
    OPTIONAL = 0
    """A rule may write the spellings, any number of times."""
    SOFT = 1
    """It must write one, unless its source side has several words and usually does not."""
    FIRM = 2


GUESSES = "copy", "copy_name", "novel"
"""The features of an output that is a guess. docs/languages.md defines them."""
NAMES = "name", "reading"
"""Those of an offer."""


class Offer(NamedTuple):
    """Translations of several words, which compete with the rules where a constituent has just those."""

    begin: int
    end: int
    outputs: Sequence[Tokens]
    values: Sequence[Sequence[float]]
    """The values of NAMES for each output."""


class Mark(NamedTuple):
    outputs: Sequence[Tokens]
    """What the word is written as where no rule translates it. The language model chooses."""
    spellings: Sequence[Tokens] = ()
    """What a rule may write for it. With none, no rule may touch it."""
    topic: Topic = Topic.NONE
    hold: Hold = Hold.FIRM
    guesses: Sequence[Sequence[float]] = ()
    """The values of GUESSES for each output. With these, any rule may apply, and the outputs compete."""


Marks = Mapping[int, Mark]
"""By place in the sentence."""


class Watched(NamedTuple):
    """A target word. If it has a topic, no rule may make it up, unless the source side usually has one."""

    word: str
    form: str
    """A spelling with this token matches the word."""
    topic: Topic
    loose: bool = False
    """Whether it is watched only beside a mark of its topic. There, no rule at all may make it up."""


Watcher = Callable[[str], Sequence[Watched]]
"""Chooses among a rule table's target words, which are a line each."""
