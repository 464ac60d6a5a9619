"""Files and folders that appear whole or not at all."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock, Timeout

from f2s.errors import UserError

_PARTIAL, _IN_USE = ".partial-", ".in-use"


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
        for file in filter(Path.is_file, (partial, *partial.glob("**/*"))):
            with file.open("rb") as written:  # Or a power cut could leave the name without the contents.
                os.fsync(written.fileno())
        if partial.is_dir() and path.is_dir():
            path.rename(partial.with_name(path.name + ".old"))
        partial.replace(path)


@contextmanager
def scratch_folder(path: Path) -> Iterator[Path]:
    """A temporary folder beside a file, since the system's own may be small or on another disk."""
    parent = Path(gettempdir()) if is_stream(path) else path.parent
    prefix = f"{_PARTIAL}{zlib.crc32(os.fsencode(path.name)):08x}-"
    parent.mkdir(parents=True, exist_ok=True)
    remove_partial(parent, prefix)
    with TemporaryDirectory(prefix=prefix, dir=parent) as folder, FileLock(Path(folder, _IN_USE)):
        yield Path(folder)


def remove_partial(folder: Path, prefix: str = _PARTIAL) -> None:
    """Clear away the scratch folders of processes that were killed."""
    for path in folder.glob(prefix + "*"):
        with suppress(OSError):  # A Timeout is one too.
            FileLock(path / _IN_USE).acquire(timeout=0).lock.release()
            shutil.rmtree(path)


@contextmanager
def locked(lock: Path, name: object) -> Iterator[None]:
    """Refuse to share `name` with another process. The lock ends with the process, however that ends."""
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0.5)  # Long enough for `f2s status` to look and let go.
    except Timeout:
        raise UserError(f"another f2s is running in {name}: wait for it, or name another output") from None
    with held:
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)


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
    others = (path for path in folder.glob("*") if not path.name.startswith(_PARTIAL))
    if folder.is_file() or (not (folder / marker).exists() and any(others)):
        raise UserError(f"{folder} already holds something else: name a new or empty folder")
