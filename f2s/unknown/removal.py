"""The last resort for English output: removing what is still Japanese or Chinese."""

import logging
from collections.abc import Collection, Iterable
from pathlib import Path

import regex

from f2s.text.punctuation import CLOSERS, OPENERS
from f2s.text.scripts import CJK

logger = logging.getLogger(__name__)

NOTHING_LEFT = "[?]"
"""What stands for a line's words if every one of them is removed."""

_FOREIGN = regex.compile(f"[{CJK}゛゜]")
_PUNCTUATION = {"・": ",", "・・": "...", "・・・": "...", "＝": "@-@", "〜": "@-@", "～": "@-@"}
_PUNCTUATION |= dict.fromkeys("〈〝", "“") | dict.fromkeys("〉〟", "”")
"""Japanese punctuation that the detokeniser would leave."""


def remove_foreign(tokens: Iterable[str], keep: Collection[str]) -> tuple[list[str], list[str]]:
    """The tokens that are left, and the words that were removed. Brackets that they leave empty go too."""
    result: list[str] = []
    removed: list[str] = []
    gap = None
    for token in tokens:
        if token in keep:
            result.append(token)
        elif _FOREIGN.search(token):
            removed.append(token)
            gap = len(result)
        elif result and gap == len(result) and result[-1] in OPENERS and token in CLOSERS:
            result.pop()
            gap = len(result)
        else:
            result.append(_PUNCTUATION.get(token, token))
    if gap is not None and not any(char.isalnum() for token in result for char in token):
        result.insert(gap, NOTHING_LEFT)
    return result, removed


def report_removals(line: int, words: list[str], path: Path | None) -> None:
    if words:
        logger.warning("%sline %d: removed %s", f"{path}, " if path else "", line, " ".join(words))
