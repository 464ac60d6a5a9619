"""Simplified and traditional characters."""

from collections.abc import Mapping
from itertools import groupby

from f2s.languages.zh.segmenter import segment_chinese
from f2s.text.scripts import is_native


def is_traditional(known: Mapping[str, int]) -> bool:
    """Whether a corpus is. Training simplifies one, unless it is told not to respell."""
    return sum(known.get(one, 0) for one in "這個們為說") > sum(known.get(one, 0) for one in "这个们为说")


def in_script(tokens: list[str], traditional: bool) -> list[str]:
    """The text is cut again, since the segmenter knows only simplified words."""
    text = "".join(filter(is_native, tokens))
    if b"?" not in text.encode("big5" if traditional else "gb2312", "replace") and (
        traditional or "後" not in text
    ):
        return tokens
    from f2s.languages.cjk.characters import opencc  # Here, since it is slow to load.

    if not traditional and opencc("t2s").convert(text) == text:  # Rare characters, of neither script.
        return tokens
    pieces: list[str] = []
    for native, group in groupby(tokens, is_native):
        run = list(group)
        pieces += [opencc("s2tw" if traditional else "tw2s").convert("".join(run))] if native else run
    return segment_chinese(pieces)
