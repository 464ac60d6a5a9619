"""What a corpus shows of how its language is written: its letters, its capitals and its subwords."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import regex
from pydantic import BaseModel, ConfigDict, ValidationError

from f2s.errors import UserError
from f2s.languages import language
from f2s.text.lines import unreadable, write_lines
from f2s.text.normalise import normalise
from f2s.text.scripts import has_spaces
from f2s.text.subwords import Subwords

_APOSTROPHE = "\u02bc"
_MARKS = {
    _APOSTROPHE: "'’‘´`\u02bc\ua78c",
    **{
        "\u1690": "+",
        "\u02d0": ":",
        "\ua78f": "·",
        "\u1691": "\u0f0b",
        "\u1692": "@",
        "\u1693": "~",
        "\u02c6": "^",
    },
}
"""The marks that may be letters, under a real letter that stands for them in tokens."""
_INSIDE_ONLY = ":·"
_SHARE = 0.005
"""Of the words, the share that must have a mark between two letters."""
_LETTER = r"[\p{L}\p{M}]"
_PLAIN = r"[\p{Ll}\p{Lo}\p{M}]"
_ADDRESS = regex.compile(r"\S*(?:[/_=]|\w\.\w)\S*")
_FIRST_LETTER = regex.compile(r"[\p{Lu}\p{Ll}]")


class Orthography(BaseModel):
    """The default changes nothing."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", extra="forbid")

    letters: dict[str, str] = {}
    """For each stand-in that is in use, the mark that is written for it."""
    capitals: bool = True
    """Whether a sentence starts with one."""
    spaced: bool = True
    subwords: bytes = b""
    """A SentencePiece model."""

    @classmethod
    def learn(cls, corpus: Sequence[str], dev: Sequence[str], lang: str) -> Self:
        """All but the subwords, from samples of raw text. Where the two differ, dev's habits win."""
        texts = [_ADDRESS.sub(" ", "\n".join(map(normalise, lines))) for lines in (dev, corpus)]
        letters = {}
        for letter, marks in _MARKS.items():
            inside = regex.compile(f"(?<={_PLAIN})[{regex.escape(marks)}](?={_PLAIN})")
            counts = [Counter(inside.findall(text)) for text in texts]
            is_letter = any(
                own.total() > _SHARE * len(text.split()) + 4 for own, text in zip(counts, texts, strict=True)
            )
            if is_letter and not (letter == _APOSTROPHE and language(lang).has_elision):
                # Normalising has made some curly apostrophes straight.
                raw = next(
                    filter(None, (Counter(inside.findall("\n".join(lines))) for lines in (dev, corpus))),
                    Counter(marks[0]),
                )
                letters[letter] = raw.most_common(1)[0][0]
        firsts = [match[0] for line in dev or corpus if (match := _FIRST_LETTER.search(line))]
        return cls(
            letters=letters,
            capitals=2 * sum(map(str.isupper, firsts)) >= len(firsts),
            spaced=has_spaces(corpus),
        )

    def save(self, path: Path) -> None:
        write_lines(path, [self.model_dump_json(indent=2)])

    @classmethod
    def load(cls, path: Path | None) -> Self:
        if not path:
            return cls()
        try:
            with unreadable(path):
                loaded = cls.model_validate_json(path.read_bytes())
            loaded.split(["a"])
            loaded.read("a")
        except (ValidationError, RuntimeError, KeyError):
            raise UserError(f"{path} is damaged, or is not what f2s train-orthography writes") from None
        return loaded

    def read(self, line: str) -> str:
        """Raw text with a real letter for each mark that is one, so that it stays in its word."""
        for letter, pattern in self._patterns:
            line = pattern.sub(letter, line)
        return line

    def write(self, text: str) -> str:
        for letter, mark in self.letters.items():
            text = text.replace(letter, mark)
        return text

    def split(self, tokens: Iterable[str]) -> list[str]:
        return (
            [piece for token in tokens for piece in self._subwords.split(token)]
            if self.subwords
            else list(tokens)
        )

    @cached_property
    def _subwords(self) -> Subwords:
        return Subwords(self.subwords)

    @cached_property
    def _patterns(self) -> list[tuple[str, regex.Pattern[str]]]:
        def pattern(marks: str) -> str:
            one = f"[{regex.escape(marks)}]"
            if marks in _INSIDE_ONLY:
                return f"(?<={_LETTER}){one}(?={_LETTER})"
            # Some corpora have been through a tokeniser that set each apostrophe apart.
            loose = f"|(?<={_LETTER}) {one} (?={_PLAIN})" * ("'" in marks)
            return f"(?<={_LETTER}{one}{{0,3}}){one}|{one}(?={one}{{0,3}}{_LETTER}){loose}"

        return [(letter, regex.compile(pattern(_MARKS[letter]))) for letter in self.letters]

    def __getstate__(self) -> dict[str, object]:
        return {
            **super().__getstate__(),
            "__dict__": {name: getattr(self, name) for name in type(self).model_fields},
        }
