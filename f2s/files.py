"""Files that appear whole or not at all, and the locks and scratch space that this takes."""

import errno
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock, Timeout

from f2s.errors import UserError

SCRATCH = f".partial-{'[0-9a-f]' * 8}-{'?' * 8}"
"""The names of scratch folders: a digest of what is being written, and a random part."""

_IN_USE = ".in-use"
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def is_stream(path: Path) -> bool:
    """A device or a pipe. /dev/stdout is one even where it leads to a file."""
    return path.is_char_device() or path.is_fifo() or path.parent in (Path("/dev"), Path("/dev/fd"))


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move the block's file into place if it succeeds."""
    if is_stream(path):
        with writing_to(path):
            yield path
        return
    path = path.resolve()
    with scratch_folder(path) as folder:
        yield (partial := folder / path.name)
        flush(partial)
        replace(partial, path)


def flush(path: Path) -> None:
    """Without this, a power cut could leave a file's name without its contents."""
    with path.open("rb") as written:
        os.fsync(written.fileno())


def replace(new: Path, path: Path) -> None:
    """Move a file into place, with the permissions of the one that was there."""
    with suppress(FileNotFoundError):
        old = path.stat()
        with suppress(PermissionError):  # Only root may give a file away, but its group is ours to set.
            os.chown(new, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        with suppress(PermissionError):
            new.chmod(old.st_mode & 0o777)
    new.replace(path)
    new.unlink(missing_ok=True)  # It is still there if both were names of one file.


@contextmanager
def scratch_folder(path: Path, parent: Path | None = None) -> Iterator[Path]:
    """A temporary folder near `path`, since the system's own may be small or on another disk."""
    parent = parent or (Path(gettempdir()) if is_stream(path) else path.parent)
    prefix = f".partial-{zlib.crc32(os.fsencode(path.name)):08x}-"
    parent.mkdir(parents=True, exist_ok=True)
    remove_partial(parent, prefix + "?" * 8)
    with (
        writing_to(path),
        TemporaryDirectory(prefix=prefix, dir=parent) as name,
        FileLock(Path(name, _IN_USE)),
    ):
        yield Path(name)


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    """Make a full disk's error name a path that the user knows, in place of none or a temporary one."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        failed = Path(error.filename2 or error.filename or path)
        scratch = next((parent for parent in failed.parents if parent.match(SCRATCH)), None)
        if scratch and not Path(path).is_relative_to(scratch):
            failed = Path(path, *failed.relative_to(scratch).parts[1:])
        raise OSError(error.errno, error.strerror, str(failed)) from None


def remove_partial(folder: Path, names: str = SCRATCH) -> None:
    """Clear away the scratch folders of processes that were killed."""
    for path in folder.glob(names):
        with suppress(OSError):  # A Timeout is one too.
            FileLock(path / _IN_USE).acquire(timeout=0).lock.release()
            shutil.rmtree(path)


@contextmanager
def locked(lock: Path, name: object, patience: float = 0.5) -> Iterator[None]:
    """Refuse to share `name` with another process. The lock ends with the process, however that ends.

    The default patience, in seconds, is long enough for `f2s status` to look and let go.
    """
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=patience)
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


def link_or_copy(source: Path, target: Path) -> None:
    """A hard link saves gigabytes, but not every file system has them."""
    try:
        os.link(os.path.realpath(source), target)
    except OSError:
        shutil.copyfile(source, target)
