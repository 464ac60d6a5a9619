"""Files and folders that appear whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from f2s.errors import UserError

_PARTIAL = ".partial-"


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a temporary path of the same name, and move what the block puts there into place if it succeeds.

    The block may make a file or a folder. A folder replaces an existing one, so check first that it is ours.
    """
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_PARTIAL, dir=path.parent) as folder:
        partial = Path(folder) / path.name
        yield partial
        if partial.is_dir() and path.is_dir():
            path.rename(partial.with_name(path.name + ".old"))
        partial.replace(path)


def remove_partial(folder: Path) -> None:
    """Clear away what `atomic_path` left in a folder when its process was killed."""
    for path in folder.glob(_PARTIAL + "*"):
        shutil.rmtree(path)


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an output file that would replace one of the inputs, or a folder."""
    if output is None:
        return
    if output.is_dir():
        raise UserError(f"{output} is a folder: name a file for the output")
    for path in inputs:
        if path is not None and output.is_file() and path.exists() and output.samefile(path):
            raise UserError(f"{output} is also an input: name another file for the output")


def check_output_folder(folder: Path, marker: str) -> None:
    """Refuse a folder unless it is new, empty, or holds the file `marker` that shows it to be ours."""
    if folder.exists() and not (folder / marker).exists() and (folder.is_file() or any(folder.iterdir())):
        raise UserError(f"{folder} already holds something else: name a new or empty folder")
