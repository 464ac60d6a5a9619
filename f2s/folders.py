"""Stored folders. Every command that writes a folder does so through `Folder`.

A folder's manifest holds its format's version, and lists the files that f2s wrote with their checksums. Only
a file that still fits its entry is ever replaced or deleted. Nothing else in the folder is touched.

New files are gathered in a scratch folder with a new manifest. One rename makes that the folder's commit, and
its files then move into place. Whoever next opens the folder finishes a commit that was cut short.
"""

import errno
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, TypedDict

from zlib_ng import zlib_ng

from f2s.errors import UserError, located
from f2s.files import SCRATCH, atomic_path, flush, locked, replace, scratch_folder

logger = logging.getLogger(__name__)

KEPT = "f2s-kept"
"""Where a file goes if it is in the way, and f2s cannot show that it wrote it."""

_OURS, _COMMIT = ".f2s-", ".f2s-commit"
_LARGE = 10**7
_checksums: dict[tuple[int, ...], "Checksum"] = {}
"""Those of large files, which stages, their records and a model all ask for."""


class Checksum(TypedDict):
    size: int
    crc32: int


def checksum(path: Path) -> Checksum:
    status = path.stat()
    identity = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
    if found := _checksums.get(identity):
        return found
    size = crc32 = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            size, crc32 = size + len(block), zlib_ng.crc32(block, crc32)
    found = Checksum(size=size, crc32=crc32)
    return _checksums.setdefault(identity, found) if size > _LARGE else found


def check_format(found: int, newest: int) -> None:
    """For every file and folder that has a version."""
    if found > newest:
        raise UserError(f"format {found} is newer than this f2s reads ({newest}): install a newer f2s")


@dataclass(frozen=True)
class Kind:
    name: str
    """As in "this is not a model"."""
    maker: str
    """The command that makes one."""
    manifest: str
    """If it is hidden, the folder can be read without it."""
    parts: tuple[str, ...] = ()
    """Patterns for the names that f2s may write."""
    format: int = 1


