"""The form of a seven-character quatrain, and the Pingshui table of rhymes."""

from collections.abc import Iterable, Sequence

import regex
import torch
from torch import Tensor

from f2s.errors import UserError
from f2s.neural.sentences import END, RESERVED, Vocabulary

PAD = "<pad>"
TABLE_COLUMNS = ("a character", "its tone class", "its rhyme group")
HAN = regex.compile(r"\p{Han}")
_POEM = regex.compile(r"(?:\p{Han}{7}，\p{Han}{7}。){2}")
_RUN = regex.compile(r"\p{Han}+")
_TOKEN = regex.compile(r"(\p{Han})|([。.！!？?；;…])|[，,、：:\s]")
_PHRASES = (2, 2, 3)


def is_quatrain(text: str) -> bool:
    return bool(_POEM.fullmatch(text))


def as_quatrain(text: str) -> str | None:
    """With the standard punctuation, if the text is four runs of seven characters."""
    lines = _RUN.findall(text)
    return "{}，{}。{}，{}。".format(*lines) if list(map(len, lines)) == [7] * 4 else None


def prose_tokens(text: str) -> list[str]:
    """Characters, commas and full stops. A poem has room for nothing else."""
    tokens: list[str] = []
    for match in _TOKEN.finditer(text):
        if match[1] or (tokens and tokens[-1] not in "，。"):
            tokens.append(match[1] or ("。" if match[2] else "，"))
    return tokens


def padded(poem: str, padding: int) -> list[str]:
    tokens, characters = [], iter(poem)
    for _ in range(4):
        for size in _PHRASES:
            tokens += [next(characters) for _ in range(size)] + [PAD] * padding
        tokens.append(next(characters))
    return tokens


class Rhymes:
    def __init__(self, rows: Iterable[Sequence[str]]) -> None:
        self.groups: dict[str, set[tuple[str, ...]]] = {}
        for character, *group in rows:
            self.groups.setdefault(character, set()).add(tuple(group))

    def agree(self, first: str, second: str) -> bool:
        return first != second and not self.groups.get(first, set()).isdisjoint(self.groups.get(second, ()))


class Form:
    """A constraint for search: the right character or mark at each place and, with `rhymed`, a rhyme."""

    def __init__(self, vocabulary: Vocabulary, padding: int, rhymes: Rhymes, device: torch.device) -> None:
        self._words = words = [""] * RESERVED + vocabulary.words
        template = padded("字字字字字字字，字字字字字字字。" * 2, padding)
        self.length = len(template)
        places = [place for place, token in enumerate(template) if token == "字"]
        self._second, self._fourth = places[13], places[27]
        kinds = {mark: [word == mark for word in words] for mark in {*template}}
        kinds["字"] = [bool(HAN.fullmatch(word)) for word in words]
        self._allowed = torch.tensor(
            [*map(kinds.get, template), [n == END for n in range(len(words))]], device=device
        )

        own = [rhymes.groups.get(word, set()) for word in words]
        groups = sorted(set().union(*own))
        member = torch.tensor(
            [[group in one for group in groups] for one in own], dtype=torch.bool, device=device
        )
        self._members = (member & self._allowed[0, :, None]).float()  # [word, group]
        self._members *= self._members.sum(0) > 1
        if not self._members.any():
            raise UserError("no two characters of the training text share a group of the rhyme table")

    def __call__(self, written: Tensor) -> Tensor:
        return self._allowed[written.shape[1]]

    def rhymed(self, written: Tensor) -> Tensor:
        if written.shape[1] == self._second:
            return self._members.any(1)
        if written.shape[1] == self._fourth:
            rhyme = written[:, self._second]
            return (self._members[rhyme] @ self._members.T > 0).scatter_(1, rhyme[:, None], False)
        return self(written)

    def text(self, numbers: Iterable[int]) -> str:
        return "".join(word for number in numbers if (word := self._words[number]) != PAD)
