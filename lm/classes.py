"""A language model of word classes. It sees further than one of words can on a small corpus."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from f2s._native.classes import cluster
from f2s.errors import UserError
from f2s.folders import Folder, Kind
from f2s.lm.estimate import train_lm
from f2s.lm.settings import LMSettings
from f2s.text.lines import split_tokens, write_lines

LM, WORDS = _FILES = "lm.bin", "words"
CLASSES = Kind("a model of word classes", "f2s lm classes", ".f2s-classes", _FILES)

_MOST_LINES = 1_000_000


def train_class_lm(lines: Iterable[str], classes: int, folder: Path, memory: int) -> None:
    """WORDS has a class and a word on each line. The first has no word, and is for those that it lacks."""
    (stored := Folder(folder, CLASSES)).check()
    text = list(islice(lines, _MOST_LINES))
    names = {word: f"c{number}" for word, number in cluster(text, classes)}
    if not names:
        raise UserError("the text has no words to find classes for")
    ((usual, _),) = Counter(list(names.values())[len(names) // 2 :]).most_common(1)
    with stored.writing(folder) as new:
        write_lines(new / WORDS, [usual, *(f"{name} {word}" for word, name in names.items())])
        train_lm(
            (" ".join(map(names.__getitem__, split_tokens(line))) for line in text),
            new / LM,
            LMSettings(),
            memory,
            warn=False,
        )
