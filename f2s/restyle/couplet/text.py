"""Words and tokens of Swedish text."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, Self

import regex

from f2s.neural.hub import extra
from f2s.restyle.settings import Method

MARKS = ",;:!?."
SPECIAL = ("<line>", "<forward>", "<backward>")
_WORD = regex.compile(rf"\p{{Latin}}+(?:['’-]\p{{Latin}}+)*[{MARKS}]?")
_VOWEL = regex.compile("[aeiouyåäöéü]", regex.IGNORECASE)


def words_of(line: str) -> list[str]:
    """Each keeps a mark that follows it, except the last. The line's first letter is made small."""
    words: list[str] = _WORD.findall(line)
    if words:
        words[0] = words[0].lower()
        words[-1] = words[-1].rstrip(MARKS)
    return words


def bare(word: str) -> str:
    return word.rstrip(MARKS).lower()


def last_word(line: str) -> str:
    """Of a word with a hyphen, the part after it."""
    return bare(_WORD.findall(line)[-1]).rpartition("-")[2]


@lru_cache(1 << 18)
def modern(word: str) -> str:
    """A guess at the spelling since 1906: hvad, öfver, lif and godt are vad, över, liv and gott."""
    word = regex.sub(r"^hv|fv|(?<=[aeiouyåäölr])f(?=[ds]?$)", "v", word).replace("qv", "kv")
    return regex.sub(r"(?<=[nlr])dt", "t", word).replace("dt", "tt")


def syllables(text: str) -> int:
    return len(_VOWEL.findall(text))


def spelt_tail(word: str, size: int) -> str:
    """The modern spelling of the last `size` syllables, from the first of their vowels."""
    vowels = [match.start() for match in _VOWEL.finditer(modern(word))]
    return modern(word)[min(vowels[-size:], default=0) :]


def fingerprint(words: Iterable[str]) -> str:
    """The same for lines that differ only in case and punctuation."""
    letters = "".join(filter(str.isalpha, "".join(words))).lower()
    return hashlib.blake2s(letters.encode(), digest_size=6).hexdigest()


class Pieces:
    """Subword tokens. Each word is cut by itself, so it has the same tokens whichever way a line is read."""

    def __init__(self, tokenizer: Any) -> None:
        """Takes a Tokenizer of the library tokenizers."""
        tokenizer.add_special_tokens(list(SPECIAL))
        tokenizer.no_padding()
        self.tokenizer, self.size = tokenizer, tokenizer.get_vocab_size()
        self.end_of_line, *starts = map(tokenizer.token_to_id, SPECIAL)
        self.starts: dict[Method, int] = dict(zip(("forward", "backward"), starts, strict=True))
        self.of_word = lru_cache(1 << 18)(self._of_word)

    @classmethod
    def learn(cls, words: Iterable[str], size: int) -> Self:
        """Byte pair encoding, in which any text can be written."""
        library = extra("tokenizers")
        tokenizer = library.Tokenizer(library.models.BPE())
        tokenizer.pre_tokenizer = library.pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = library.decoders.ByteLevel()
        alphabet = library.pre_tokenizers.ByteLevel.alphabet()
        trainer = library.trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
        tokenizer.train_from_iterator((" " + word for word in words), trainer)
        return cls(tokenizer)

    def _of_word(self, word: str) -> list[int]:
        return list(self.tokenizer.encode(" " + word, add_special_tokens=False).ids)

    def encode(self, lines: Iterable[Sequence[str]], method: Method) -> list[int]:
        """Going backward, the lines keep their order, and each has its words from last to first."""
        tokens = [self.starts[method]]
        for words in lines:
            for word in words if method == "forward" else reversed(words):
                tokens += self.of_word(word)
            tokens.append(self.end_of_line)
        return tokens

    def words(self, tokens: Sequence[int]) -> list[str]:
        return list(_WORD.findall(self.tokenizer.decode(tokens)))
