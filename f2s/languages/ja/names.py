"""Which words of a Japanese sentence are names, and how to read those that MeCab cuts up."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import regex

from f2s.decode.marks import Offer
from f2s.languages.ja.romanise import romanise
from f2s.languages.ja.segmenter import analyse_japanese
from f2s.languages.ja.unidic import entry
from f2s.unknown.steps import Role

_SAMPLE = 300
_KANJI = regex.compile(r"\p{Han}")
_SYLLABLE_END = regex.compile("(?<=[aiueo])(?!$|n(?![aiueoy]))|(?<=n)(?![aiueoy]|$)")
_READINGS = 3
_LIKE_A_NAME = 3
"""A kanji that fewer known given names have is less likely to be part of one."""

Readings = dict[str, dict[str, float]]
"""For a kanji and its place in a given name, such as 仲0, how many names have each of its readings."""


def roles(tokens: Sequence[str]) -> list[Role]:
    """UniDic lacks many names, but what stands before a given name or after a surname is one too."""
    kinds = [[], *(fields[1:4] for fields in analyse_japanese(tokens)), []]
    found = []
    for at, token in enumerate(tokens):
        before, own, after = kinds[at : at + 3]
        if "名" in after and "名" not in own:
            found.append(Role.SURNAME)
        else:
            found.append(
                Role.NAME if "固有名詞" in own or "姓" in before or entry(token).is_name else Role.WORD
            )
    return found


def has_capital_surnames(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> bool:
    """Whether the English of a corpus mostly writes a full name as Hachiro IKI, as KFTT does."""
    votes = (
        name.upper() in english
        for japanese, english in pairs
        for word, role in zip(japanese, roles(japanese), strict=True)
        if role is Role.SURNAME and (name := romanise(word)) and {name.upper(), name.title()} & set(english)
    )
    sample = list(islice(votes, _SAMPLE))
    return 2 * sum(sample) > len(sample)


def learn_readings(words: Iterable[str]) -> Readings:
    """From the given names of two kanji that UniDic has, by EM over where to cut each."""
    names = [(word, romanise(word)) for word in words if len(word) == 2 and entry(word).person == "名"]
    cuts = [
        [
            ((f"{word[0]}0", sound[: cut.start()]), (f"{word[1]}1", sound[cut.start() :]))
            for cut in _SYLLABLE_END.finditer(sound)
        ]
        for word, sound in names
        if all(map(_KANJI.match, word))
    ]
    counts: dict[tuple[str, str], float] = defaultdict(lambda: 1)
    for _ in range(4):
        old, counts = counts, defaultdict(float)
        for own in cuts:
            odds = [old[first] * old[second] for first, second in own]
            for parts, one in zip(own, odds, strict=True):
                for part in parts:
                    counts[part] += one / sum(odds)
    readings: Readings = defaultdict(dict)
    for (kanji, sound), count in counts.items():
        if count > 0.5:
            readings[kanji][sound] = round(count, 1)
    return dict(readings)


def full_names(tokens: Sequence[str], readings: Readings, capitals: bool) -> Iterator[Offer]:
    """A surname and two kanji, wherever MeCab has cut them. `capitals` are for the surname."""
    for end, size in product(range(2, len(tokens) + 1), (2, 3, 4)):
        text = "".join(run := tokens[max(end - size, 0) : end])
        if len(run) < size or len(run[-1]) == 2 or not 3 <= len(text) <= 5:
            continue
        surname, odds = text[:-2], _given_names(text[-2:], readings)
        if not (odds and entry(surname).person == "姓" and (family := romanise(surname))):
            continue
        best = sorted(odds, key=odds.__getitem__, reverse=True)[:_READINGS]
        values = [[1, math.log(odds[name])] for name in best]
        yield Offer(
            end - size, end, [[name, family.upper() if capitals else family.title()] for name in best], values
        )
        if len(run[-1]) == len(run[-2]) == 1:
            yield Offer(end - 2, end, [[name] for name in best], values)


def _given_names(kanji: str, readings: Readings) -> dict[str, float]:
    first, second = (readings.get(f"{one}{place}", {}) for place, one in enumerate(kanji))
    total = (sum(first.values()) + _LIKE_A_NAME) * (sum(second.values()) + _LIKE_A_NAME)
    return {(a + b).title(): x * y / total for (a, x), (b, y) in product(first.items(), second.items())}
