"""Records that are dealt into parts, and wait on disk once they pass a memory budget."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from f2s.files import scratch_folder


class Spill:
    def __init__(self, file: IO[bytes], budget: int) -> None:
        self._file, self._room = file, budget
        self._held: dict[int, list[bytes]] = defaultdict(list)
        self._written: dict[int, list[tuple[int, int]]] = defaultdict(list)

    def add(self, pieces: Sequence[bytes]) -> None:
        """A piece for each part."""
        self._room -= sum(map(len, pieces))
        for part, piece in enumerate(pieces):
            if self._room >= 0:
                self._held[part].append(piece)
            else:
                self._written[part].append((len(piece), self._file.tell()))
                self._file.write(piece)
        self._file.flush()

    def take(self, part: int) -> list[bytes]:
        """A part's pieces, in order and only once. Several threads may take parts at a time."""
        written = (os.pread(self._file.fileno(), *place) for place in self._written.pop(part, ()))
        return [*self._held.pop(part, ()), *written]


@contextmanager
def spilling(output: Path, budget: int) -> Iterator[Spill]:
    """The budget is in bytes. The file lies beside `output` and has no name, so it ends with the process."""
    with scratch_folder(output) as folder, TemporaryFile(dir=folder) as file:
        yield Spill(file, budget)
