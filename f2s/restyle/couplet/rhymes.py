"""A rhyme dictionary, by sound and stress."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from f2s.errors import UserError
from f2s.restyle.couplet.sounds import Reading, count_vowels
from f2s.restyle.couplet.text import modern, spelt_tail, syllables
from f2s.text.lines import read_lines

_CHOICE = 4
"""With this many rhymes that two lexicons confirm, those that rest on one are not needed."""

Lexicon = dict[str, list[Reading]]


def read_lexicon(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    """Rows of a word and its IPA. Real lexicons have words without any, which are left out."""
    cells = (line.split("\t")[:2] for line in read_lines(path, encoding))
    rows = [[normalize("NFC", cell).strip() for cell in row] for row in cells if len(row) == 2]
    words = (word for word, _ in _entries(rows))
    first = next(words, None)
    if all(word == first for word in words):
        raise UserError(
            f"{path} is not a lexicon: expected lines of a word, a tab, and its pronunciation in IPA"
        )
    return rows


def lexicon_of(rows: Iterable[Sequence[str]]) -> Lexicon:
    lexicon: Lexicon = {}
    for word, reading in _entries(rows):
        lexicon.setdefault(word, []).append(reading)
    return lexicon


def _entries(rows: Iterable[Sequence[str]]) -> Iterator[tuple[str, Reading]]:
    """In lower case. Phrases, parts of words and spelt-out letters are left out."""
    for word, readings in rows:
        if word.isalpha() and syllables(word):
            yield from ((word.lower(), one) for one in map(Reading.of, readings.split(",")) if one)


class RhymeDictionary:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        """A word sounds as the first lexicon that has it says."""
        self._lexicons = lexicons
        self._readings = {
            word: readings for lexicon in reversed(lexicons) for word, readings in lexicon.items()
        }
        for depth, lexicon in enumerate(lexicons):  # An old spelling misleads rules such as eSpeak's.
            for word in lexicon:
                trusted = [other[modern(word)] for other in lexicons[:depth] if modern(word) in other]
                if trusted and self._readings[word] is lexicon[word]:
                    self._readings[word] = trusted[0]
        self._by_sound: dict[str, set[str]] = defaultdict(set)
        self._by_ending: dict[str, list[Reading]] = defaultdict(list)
        for lexicon in *lexicons, self._readings:
            for word, readings in lexicon.items():
                for reading in readings:
                    self._by_sound[reading.rhyme].add(word)
                    self._by_sound[reading.loose].add(word)
        for word, readings in self._readings.items():
            for start in range(len(word)):
                self._by_ending[word[start:]].append(readings[0])

    def __contains__(self, word: str) -> bool:
        return word in self._readings

    def readings(self, word: str) -> list[Reading]:
        return self._readings.get(word) or self._readings.get(modern(word)) or self.predict(word)

    def predict(self, word: str) -> list[Reading]:
        """By analogy: the commonest rhyme of the words with the longest shared ending that holds one."""
        for ending in (word[start:] for start in range(max(len(word) - 20, 0), len(word))):
            like = [
                one for one in self._by_ending.get(ending, ()) if count_vowels(one.loose) <= syllables(ending)
            ]
            if like:
                sound = Counter(one.loose for one in like).most_common(1)[0][0]
                return [Reading("", "", sound, sound)]
        return []

    def verdicts(self, first: str, second: str) -> list[bool]:
        """For each lexicon that has both words, whether it writes them alike from their main stress on."""
        return [
            first != second
            and any(one.tail == other.tail for one in lexicon[first] for other in lexicon[second])
            for lexicon in self._lexicons
            if first in lexicon and second in lexicon
        ]

    def rhyme(self, first: str, second: str) -> bool:
        """Whether the two rhyme on their last stress, main or secondary."""
        return first != second and bool(self._endings(first) & self._endings(second))

    def _endings(self, word: str) -> set[str]:
        return {sound for reading in self.readings(word) for sound in (reading.rhyme, reading.loose)}

    def rhymes(self, word: str, further: Iterable[str] = ()) -> Iterator[list[str]]:
        """Groups of words, from the surest rhymes to mere likeness of the last letters. Some may be empty.

        Of the `further` words, those that no lexicon has are judged by spelling, and then by predicted sound.
        """
        others, sounds = self._alike(word), {reading.rhyme for reading in self.readings(word)}
        verdicts = {other: self.verdicts(word, other) for other in others}
        undisputed = [other for other in others if all(verdicts[other])]
        full = [other for other in undisputed if any(one.rhyme in sounds for one in self._readings[other])]
        if len(confirmed := [other for other in full if len(verdicts[other]) > 1]) >= _CHOICE:
            yield confirmed
        yield full
        yield [other for other in undisputed if verdicts[other]]
        unlisted = [
            other for other in further if other.endswith(word[-1]) and other.isalpha() and other not in self
        ]
        endings = self._endings(word)
        for size in sorted(set(map(count_vowels, endings)), reverse=True):
            tail = spelt_tail(word, size)
            yield [
                other for other in unlisted if modern(other).endswith(tail) and not _is_repeat(word, other)
            ]
        unlisted = [other for other in unlisted if other.endswith(word[-2:])]
        for group in [*undisputed, *unlisted], others:
            yield [other for other in group if endings & self._endings(other) and not _is_repeat(word, other)]
        for ending in word[-3:], word[-2:], word[-1:]:
            yield [
                other for other in self._readings if other.endswith(ending) and not _is_repeat(word, other)
            ]
        yield [other for other in self._readings if other != word]

    def _alike(self, word: str) -> list[str]:
        """Words that end in its sound by any reading, but not its other spellings: hjerta for hjärta."""
        own = self.readings(word)
        every = [*own, *(reading for lexicon in self._lexicons for reading in lexicon.get(word, ()))]
        found = {
            other
            for one in every
            for sound in (one.rhyme, one.loose)
            for other in self._by_sound.get(sound, ())
        }
        same = {reading.whole for reading in own}
        return [
            other
            for other in sorted(found)
            if not _is_repeat(word, other) and same.isdisjoint(one.whole for one in self._readings[other])
        ]


def _is_repeat(word: str, other: str) -> bool:
    """The same word in any spelling, alone or at the end of a compound."""
    short, long = sorted((modern(one).replace("ä", "e") for one in (word, other)), key=len)
    is_compound = len(short) > 3 and long.endswith(short) and syllables(long) > syllables(short)
    return short == long or is_compound
