"""A document is its own text, with some stretches that give way to translations."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from f2s.errors import UserError
from f2s.files import atomic_path
from f2s.languages import language
from f2s.markup.nodes import Segment
from f2s.text.lines import COMPRESSED, name_of, unreadable

MAX_BYTES = 500_000_000


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    encoding: str

    @classmethod
    def open(cls, path: Path | None, encoding: str) -> Self:
        with (
            unreadable(name_of(path)),
            COMPRESSED.get(path.suffix, open)(path, "rb") if path else sys.stdin.buffer as file,
        ):
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise UserError(f"{name_of(path)} is larger than the limit of {MAX_BYTES:,} bytes for a document")
        return cls(name_of(path), data, encoding)

    def decoded(self) -> str:
        """A byte order mark stays, unless the codec writes its own."""
        try:
            return self.data.decode(self.encoding)
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise UserError(
                f"{self.name}, line {line}: not valid {self.encoding}. "
                "Name the file's encoding with --encoding"
            ) from None
        except LookupError:
            raise UserError(f"{self.name}: unknown encoding {self.encoding!r}") from None


class Slot(NamedTuple):
    """Slots that begin at one place are written in their order."""

    begin: int
    end: int
    source: str | Segment
    """A string is read as a line is."""
    write: Callable[[str], str] = str
    """From its translation to what stands in the file."""


@dataclass(frozen=True)
class Document:
    name: str
    text: str
    encoding: str
    slots: Sequence[Slot]
    has_references: bool = False
    """Whether a character that the encoding lacks can be written as &#233; is."""
    edits: Sequence[tuple[int, int, str]] = field(default_factory=list)
    """Other stretches that change, if anything is translated."""

    def written(self, translations: Iterable[str | None]) -> bytes:
        """A slot with None stays as it is."""
        edits = [
            (slot.begin, slot.end, slot.write(text))
            for slot, text in zip(self.slots, translations, strict=True)
            if text is not None
        ]
        parts, done = [], 0
        for begin, end, text in sorted([*edits, *self.edits] if edits else [], key=lambda edit: edit[0]):
            parts += [self.text[done:begin], text]
            done = end
        try:
            return "".join([*parts, self.text[done:]]).encode(
                self.encoding, "xmlcharrefreplace" if self.has_references else "strict"
            )
        except UnicodeEncodeError as error:
            raise UserError(
                f"{self.name} is in {self.encoding}, which lacks {error.object[error.start]!r}: "
                "save it as UTF-8"
            ) from None

    def write(self, path: Path | None, translations: Iterable[str | None]) -> None:
        data = self.written(translations)
        if path is None:
            sys.stdout.buffer.write(data)
            return
        with atomic_path(path) as partial, COMPRESSED.get(partial.suffix, open)(partial, "wb") as file:
            file.write(data)


def check_language(found: str | None, expected: str, place: str) -> None:
    """Refuse a file that says it is for another language than the model's."""
    ours, theirs = (
        language(code.replace("_", "-").partition("-")[0]).code.lower()
        for code in (expected, found or expected)
    )
    if ours != theirs:
        raise UserError(f"{place} is {found}, but the model's is {expected}")
