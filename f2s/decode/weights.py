"""Where tuning starts. Each set is about the mean of what it finds on several corpora."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

from f2s.decode.marks import GUESSES, NAMES
from f2s.decode.nbest import Weights
from f2s.text.lines import split_tokens

INITIAL_WEIGHTS: Weights = {
    **{"lm": 1.0, "egfp": 0.45, "fgep": 0.22, "egfl": 0.08, "fgel": 0.18, "lfreq": 0.0},
    **{"w": 0.95, "p": 0.5, "parse": 0.5, "unk": -3.0, "lmunk": -2.0, "backoff": -2.0, "phrase": -0.8},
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
NAME_WEIGHTS: Weights = dict(zip(NAMES, (2.0, 1.0), strict=True))
CLASS_WEIGHTS: Weights = {"classlm": 0.55, "w": 0.4}
CONTEXT_WEIGHTS: Weights = {
    **{"joint": 0.4, "jump": 0.15, "swap": 0.2, "dropped": 0.4},
    **{"unlinked_source": -0.1, "unlinked_target": 0.2, "rare": -0.7},
    **{"invented": -0.3, "excess": -0.5, "asides": -1.0, "w": 0.55},
}
"""These two are added to the rest. Each makes a word cost more, which w makes up for."""
COUNTED = "word:"
"""Starts the name of a feature that counts one target word."""

_SAMPLE = 200_000


def standard_weights(binarize: str, classes: bool = False, context: bool = False) -> dict[str, float]:
    weights = dict(SPAN_WEIGHTS if binarize == "spans" else INITIAL_WEIGHTS)
    for more in [CLASS_WEIGHTS] * classes + [CONTEXT_WEIGHTS] * context:
        weights |= {name: weights.get(name, 0) + value for name, value in more.items()}
    return weights


def word_weights(target: Iterable[str], size: int) -> Weights:
    """For the commonest tokens of these lines that a file of weights can name."""
    counts = Counter(chain.from_iterable(map(split_tokens, islice(target, _SAMPLE * bool(size)))))
    words = (
        word for word, _ in counts.most_common() if not {"=", "|"} & set(word) and word.split() == [word]
    )
    return {COUNTED + word: 0.0 for word in islice(words, size)}
