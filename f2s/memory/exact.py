"""A known sentence's translation, with its numbers and tags brought up to date."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from f2s.markup.inline import TAG, without_tags
from f2s.memory.store import NUMBER
from f2s.text.pairs import Pair

_ENDING = re.compile(r"(?:st|nd|rd|th|er|ème)\b")


def known_translation(source: str, alike: Iterable[Pair]) -> str | None:
    """`alike` have the source's key, and the best is first. One with the same numbers is preferred."""
    numbers = _numbers(source)
    for old, target in sorted(
        alike, key=lambda pair: (_numbers(pair[0]) != numbers, pair[0].strip() != source.strip())
    ):
        if old.strip() == source.strip():
            return target.strip()
        if (tagged := _with_tags(source, old, target)) and (
            found := _with_numbers(numbers, _numbers(old), tagged)
        ):
            return found.strip()
    return None


def _numbers(text: str) -> list[str]:
    return NUMBER.findall(unicodedata.normalize("NFKC", without_tags(text)))


def _with_tags(source: str, old: str, target: str) -> str | None:
    """Each tag gives way to the one that now stands in its place."""
    if without_tags(source) == source.strip() or "</" not in source:
        return without_tags(target) if "</" in old else target
    new, before = ([match[0] for match in TAG.finditer(text)] for text in (source, old))
    if _shape(source) != _shape(old) or Counter(before) != Counter(
        match[0] for match in TAG.finditer(target)
    ):
        return None
    changes = defaultdict(set)
    for was, now in zip(before, new, strict=True):
        changes[was].add(now)
    if any(len(own) > 1 for own in changes.values()):
        return None
    return TAG.sub(lambda match: next(iter(changes[match[0]])), target)


def _shape(text: str) -> str:
    return NUMBER.sub("0", TAG.sub(lambda match: "\1" if match["slash"] else "\0", text)).replace(" ", "")


def _with_numbers(new: list[str], old: list[str], target: str) -> str | None:
    """Only where the target has each old number just as the source had, and no other word depends on it."""
    changes = dict(zip(old, new, strict=False))
    if len(new) != len(old) or [changes[was] for was in old] != new:
        return None
    outside = TAG.sub(lambda match: " " * len(match[0]), target) if "</" in target else target
    if new != old and not changes.keys() >= set(NUMBER.findall(outside)):
        return None  # Another number may follow from one that has changed, as a year does from an era's.
    found = [match for match in NUMBER.finditer(outside) if changes.get(match[0], match[0]) != match[0]]
    if Counter(match[0] for match in found) != Counter(was for was in old if changes[was] != was):
        return None
    for match in reversed(found):
        was, now = match[0], changes[match[0]]
        marks = [set(number) - set("0123456789") for number in (was, now)]
        if "1" in (was, now) or marks[1] - marks[0] or _ENDING.match(target, match.end()):
            return None
        target = target[: match.start()] + now + target[match.end() :]
    return target
