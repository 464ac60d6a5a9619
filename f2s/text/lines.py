"""The one line reader and writer. Only LF ends a line, in files and on standard streams alike."""

import bz2
import gzip
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from itertools import count, islice
from pathlib import Path
from typing import IO, Any, Literal, TypeVar

from f2s.errors import UserError
from f2s.files import atomic_path, writing_to

T = TypeVar("T")

MAX_LINE = 1_000_000
"""The longest line that is read, in characters."""

COMPRESSED: dict[str, Callable[..., Any]] = {
    ".gz": partial(gzip.GzipFile, compresslevel=6, mtime=0),
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

_UTF_16 = re.compile("\0?(?:[^\0]\0){4}")
"""Without its byte order mark, English in UTF-16 is also valid UTF-8."""


def name_of(path: Path | None) -> str:
    return "standard input" if path is None else str(path)


def _open(
    path: Path | None, mode: Literal["rb", "wb", "ab"], encoding: str, errors: str = "strict"
) -> IO[str]:
    if path is None:
        binary = open((sys.stdin if mode == "rb" else sys.stdout).fileno(), mode, closefd=False)  # noqa: SIM115
    else:
        binary = COMPRESSED.get(path.suffix, open)(path, mode)
    return TextIOWrapper(binary, encoding, errors, newline="\n")


def read_lines(path: Path | None, encoding: str = "utf-8", option: str = "--encoding") -> Iterator[str]:
    """Yield the lines of a file, compressed or not, without line ends or byte order marks.

    None is standard input. `option` is how the user names this file's encoding.
    """
    name, number = name_of(path), 1
    try:
        with unreadable(name), _open(path, "rb", encoding, "surrogateescape") as file:
            for number in count(1):
                line = file.readline(MAX_LINE + 3)
                if not line.lstrip("\ufeff"):
                    return
                if number == 1 and line.endswith("\r") and "\r" in line.rstrip("\r"):
                    raise UserError(
                        f"{name}, line 1: it ends in a carriage return alone: save it with LF or CRLF"
                    )
                line = line.rstrip("\r\n").lstrip("\ufeff")
                if len(line) > MAX_LINE:
                    raise UserError(
                        f"{name}, line {number}: longer than the limit of {MAX_LINE:,} characters"
                    )
                if not line.isascii():
                    line.encode()  # It fails on the bytes that were not decoded, faster than a search.
                if number == 1 and _UTF_16.match(line):
                    raise UnicodeError
                yield line
    except UnicodeError:
        raise UserError(
            f"{name}, line {number}: not valid {encoding}. Name the file's encoding with {option}, such as "
            "shift_jis, cp932 (its Windows form), euc-jp, gb18030 or utf-16"
        ) from None
    except LookupError:
        raise UserError(f"unknown encoding {encoding!r}: try shift_jis, euc-jp, gb18030 or utf-16") from None


@contextmanager
def unreadable(name: object) -> Iterator[None]:
    """Report what the system or a decompressor finds wrong with a file."""
    try:
        yield
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[str]]:
    """Open a UTF-8 file that appears only when whole, compressed if so named. None is standard output."""
    if path is None:
        with writing_to("standard output"), _open(None, "wb", "utf-8") as file:
            yield file
    else:
        with atomic_path(path) as temporary, _open(temporary, "ab", "utf-8") as file:
            yield file


def write_lines(path: Path | None, lines: Iterable[str]) -> None:
    with open_output(path) as file:
        for line in lines:
            file.write(line + "\n")


def read_parallel(
    *paths: Path, encoding: str = "utf-8", like: tuple[object, int] | None = None
) -> list[list[str]]:
    """The lines of files that must match line for line, and must match the name and size `like`."""
    texts = [list(read_lines(path, encoding)) for path in paths]
    size = _common_size(zip(paths, texts, strict=True), like)
    return [lines[:size] for lines in texts]


def count_parallel_lines(
    *paths: Path, encoding: str = "utf-8", like: tuple[object, int] | None = None
) -> int:
    """How many lines `read_parallel` would give, without holding them."""
    return _common_size(((path, read_lines(path, encoding)) for path in paths), like)


def _common_size(files: Iterable[tuple[object, Iterable[str]]], like: tuple[object, int] | None) -> int:
    """Editors leave blank lines at a file's end. Those past the end of the shortest file do not count."""
    sizes = [(*like, like[1])] if like else []
    for name, lines in files:
        number = filled = 0
        for number, line in enumerate(lines, 1):
            filled = number if line and not line.isspace() else filled
        sizes.append((name, number, filled))
    shortest = min(total for _, total, _ in sizes)
    if any(filled > shortest for _, _, filled in sizes):
        check_parallel(
            *((name, total) for name, total, filled in sizes if total == shortest or filled > shortest)
        )
    return shortest


def check_parallel(*files: tuple[object, int]) -> None:
    """Given each file's name and number of lines, refuse files of different lengths."""
    (first, expected), *others = files
    for name, found in others:
        if found != expected:
            raise UserError(
                f"{first} has {expected:,} lines but {name} has {found:,}: they must match line for line"
            )


def split_tokens(line: str) -> list[str]:
    """Split a line of a token file: at ASCII spaces and tabs only, as native code does."""
    tokens = line.replace("\t", " ").split(" ")
    return tokens if all(tokens) else list(filter(None, tokens))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
