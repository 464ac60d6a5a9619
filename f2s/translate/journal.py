"""A record of finished batches, from which an interrupted translation goes on."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from f2s.files import locked


class Journal:
    """A line for each batch: a digest of all that it depends on, and its result as JSON.

    Replay batches in order until one is not there. Then add the rest.
    """

    def __init__(self, file: BinaryIO, settings: object) -> None:
        self._file, self._settings = file, settings

    def replay(self, lines: Iterable[str]) -> Any:
        """The batch's result, or None. Then the rest of the journal, which may be torn, is dropped."""
        start, line = self._file.tell(), self._file.readline()
        digest, _, result = line.partition(b" ")
        if digest == self._digest(lines) and line.endswith(b"\n"):
            return json.loads(result)
        self._file.seek(start)
        self._file.truncate()
        return None

    def add(self, lines: Iterable[str], result: Any) -> None:
        self._file.write(b"%s %s\n" % (self._digest(lines), json.dumps(result).encode()))
        self._file.flush()

    def _digest(self, lines: Iterable[str]) -> bytes:
        return hashlib.sha256(repr((self._settings, list(lines))).encode()).hexdigest().encode()


@contextmanager
def journal_for(output: Path, settings: object) -> Iterator[Journal]:
    """A hidden file beside the output, which stays unless the block succeeds or does nothing."""
    path, lock = (output.with_name(f".{output.name[:50]}.f2s-{kind}") for kind in ("journal", "lock"))
    with locked(lock, output):
        path.touch()
        try:
            with path.open("r+b") as file:
                yield Journal(file, settings)
            path.unlink()
        finally:
            if path.exists() and not path.stat().st_size:
                path.unlink()
