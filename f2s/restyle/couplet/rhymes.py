"""A rhyme dictionary, by sound and stress."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from f2s.restyle.couplet.sounds import Reading, count_vowels
from f2s.restyle.couplet.text import syllables

LEXICON_COLUMNS = ("a word", "its pronunciation in IPA")

Lexicon = dict[str, list[Reading]]


def lexicon_of(rows: Iterable[Sequence[str]]) -> Lexicon:
    """By lower-case word. Phrases and parts of words are left out."""
    lexicon: Lexicon = {}
    for word, readings in rows:
        for reading in map(Reading.of, readings.split(",")):
            if reading and word.isalpha():
                lexicon.setdefault(word.lower(), []).append(reading)
    return lexicon


class RhymeDictionary:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        """A word sounds as the first lexicon that has it says."""
        self._lexicons = lexicons
        self._readings = {
            word: readings for lexicon in reversed(lexicons) for word, readings in lexicon.items()
        }
        self._by_sound: dict[str, set[str]] = defaultdict(set)
        self._by_ending: dict[str, list[Reading]] = defaultdict(list)
        for lexicon in lexicons:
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
        return self._readings.get(word) or self.predict(word)

    def predict(self, word: str) -> list[Reading]:
        """By analogy: the commonest rhyme of the words that share the longest ending, if that ending holds it."""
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
        pairs = [(one, other) for one in self.readings(first) for other in self.readings(second)]
        return first != second and any(
            {one.rhyme, one.loose} & {other.rhyme, other.loose} for one, other in pairs
        )

    def rhymes(self, word: str) -> Iterator[list[str]]:
        """Groups of words, from the surest rhymes to mere likeness of the last letters. Some may be empty."""
        own = self.readings(word)
        everywhere = [*own, *(reading for lexicon in self._lexicons for reading in lexicon.get(word, ()))]
        alike = {
            other
            for one in everywhere
            for sound in (one.rhyme, one.loose)
            for other in self._by_sound.get(sound, ())
        }
        same = {reading.whole for reading in own}  # Such as hjerta and hjärta.
        others = [
            other
            for other in sorted(alike - {word})
            if same.isdisjoint(one.whole for one in self._readings[other])
        ]
        sounds = {reading.rhyme for reading in own}
        full = {other for other in others if sounds & {reading.rhyme for reading in self._readings[other]}}
        verdicts = {other: self.verdicts(word, other) for other in others}
        undisputed = [other for other in others if all(verdicts[other])]
        yield [other for other in undisputed if other in full]
        yield [other for other in undisputed if verdicts[other]]
        yield [other for other in others if other in full]
        yield [other for other in others if self.rhyme(word, other)]
        for size in 3, 2, 1, 0:
            ending = word[-size:] if size else ""
            yield [other for other in self._readings if other.endswith(ending) and other != word]
