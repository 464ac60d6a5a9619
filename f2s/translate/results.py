"""What a translation holds, and how those of a long line's pieces are joined."""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from f2s.decode.decoder import Application


@dataclass(frozen=True)
class Hypothesis:
    text: str
    score: float
    features: dict[str, float]


@dataclass(frozen=True)
class Details:
    source: list[str]
    target: list[str]
    """The tokens that the decoder read and wrote, before unknown words, case and spacing were put right."""
    alignment: list[tuple[int, int]]
    """Places in those two, from 0."""
    derivation: list[Application]
    """Children come before their parents. Each piece of the line has a top rule."""

    @classmethod
    def join(cls, pieces: Iterable["Details"]) -> "Details":
        whole = cls([], [], [], [])
        for piece in pieces:
            read, written, rules = len(whole.source), len(whole.target), len(whole.derivation)
            whole.source.extend(piece.source)
            whole.target.extend(piece.target)
            whole.alignment.extend((i + read, j + written) for i, j in piece.alignment)
            whole.derivation.extend(
                replace(
                    rule,
                    begin=rule.begin + read,
                    end=rule.end + read,
                    children=[child + rules for child in rule.children],
                    links=[(i + read, j + written) for i, j in rule.links],
                )
                for rule in piece.derivation
            )
        return whole


@dataclass(frozen=True)
class Translation:
    text: str
    score: float
    """The decoder's or, with reranking, the reranker's."""
    features: dict[str, float]
    unknown: list[str]
    """The source words that no rule translated, other than glossary terms, URLs, numbers and the like."""
    removed: list[str]
    """The words that were taken out of English text, for want of any way to write them in Latin letters."""
    doubts: list[str]
    """Each quantity or negation that may be missing from the text, or added to it."""
    fallbacks: int
    """How many of the line's pieces had no parse."""
    choices: dict[str, str]
    """The text as chosen by "decoder" alone and, with a reranker, by its "lm" and by "all" its models."""
    nbest: list[Hypothesis]
    """All different, and this translation first."""
    details: Details | None
    from_memory: bool = False
    """Whether a translation memory gave the text, or a sentence of it. The rest is then the decoder's."""


@dataclass(frozen=True)
class Candidate:
    """A hypothesis that is still tokens."""

    tokens: list[str] = field(default_factory=list)
    score: float = 0
    features: dict[str, float] = field(default_factory=dict)


def best_combinations(pieces: Sequence[Sequence[Candidate]], count: int) -> list[Candidate]:
    """The best ways to take one candidate from each piece. Each piece's are in order, best first."""
    best: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0, ())]  # A loss, and the pieces that cause it.
    for at, own in enumerate(pieces):
        further = (
            (loss + own[0].score - own[rank].score, (*changes, (at, rank)))
            for place, (loss, changes) in enumerate(best, 1)
            for rank in range(1, min(len(own), count // place))
        )
        best = heapq.nsmallest(count, [*best, *further])
    return [
        _join([own[ranks.get(at, 0)] for at, own in enumerate(pieces)])
        for ranks in (dict(changes) for _, changes in best)
    ]


def _join(parts: Sequence[Candidate]) -> Candidate:
    features: Counter[str] = Counter()
    for part in parts:
        features.update(part.features)
    tokens = [token for part in parts for token in part.tokens]
    return Candidate(tokens, sum(part.score for part in parts), dict(features))
