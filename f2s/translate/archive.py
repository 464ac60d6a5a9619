"""A pack is a model's folder in one ZIP file."""

import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import gettempdir
from weakref import finalize
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from f2s.errors import UserError
from f2s.files import scratch_folder, writing_to

_MAGIC = b"PK\x03\x04"
_MOST_FILES = 10_000


def is_pack(path: Path) -> bool:
    """Even one that is cut short."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_MAGIC)) == _MAGIC


def write_archive(folder: Path, output: Path) -> None:
    """The same files give the same bytes."""
    with ZipFile(output, "w") as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            entry = ZipInfo(path.relative_to(folder).as_posix())
            entry.compress_type, entry.file_size = ZIP_DEFLATED, path.stat().st_size
            entry.external_attr = 0o644 << 16
            with path.open("rb") as file, archive.open(entry, "w") as packed:
                shutil.copyfileobj(file, packed, 1 << 20)


class Unpacked:
    """A pack's files, in a private temporary folder that lasts as long as this does."""

    def __init__(self, pack: Path) -> None:
        self.pack, stack, home = pack, ExitStack(), Path(gettempdir())
        self.folder = stack.enter_context(scratch_folder(home / "f2s-pack")) / "model"
        finalize(self, _close, stack, os.getpid())
        try:
            with ZipFile(pack) as archive:
                size, room = sum(one.file_size for one in archive.filelist), shutil.disk_usage(home).free
                if len(archive.filelist) > _MOST_FILES:
                    raise UserError(f"{pack} is not a model: it has over {_MOST_FILES:,} files")
                if size > room:
                    raise UserError(
                        f"{pack} takes {size / 1e6:,.0f} MB to open, and {home} has {room / 1e6:,.0f}: "
                        "name another folder in TMPDIR"
                    )
                with writing_to(home):
                    archive.extractall(self.folder)  # It makes no links, and nothing outside the folder.
        except UserError:
            raise
        except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError):
            raise UserError(f"{pack} is truncated or damaged: copy it again") from None

    @contextmanager
    def naming(self) -> Iterator[None]:
        """Errors name the pack, and not the temporary folder."""
        try:
            yield
        except UserError as error:
            raise UserError(str(error).replace(str(self.folder), str(self.pack))) from None


def _close(stack: ExitStack, owner: int) -> None:
    if os.getpid() == owner:  # A forked worker leaves the folder to its parent.
        stack.close()