@dataclass(frozen=True)
class Folder:
    """To read one, `open` it. To write one, `check` it before any work, and then use `writing`."""

    path: Path
    kind: Kind

    @property
    def manifest(self) -> Path:
        return self.path / self.kind.manifest

    def open(self) -> dict[str, Any]:
        """The manifest's own fields, once every file is found to be as listed."""
        for commit in self.path / _COMMIT, self.path.parent / _COMMIT / self.path.name:  # Or an experiment's.
            if commit.is_dir():
                _check_inside(commit, commit.rglob("*"))
                _check_inside(self.path, self.path.rglob("*"))
                self._finish(commit)
        if not self.manifest.exists():
            if self.kind.manifest.startswith(_OURS):
                return {}
            inner = self.path / "model"
            hint = f"did you mean {inner}?" if inner.is_dir() else f"{self.kind.maker} makes one"
            raise UserError(
                f"{self.path} is not {self.kind.name}, since it has no {self.kind.manifest}: {hint}"
            )
        _check_inside(self.path, [self.manifest, *self._parts()])
        if (fields := self._read(self.manifest)) is None:
            raise UserError(f"{self.manifest} is truncated or damaged: copy it again")
        _check_inside(self.path, (self.path / name for name in fields["files"]))
        for name, listed in fields.pop("files").items():
            if not (path := self.path / name).is_file():
                raise UserError(f"{path} is missing: copy it again")
            if (found := checksum(path)) != listed:
                raise UserError(
                    f"{path} is {'truncated' if found['size'] < listed['size'] else 'damaged'}: "
                    "copy it again. "
                    f"If you meant to change it, delete its entry in {self.kind.manifest}"
                )
        return fields

    def listing(self, *within: Path) -> dict[Path, Checksum]:
        """What f2s wrote here, or wrote at or under the paths `within`."""
        files = (self._read(self.manifest) or {}).get("files", {})
        return {
            self.path / name: listed
            for name, listed in files.items()
            if not within or any((self.path / name).is_relative_to(path) for path in within)
        }

    def unproven(self, paths: Iterable[Path]) -> list[Path]:
        """Those that hold something other than what f2s wrote. One of ours that is empty holds nothing."""
        listing = self.listing()

        def is_ours(path: Path) -> bool:
            return (
                path in listing
                and path.is_file()
                and (checksum(path) == listing[path] or not path.stat().st_size)
            )

        return [path for path in paths if os.path.lexists(path) and not is_ours(path)]

    def check(self) -> None:
        """Before the whole is replaced: refuse a folder that is not ours, or a part that is the user's."""
        self.check_is_ours()
        self.check_files([*self.listing(), *(path for path in self._parts() if not path.is_dir())])

    def check_is_ours(self) -> None:
        """A new or an empty one is ours to take."""
        is_marked = self.kind.manifest.startswith(_OURS) and self.manifest.exists()
        others = (
            path for path in self.path.glob("*") if not (path.match(SCRATCH) or path.match(_OURS + "*"))
        )
        is_ours = is_marked or self._read(self.manifest) or (self.path / _COMMIT).is_dir() or not any(others)
        if self.path.is_file() or not is_ours:
            raise UserError(f"{self.path} already holds something else: name a new or empty folder")
        self.recover()

    def check_files(self, paths: Iterable[Path]) -> None:
        for path in self.unproven(paths):
            fault = "was changed after f2s wrote it" if path in self.listing() else "may not be from f2s"
            raise UserError(f"{path} {fault}, and would be replaced: move it, or delete it")

    @contextmanager
    def writing(self, *replaced: Path, fields: Mapping[str, Any] | None = None) -> Iterator[Path]:
        """Yield an empty folder, whose files come into this one together if the block succeeds.

        They replace all that f2s wrote at or under the paths `replaced`. The manifest gets `fields`.
        """
        home = self.path.resolve()
        with scratch_folder(home, home if home.is_dir() else None) as scratch:
            (new := scratch / "new").mkdir()
            yield new
            files = {
                path.relative_to(new): checksum(path) for path in sorted(new.rglob("*")) if path.is_file()
            }
            for name in files:
                flush(new / name)
            if not home.exists():
                self._write_manifest(new, files, fields)
                new.rename(home)
                return
            with locked(self.path / f"{_COMMIT}-lock", self.path, patience=60):
                self.recover()
                written = {self.path / name: one for name, one in files.items()}
                dropped = self.listing(*replaced) if replaced else {}
                for path in self.unproven(dropped | written):
                    if not (path.is_file() and checksum(path) == written.get(path)):
                        self._keep(path)
                staying = {path: one for path, one in self.listing().items() if path not in dropped}
                self._write_manifest(new, self._named(staying) | files, fields)
                try:
                    new.rename(self.path / _COMMIT)
                    self.recover()
                except KeyboardInterrupt:
                    self.recover()
                    raise

    @contextmanager
    def file(self, path: Path) -> Iterator[Path]:
        """`writing`, for one file."""
        with self.writing(path) as new:
            yield new / path.relative_to(self.path)

    def adopt(self, paths: Iterable[Path] = ()) -> None:
        """List files that are otherwise known to be from f2s. With none, this just marks the folder."""
        self.recover()
        files = self.listing() | {path: checksum(path) for path in paths}
        if files != self.listing() or not self._read(self.manifest):
            self._write_manifest(self.path, self._named(files), None)

    def recover(self) -> None:
        if (commit := self.path / _COMMIT).is_dir():
            self._finish(commit)

    def _parts(self) -> Iterator[Path]:
        return (path for pattern in self.kind.parts for path in self.path.glob(pattern))

    def _finish(self, commit: Path) -> None:
        """Any step may have been taken already, also by a process that is still at it."""
        last = commit / self.kind.manifest
        if new := self._read(last):
            for path in self.listing().keys() - {self.path / name for name in new["files"]}:
                path.unlink(missing_ok=True)
        for path in sorted(commit.rglob("*"), key=lambda path: path == last):
            if path.is_file():
                with suppress(FileNotFoundError):
                    _move(path, (self.path / path.relative_to(commit)).resolve())
        for folder in *sorted(commit.rglob("*"), reverse=True), commit:
            with suppress(OSError):
                folder.rmdir()

    def _keep(self, path: Path) -> None:
        first = self.path / KEPT / path.relative_to(self.path)
        names = (first.with_name(f"{first.name}.{number}") if number > 1 else first for number in count(1))
        kept = next(name for name in names if not os.path.lexists(name))
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, kept)
        logger.warning("%s is not as f2s wrote it, so it is kept as %s", path, kept)

    def _named(self, files: Mapping[Path, Checksum]) -> dict[Path, Checksum]:
        return {path.relative_to(self.path): one for path, one in files.items()}

    def _write_manifest(
        self, folder: Path, files: Mapping[Path, Checksum], fields: Mapping[str, Any] | None
    ) -> None:
        listing = {name.as_posix(): files[name] for name in sorted(files)}
        text = json.dumps({"format": self.kind.format, **(fields or {}), "files": listing}, indent=2)
        with atomic_path(folder / self.kind.manifest) as partial:
            partial.write_text(text + "\n", encoding="utf-8")

    def _read(self, manifest: Path) -> dict[str, Any] | None:
        """None, if that is not a manifest."""
        try:
            fields = json.loads(manifest.read_bytes()) if manifest.is_file() else {}
            with located(manifest):
                check_format(fields.pop("format"), self.kind.format)
            files = {
                name: Checksum(size=int(one["size"]), crc32=int(one["crc32"]))
                for name, one in fields.get("files", {}).items()
            }
        except UserError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
            return None
        for name in files:
            if name.startswith("/") or ".." in name.split("/") or not Path(name).parts or "\0" in name:
                raise UserError(f"{manifest} lists {name!r}, which is not inside its folder")
        return {**fields, "files": files}


def _move(new: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        replace(new, path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with atomic_path(path) as partial:  # A link has led to another disk.
            shutil.copyfile(new, partial)
        new.unlink()


def _check_inside(folder: Path, paths: Iterable[Path]) -> None:
    """A folder may come from a stranger, and must not lead us to read or write anything else."""
    home = os.path.realpath(folder)
    for path in filter(os.path.lexists, paths):
        if not (Path(os.path.realpath(path)).is_relative_to(home) and (path.is_file() or path.is_dir())):
            raise UserError(f"{path} is not a plain file inside {folder}: replace it with a copy")
