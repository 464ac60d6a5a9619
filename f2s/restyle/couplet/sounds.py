"""Swedish pronunciations in IPA, as lexicons of different conventions write them."""

import re
from dataclasses import dataclass
from typing import Self

_VOWELS = "aeiouyäæøœɑɔəɛɜɪɵɶʉʊʏ"
_VOWEL = re.compile(f"[{_VOWELS}]")
_NOISE = re.compile(r"[\s¹²/\[\].‿\u0300-\u036f]")
_INFLECTION = re.compile("[aeəɛ][nrst]?")
"""eSpeak gives a secondary stress to such endings, but they carry no rhyme."""
_PLAIN = str.maketrans(
    {
        **dict(zip("äæəɛɜɪʏʊɔɑɵœɶɡɾɹʃ", "eeeeeiyuoaʉøøgrrɧ", strict=True)),
        **{"ʈ": "rt", "ɖ": "rd", "ɳ": "rn", "ɭ": "rl", "ʂ": "rs", "ː": ""},
    }
)


@dataclass(frozen=True)
class Reading:
    whole: str
    """All the sounds, in plain form: without the distinctions that lexicons disagree on."""
    tail: str
    """From the vowel with the main stress, as the lexicon writes it."""
    rhyme: str
    """The same in plain form, but with that vowel's length."""
    loose: str
    """In plain form from the last vowel that is long or has any stress, as in the last part of a compound."""

    @classmethod
    def of(cls, ipa: str) -> Self | None:
        """None if it has no vowel. Without a mark, the stress is at the last long sound, or else first."""
        marked = _NOISE.sub("", ipa.replace(":", "ː").replace("'", "ˈ").replace("sx", "ɧ"))
        vowels = [match.start() for match in _VOWEL.finditer(marked)]
        if not vowels:
            return None

        def after(place: int) -> int:
            return next((vowel for vowel in vowels if vowel >= place), vowels[-1])

        long = max((vowel for vowel in vowels if vowel < marked.rfind("ː")), default=vowels[0])
        main = after(marked.rindex("ˈ")) if "ˈ" in marked else long
        second = after(marked.rfind("ˌ"))
        last = max(main, long, main if _INFLECTION.fullmatch(marked[second:]) else second)
        return cls(
            _plain(marked), re.sub("[ˈˌ]", "", marked[main:]), _rhyme(marked[main:]), _rhyme(marked[last:])
        )


def _plain(sounds: str) -> str:
    return re.sub(r"(.)\1+", r"\1", re.sub("[ˈˌ]", "", sounds).translate(_PLAIN))


def _rhyme(tail: str) -> str:
    """Short e and ä sound alike, and long ones do not."""
    if tail[1:2] != "ː":
        return _plain(tail)
    return ("ɛ" if tail[0] in "äæɛ" else _plain(tail[0])) + "ː" + _plain(tail[2:])


def count_vowels(sounds: str) -> int:
    return len(_VOWEL.findall(sounds))
