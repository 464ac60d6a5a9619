"""Rules can open a bracket and never close it, or the other way round. This mends that."""

from collections import Counter
from collections.abc import Sequence

from f2s.text.punctuation import COMMAS, SENTENCE_ENDS

_CLOSER = dict(zip("([{“«（［｛「『【〔〈《", ")]}”»）］｝」』】〕〉》", strict=True)) | {'"@': '"'}
_WIDE = str.maketrans("（）［］｛｝", "()[]{}")


def balanced(tokens: Sequence[str], source: Sequence[str]) -> list[str]:
    """Drop each closer that closes nothing, and close what is open at the end of its clause.

    If the source's own brackets do not pair, as in "1)", nothing changes.
    """
    loose = _unpaired(tokens)
    if not loose or _unpaired(source):
        return list(tokens)
    result: list[str] = []
    owed: list[tuple[str, int]] = []  # Closers, each with the depth at which it is due.
    depth = 0
    for at, token in enumerate([*tokens, None]):
        is_closer = token in _CLOSER.values() and at not in loose
        ends_clause = token is None or is_closer or token in COMMAS or token in SENTENCE_ENDS
        while ends_clause and owed and owed[-1][1] == depth:
            closer, _ = owed.pop()
            if _CLOSER.get(result[-1]) == closer:
                result.pop()
            else:
                result.append(closer)
        if token is None or (at in loose and token not in _CLOSER):
            continue
        if at in loose:
            owed.append((_CLOSER[token], depth))
        else:
            depth += (token in _CLOSER) - is_closer
        result.append(token)
    return result or list(tokens)


def _unpaired(tokens: Sequence[str]) -> set[int]:
    """A closer takes the nearest opener of its kind. Those opened since then stay unpaired."""
    loose, opened = set(), list[tuple[int, str]]()
    counts: Counter[str] = Counter()
    for at, token in enumerate(tokens):
        kind = _CLOSER.get(token, token).translate(_WIDE)
        if token in _CLOSER:
            opened.append((at, kind))
            counts[kind] += 1
        elif counts[kind]:
            while (last := opened.pop())[1] != kind:
                loose.add(last[0])
                counts[last[1]] -= 1
            counts[kind] -= 1
        elif token in _CLOSER.values():
            loose.add(at)
    return loose | {at for at, _ in opened}
