"""Tokens back to ordinary text. They may have been copied from any language."""

from collections.abc import Sequence
from itertools import pairwise

import regex

from f2s.text.punctuation import (
    CLOSERS,
    CONNECTORS,
    CURRENCIES,
    LEADING,
    MARKED,
    PERCENTS,
    PUNCTUATION,
    SENTENCE_ENDS,
    TRAILING,
    UNITS,
    WIDE_CONNECTORS,
    unmarked,
)
from f2s.text.scripts import CJK

_ENGLISH_PUNCTUATION = dict(
    zip("、，。．！？：；（）［］【】〔〕％」』》", ',,..!?:;()[][]()%"""', strict=True)
)
_ENGLISH_PUNCTUATION |= dict.fromkeys("「『《", '"@')
_EXCLAMATIONS = regex.compile(r"[.!?！？]+")
_WIDE_PUNCTUATION = regex.compile(rf"[[\u3000-\u303f\uff00-\uff65・“”‘’…‥—―·]--[{CJK}]]", regex.V1)
_NATIVE = regex.compile(f"[{CJK}]")
_SET_APART = regex.compile(r"[a-z_\\|@=<>\[\]&:\p{Sm}]|[A-Z]{4}")


def join_spaced(tokens: Sequence[str]) -> str:
    tokens = [_ENGLISH_PUNCTUATION.get(token, token) for token in tokens]
    if '"@' not in tokens and (quotes := [at for at, token in enumerate(tokens) if token == '"']):
        for at in quotes[:-1:2]:  # No quote is marked as opening, as in other tokenisers' output.
            tokens[at] = '"@'
    text = [unmarked(token) for token in tokens[:1]]
    for before, token in pairwise(tokens):
        if token == "." and before.endswith(".") and before[0].isalpha():
            continue  # An abbreviation's full stop serves for the sentence too.
        text += ["" if _touch(before, token) else " ", unmarked(token)]
    return "".join(text)


def join_unspaced(tokens: Sequence[str]) -> str:
    text = [unmarked(token) for token in tokens[:1]]
    for before, token in pairwise(tokens):
        text += [" " if _spaced_in_cjk(before, token) else "", unmarked(token)]
    return "".join(text)


def _touch(before: str, token: str) -> bool:
    """Whether English has no space between two tokens."""
    return (
        before in LEADING
        or token in TRAILING
        or not WIDE_CONNECTORS.isdisjoint((before, token))
        or (before in MARKED and MARKED[before][2])
        or (token in MARKED and MARKED[token][1])
        or (before in CURRENCIES and token[0].isdigit())
        or (token in PERCENTS and before[-1].isdigit())
        or bool(_EXCLAMATIONS.fullmatch(token))
    )


def _spaced_in_cjk(before: str, token: str) -> bool:
    if _touch(before, token) or _WIDE_PUNCTUATION.match(before[-1]) or _WIDE_PUNCTUATION.match(token):
        return False
    if before in CONNECTORS or token in CONNECTORS:
        return True
    if token in UNITS and before[-1].isdigit():
        return False
    if _NATIVE.match(before[-1]):
        return _is_set_apart(token)
    if _NATIVE.match(token):
        return _is_set_apart(before) or before in SENTENCE_ENDS or before == ":"
    return not (token in LEADING and before[-1].isdigit()) and not (before in CLOSERS and token[0].isdigit())


def _is_set_apart(token: str) -> bool:
    """Latin words and code have spaces between them and native text. Numbers, units and initials do not."""
    return token not in PUNCTUATION and token not in UNITS and bool(_SET_APART.search(token))
