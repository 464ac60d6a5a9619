"""jieba, loaded once and only when needed."""

import warnings
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from f2s.text.scripts import is_native


def segment_chinese(pieces: Sequence[str]) -> list[str]:
    """Split the native pieces into the words of jieba's dictionary, and what is left into characters.

    jieba's guesses at new words are off: they vary with context, and glue function words to their neighbours.
    """
    return [
        word for piece in pieces for word in (_jieba().cut(piece, HMM=False) if is_native(piece) else [piece])
    ]


@cache
def _jieba() -> Any:
    with warnings.catch_warnings(action="ignore"):  # It has invalid escapes, and imports pkg_resources.
        import jieba

    # Left to initialise itself, it would log, and load a marshal file from the shared temporary folder.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


@cache
def word_classes() -> dict[str, str]:
    """The parts of speech in jieba's dictionary, which knows twenty times the treebank's words."""
    spec = find_spec("jieba")  # Importing it would take longer than reading the file.
    assert spec and spec.origin
    fields = Path(spec.origin).with_name("dict.txt").read_text("utf-8").split()
    return dict(zip(fields[::3], fields[2::3], strict=True))
