"""What the three systems have in common, once trained."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

import torch

from f2s.errors import UserError, located
from f2s.neural.device import running_on
from f2s.text.lines import batched

BATCH = 16

Figures = dict[str, float | int | None]


class System(ABC):
    device: torch.device
    threads: int
    limit: int | None = None
    """The most characters in a line."""

    def rewrite(self, lines: Iterable[str], name: object = "the input") -> Iterator[str]:
        """One line for each. A blank one gives an empty one. One in another script comes back as it is."""
        if isinstance(lines, str):
            raise TypeError("expected lines, such as a list of strings, but got one string")
        for batch in batched(enumerate(lines, 1), BATCH):
            for number, line in batch:
                with located(name, number):
                    if self.limit and len(line) > self.limit:
                        raise UserError(f"longer than this model's limit of {self.limit:,} characters")
            texts = {number: normalize("NFC", line).strip() for number, line in batch if self.can_read(line)}
            with running_on(self.device, self.threads), torch.no_grad():
                results = dict(zip(texts, self._rewrite(list(texts.values())) if texts else [], strict=True))
            yield from (results.get(number, line if line.strip() else "") for number, line in batch)

    @abstractmethod
    def can_read(self, line: str) -> bool:
        """Whether a line has any letters of the model's script."""

    @abstractmethod
    def _rewrite(self, lines: Sequence[str]) -> list[str]: ...

    @abstractmethod
    def evaluate(self, path: Path, encoding: str = "utf-8") -> tuple[list[str], Figures]:
        """Rewrite the inputs of a test file, and measure the outputs."""


def percent(outcomes: Iterable[float]) -> float | None:
    values = list(outcomes)
    return 100 * sum(values) / len(values) if values else None
