"""MeCab, loaded once and only when needed."""

import os
import shlex
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from f2s.errors import UserError
from f2s.text.lines import batched
from f2s.text.normalise import normalise
from f2s.text.punctuation import (
    CLOSERS,
    COMMAS,
    CONNECTORS,
    LEADING,
    MARKED,
    QUOTES,
    SENTENCE_ENDS,
    WIDE_CONNECTORS,
)
from f2s.text.scripts import is_native

_PUNCTUATION_STAND_INS = {
    token: stand_in
    for stand_in, tokens in [
        ("、", COMMAS),
        ("。", SENTENCE_ENDS),
        ("・", CONNECTORS.union(WIDE_CONNECTORS, MARKED)),
        ("「", LEADING),
        ("」", CLOSERS | QUOTES),
    ]
    for token in tokens
}
_local = threading.local()
_PIECES_A_CALL = 100
"""MeCab fails on very long input."""


def segment_japanese(pieces: Sequence[str]) -> list[str]:
    """Split the native pieces into UniDic's short units. The others are context, and stay whole."""
    tokens: list[str] = []
    for batch in batched(pieces, _PIECES_A_CALL):
        texts = [_stand_in(piece) for piece in batch]
        words = _mecab().parse(" ".join(texts)).split(" ")
        for piece, (begin, end) in zip(batch, _spans(texts, words), strict=True):
            tokens += words[begin:end] if is_native(piece) else [piece]
    return tokens


def analyse_japanese(tokens: Sequence[str]) -> list[list[str]]:
    """UniDic's fields for each token, or for its last part if MeCab would split it.

    Fields 0 to 3 are the part of speech, 4 and 5 the inflection's type and form, 7 the lemma, and 10 the
    dictionary form as spelt here. A word that is not in the dictionary has only the first six.
    """
    fields: list[list[str]] = []
    for batch in batched(tokens, _PIECES_A_CALL):
        texts = [_stand_in(normalise(token).replace(" ", "") or "・") for token in batch]
        nodes = _mecab()(" ".join(texts))
        spans = _spans(texts, [node.surface for node in nodes])
        fields += (nodes[end - 1].feature_raw.split(",") for _, end in spans)
    return fields


def _spans(texts: list[str], words: list[str]) -> Iterator[tuple[int, int]]:
    """Which of MeCab's words make up each of the texts."""
    end = 0
    for text in texts:
        begin, left = end, len(text)
        while left > 0:
            left -= len(words[end])
            end += 1
        yield begin, end


def _stand_in(piece: str) -> str:
    """A native piece itself; for any other, one character that plays its part in the sentence."""
    if is_native(piece):
        return piece
    if piece[-1].isdigit() and not piece[0].isalpha():
        return "1"
    return _PUNCTUATION_STAND_INS.get(piece, "物")


def _mecab() -> Any:
    """A tagger's results live in the tagger, so each thread has its own."""
    if not hasattr(_local, "mecab"):
        _local.mecab = _load_mecab()
    return _local.mecab


def _load_mecab() -> Any:
    import fugashi
    import unidic_lite

    # Name the dictionary, or fugashi would prefer the full UniDic where that is installed.
    folder = Path(unidic_lite.DICDIR)
    try:
        return fugashi.GenericTagger(
            shlex.join(["-Owakati", "-r", str(folder / "mecabrc"), "-d", str(folder)])
        )
    except RuntimeError:
        if all(os.access(folder / name, os.R_OK) for name in ("sys.dic", "matrix.bin")):
            raise MemoryError from None  # MeCab says "no such file" of one that it cannot map.
        raise UserError(f"MeCab cannot read its dictionary in {folder}: install unidic-lite again") from None
