"""Bringing a corpus's spelling to that of another text, where the two write one sound in two ways."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

Change = tuple[str, str]

_LONGEST_WORD, _CANDIDATES, _MOST_CHANGES = 30, 200, 30
_RARER = 2.5
"""How many times as often we must use it."""
_EVIDENCE = 15
"""The least that a change must gain in nats, unless they lack a letter altogether."""


def learn_changes(ours: Mapping[str, int], theirs: Mapping[str, int]) -> list[Change]:
    """Replacements of one or two letters, in their order. Both texts are given as counts of words.

    One is taken if they use what it replaces far less than we do, and their words become likelier by it.
    """
    ours, theirs = ({word: count for word, count in own.items() if _is_plain(word)} for own in (ours, theirs))
    changes: list[Change] = []
    candidates = _candidates(ours, theirs)
    while candidates and len(changes) < _MOST_CHANGES:
        gains = {change: _gain(change, ours, theirs) for change in candidates}
        letters = set("".join(theirs))
        sure = [
            one for one, gain in gains.items() if gain >= (_EVIDENCE if letters.issuperset(one[0]) else 2)
        ]
        if not sure:
            break
        changes.append(best := max(sure, key=gains.__getitem__))
        ours, candidates = _changed(ours, best), [change for change in candidates if gains[change] > 0]
    return changes


def respelt(word: str, changes: Sequence[Change]) -> str:
    """Names stay as they are."""
    for change in changes if _is_plain(word) else ():
        word = word.replace(*change) or word
    return word


def _is_plain(word: str) -> bool:
    return (
        len(word) <= _LONGEST_WORD
        and word[0].isalpha()
        and word == word.lower()
        and not any(char.isascii() and not char.isalpha() for char in word)
    )


def _changed(counts: Mapping[str, int], change: Change) -> Counter[str]:
    result: Counter[str] = Counter()
    for word, count in counts.items():
        result[word.replace(*change)] += count
    return result


def _gain(change: Change, ours: Mapping[str, int], theirs: Mapping[str, int]) -> float:
    lost = {word: count for word, count in ours.items() if change[0] in word}
    won = _changed(lost, change)
    return sum(
        math.log1p(ours.get(word, 0) - lost.get(word, 0) + won[word]) - math.log1p(ours.get(word, 0))
        for word in theirs.keys() & {*lost, *won}
        if len(word) > 2
    )


def _candidates(ours: Mapping[str, int], theirs: Mapping[str, int]) -> list[Change]:
    """What parts the most pairs of words that are otherwise alike."""
    middles = defaultdict(list)
    for word in theirs:
        for frame, middle in _cuts(word, (0, 1, 2)):
            middles[frame].append(middle)
    our_rates, their_rates = _rates(ours), _rates(theirs)
    votes = Counter(
        (old, new)
        for word in ours
        for frame, old in _cuts(word, (1, 2))
        if our_rates[old] > _RARER * their_rates.get(old, 0)
        for new in middles.get(frame, ())
        if _may_be_spelling(old, new)
    )
    return sorted(votes, key=lambda change: (-votes[change], len(change[0]), change))[:_CANDIDATES]


def _may_be_spelling(old: str, new: str) -> bool:
    """To add a letter, to drop one or to change two is more likely another morpheme."""
    if new in old:
        return old == 2 * new or (old[:-1] == new and bool(unicodedata.combining(old[-1])))
    return old not in new and (len(old + new) < 4 or old[0] == new[0] or old[1] == new[1])


def _rates(words: Collection[str]) -> dict[str, float]:
    """The share of the words that have each letter, and each pair."""
    counts = Counter(part for word in words for part in {*word, *map("".join, pairwise(word))})
    return {part: count / len(words) for part, count in counts.items()}


def _cuts(word: str, sizes: Iterable[int]) -> Iterator[tuple[str, str]]:
    for size in sizes:
        for at in range(len(word) - size + 1) if len(word) - size > 1 else ():
            yield f"{word[:at]} {word[at + size :]}", word[at : at + size]
