"""Rules can open a bracket and never close it, or the other way round. This mends that."""

from collections import Counter
from collections.abc import Sequence

from f2s.text.punctuation import COMMAS, SENTENCE_ENDS

_CLOSER = dict(zip("([{“«（［｛「『【〔〈《", ")]}”»）］｝」』】〕〉》", strict=True)) | {'"@': '"'}
_WIDE = str.maketrans("（）［］｛｝", "()[]{}")


def balanced(tokens: Sequence[str], source: Sequence[str]) -> list[str]:
    """Drop each closer that closes nothing, and close what is open at the end of its clause.

    A closer gets its opener's width. If the source's own brackets do not pair, as in "1)", nothing changes.
    """
    if _unpaired(source):
        return list(tokens)
    loose, result = _unpaired(tokens), list[str]()
    owed: list[tuple[str, bool]] = []  # Each open bracket's closer, and whether it must be made up.

    def end_clause() -> None:
        while owed and owed[-1][1]:
            closer, _ = owed.pop()
            if _CLOSER.get(result[-1]) == closer:
                result.pop()
            else:
                result.append(closer)

    for at, token in enumerate(tokens):
        if token in _CLOSER:
            owed.append((_CLOSER[token], at in loose))
        elif at in loose:
            continue
        elif token in _CLOSER.values():
            end_clause()
            token, _ = owed.pop()
        elif token in COMMAS or token in SENTENCE_ENDS:
            end_clause()
        result.append(token)
    end_clause()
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
