"""Japanese as sacreBLEU's MeCab should get it."""

import re
from collections.abc import Sequence

_JAPANESE = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff9f]"
_SPACE_BY_JAPANESE = re.compile(f"(?<={_JAPANESE}) +|(?<! ) +(?={_JAPANESE})")
_JAPANESE_RUN = re.compile(f"{_JAPANESE}+")


def spaced_alike(texts: Sequence[Sequence[str]]) -> tuple[Sequence[Sequence[str]], str]:
    """MeCab stops reading at NUL, and takes every space for a word boundary."""
    texts = [[line.replace("\0", " ") for line in text] for text in texts]
    if not _only_some_are_spaced(texts):
        return texts, ""
    return [[_SPACE_BY_JAPANESE.sub("", line) for line in text] for text in texts], "|spaces:removed"


def _only_some_are_spaced(texts: Sequence[Sequence[str]]) -> bool:
    """Segmented Japanese has a space for every two characters or so, and raw text hardly any."""
    spaced = set()
    for text in map("\n".join, texts):
        if characters := sum(map(len, _JAPANESE_RUN.findall(text))):
            spaced.add(len(re.findall(f"{_JAPANESE} (?={_JAPANESE})", text)) > characters / 4)
    return len(spaced) == 2
