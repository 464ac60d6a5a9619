"""Files and folders that appear whole or not at all."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from f2s.errors import UserError

_PARTIAL = ".partial-"


def is_stream(path: Path) -> bool:
    """A device or a pipe. /dev/stdout is one even where it leads to a file."""
    return path.is_char_device() or path.is_fifo() or path.parent in (Path("/dev"), Path("/dev/fd"))


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move what the block puts there into place if it succeeds.

    The block may make a file or a folder. A folder replaces an existing one, so check first that it is ours.
    """
    if is_stream(path):
        yield path
        return
    path = path.resolve()
    with scratch_folder(path) as folder:
        partial = folder / path.name
        yield partial
        if partial.is_dir() and path.is_dir():
            path.rename(partial.with_name(path.name + ".old"))
        partial.replace(path)


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A temporary folder beside a file, since the system's own may be small or on another disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(
        prefix=_prefix(path.name), dir=None if is_stream(path) else path.parent
    ) as folder:
        yield Path(folder)


def remove_partial(folder: Path, name: str | None = None) -> None:
    """Clear away the scratch folders that a killed process left, for any file or for the one named."""
    for path in folder.glob((_prefix(name) if name else _PARTIAL) + "*"):
        shutil.rmtree(path)


def _prefix(name: str) -> str:
    return f"{_PARTIAL}{zlib.crc32(os.fsencode(name)):08x}-"


@contextmanager
def locked(lock: Path, name: object) -> Iterator[None]:
    """Refuse to share `name` with another process. The lock ends with the process, however that ends."""
    try:
        held = FileLock(lock).acquire(timeout=0.5)  # Long enough for `f2s status` to look and let go.
    except Timeout:
        raise UserError(f"another f2s is running in {name}: wait for it, or name another output") from None
    with held:
        yield


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an output file that would replace one of the inputs, or a folder."""
    if output is None:
        return
    if output.is_dir():
        raise UserError(f"{output} is a folder: name a file for the output")
    for path in (*inputs, Path("/dev/stdin")):
        if path is not None and output.is_file() and path.exists() and output.samefile(path):
            raise UserError(f"{output} is also an input: name another file for the output")


def check_output_folder(folder: Path, marker: str) -> None:
    """Refuse a folder unless it is new, empty, or holds the file `marker` that shows it to be ours."""
    if folder.exists() and not (folder / marker).exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} already holds something else: name a new or empty folder")
