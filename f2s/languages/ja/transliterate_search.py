"""A joint n-gram model of (source piece, target piece), and beam search for a word's spellings."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache
from heapq import nlargest
from operator import itemgetter

from f2s.languages.ja.transliterate_mining import Spelling

Piece = tuple[str, str]
Context = tuple[Piece, ...]

_ORDER = 3
_DISCOUNT = 0.85
_BEAM = 32
_FREE_WIDTH, _WIDTH = 1e-2, 1e-4
"""How much less likely than the best a beginning may be: of any spelling, and of a real word."""
_EDGE: Piece = ("", "")
"""Stands before and after a word."""
_START = (_EDGE,) * (_ORDER - 1)


class JointModel:
    """Interpolated Kneser-Ney. Every piece must have some source text."""

    def __init__(self, spellings: Iterable[Spelling]) -> None:
        counts: defaultdict[Context, Counter[Piece]] = defaultdict(Counter)
        for spelling in spellings:
            history = _START
            for piece in [*spelling, _EDGE]:
                for start in range(_ORDER):
                    counts[history[start:]][piece] += 1
                    if counts[history[start:]][piece] > 1:  # Shorter contexts count distinct longer ones.
                        break
                history = (*history[1:], piece)
        self._counts = {context: (seen, seen.total()) for context, seen in counts.items()}
        self._pieces: dict[str, list[Piece]] = {}
        for piece in counts[()]:
            self._pieces.setdefault(piece[0], []).append(piece)
        self._longest = max(map(len, self._pieces), default=0)
        self._next = lru_cache(maxsize=1 << 15)(self._probabilities)
        self._ranked = lru_cache(maxsize=1 << 15)(self._rank)

    def search(self, word: str, prefixes: Container[str] | None = None) -> dict[str, float]:
        """Likely spellings, each with its joint probability. `prefixes` limits how they may begin."""
        stacks: list[defaultdict[tuple[str, Context], float]] = [defaultdict(float) for _ in f"{word}$"]
        stacks[0]["", _START] = 1
        for start in range(len(word)):
            beam = nlargest(_BEAM, stacks[start].items(), key=itemgetter(1))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                if (source := word[start:end]) not in self._pieces:
                    continue
                stack, floor = stacks[end], 0.0
                for (text, context), before in beam:
                    for chance, piece in self._ranked(context, source):
                        if (chance := chance * before) < floor:
                            break
                        if prefixes is None or text + piece[1] in prefixes:
                            stack[text + piece[1], (*context[1:], piece)] += chance
                            floor = max(floor, chance * (_FREE_WIDTH if prefixes is None else _WIDTH))
        found: defaultdict[str, float] = defaultdict(float)
        for (text, context), before in nlargest(2 * _BEAM, stacks[-1].items(), key=itemgetter(1)):
            found[text] += before * self._next(context, "")[0]
        return found

    def _rank(self, context: Context, source: str) -> list[tuple[float, Piece]]:
        return sorted(zip(self._next(context, source), self._pieces[source], strict=True), reverse=True)

    def _probabilities(self, context: Context, source: str) -> list[float]:
        """Of each piece that has this source."""
        pieces = self._pieces[source]
        if not context:
            seen, total = self._counts[()]
            return [seen[piece] / total for piece in pieces]
        shorter = self._next(context[1:], source)
        if context not in self._counts:
            return shorter
        seen, total = self._counts[context]
        reserved = _DISCOUNT * len(seen)
        return [
            (seen.get(piece, _DISCOUNT) - _DISCOUNT + reserved * chance) / total
            for piece, chance in zip(pieces, shorter, strict=True)
        ]
