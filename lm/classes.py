"""A language model of word classes. It sees further than one of words can on a small corpus."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from f2s._native.classes import cluster
from f2s.lm.estimate import train_lm
from f2s.lm.settings import LMSettings
from f2s.text.lines import split_tokens, write_lines

LM, WORDS = FILES = "lm.bin", "words"

_MOST_LINES = 1_000_000


def train_class_lm(lines: Iterable[str], classes: int, folder: Path, memory: int) -> None:
    """WORDS has a class and a word on each line. The first has no word, and is for those that it lacks."""
    text = list(islice(lines, _MOST_LINES))
    names = {word: f"c{number}" for word, number in cluster(text, classes)}
    ((usual, _),) = Counter(list(names.values())[len(names) // 2 :]).most_common(1)
    write_lines(folder / WORDS, [usual, *(f"{name} {word}" for word, name in names.items())])
    train_lm(
        (" ".join(map(names.__getitem__, split_tokens(line))) for line in text),
        folder / LM,
        LMSettings(),
        memory,
    )
