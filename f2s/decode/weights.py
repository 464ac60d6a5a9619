"""Where tuning starts. Each set is about the mean of what it finds on several corpora."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

from f2s.decode.marks import GUESSES
from f2s.decode.nbest import Weights
from f2s.text.lines import split_tokens

INITIAL_WEIGHTS: Weights = {
    **{"lm": 1.0, "egfp": 0.45, "fgep": 0.22, "egfl": 0.08, "fgel": 0.18, "lfreq": 0.0},
    **{"w": 0.95, "p": 0.5, "parse": 0.5, "unk": -3.0, "lmunk": -2.0, "backoff": -2.0},
}
SPAN_WEIGHTS: Weights = {
    **INITIAL_WEIGHTS,
    "unk": 0.2,
    "p": -0.4,
    "parse": 0.0,
    "backoff": 0.0,
    "egfl": 0.4,
    "w": 1.5,
}
"""Glue is a last resort on trees, but the usual way to join spans."""

SIZES: Weights = {"characters": 0.02, "words": 0.3}
GUESS_WEIGHTS: Weights = dict(zip(GUESSES, (-3.0, 3.5, 3.0), strict=True), loans=0.0)
CLASS_WEIGHTS: Weights = {"lm": 0.75, "classlm": 0.5}
COUNTED = "word:"
"""Starts the name of a feature that counts one target word."""

_SAMPLE = 200_000


def standard_weights(binarize: str) -> Weights:
    return SPAN_WEIGHTS if binarize == "spans" else INITIAL_WEIGHTS


def word_weights(target: Iterable[str], size: int) -> Weights:
    """For the commonest tokens of these lines that a file of weights can name."""
    counts = Counter(chain.from_iterable(map(split_tokens, islice(target, _SAMPLE * bool(size)))))
    words = (
        word for word, _ in counts.most_common() if not {"=", "|"} & set(word) and word.split() == [word]
    )
    return {COUNTED + word: 0.0 for word in islice(words, size)}
