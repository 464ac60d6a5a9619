"""What a model knows of its source words."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel, NonNegativeInt, PositiveFloat
from pydantic_core import from_json

from f2s.errors import UserError
from f2s.folders import Kind
from f2s.text.normalise import normalise

LEXICON, TRANSLITERATOR = "lexicon.json", "transliterator.json"
UNKNOWN_WORDS = Kind(
    "a folder for unknown words", "f2s train-unknown", ".f2s-unknown", (LEXICON, TRANSLITERATOR)
)


class Lexicon(BaseModel):
    counts: dict[str, NonNegativeInt] = {}
    """How often each word is in the corpus, but 0 for one that only longer rules translate, if any do."""
    spellings: dict[str, str] = {}
    """For each UniDic lexeme, its commonest spelling that has a rule."""
    capital_surnames: bool = False
    """Whether the corpus's English writes surnames in capitals."""
    readings: dict[str, dict[str, PositiveFloat]] = {}
    """Of kanji in given names, as f2s.languages.ja.names has them."""
    dictionary: dict[str, str] = {}
    """Translations as raw text."""

    def save(self, path: Path) -> None:
        path.write_text(self.model_dump_json(indent=0) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            # This is faster than model_validate_json.
            return cls.model_validate(from_json(path.read_bytes(), cache_strings=False))
        except OSError as error:
            raise UserError(f"cannot read {path}: {error.strerror}") from None
        except ValueError:
            raise UserError(f"{path}: truncated or damaged: copy the model again") from None


def single_words(entries: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The first translation of each headword that has no space, and so could be a token."""
    words: dict[str, str] = {}
    for source, target in entries:
        if len(parts := normalise(source).split()) == 1:
            words.setdefault(parts[0], target)
    return words
