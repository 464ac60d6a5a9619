"""Estimate a modified Kneser-Ney language model, and write it as ARPA or as a KenLM binary."""

import logging
import os
import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO, cast

from f2s._native import ngrams
from f2s.errors import UserError, located
from f2s.files import atomic_path, scratch_folder
from f2s.lm.settings import LMSettings
from f2s.progress import progress
from f2s.text.lines import COMPRESSED, batched, open_output, read_lines, unreadable
from f2s.workers import MEMORY

logger = logging.getLogger(__name__)

BITS = 8
_KENLM_MAGIC = b"mmap lm "


def train_lm(
    lines: Iterable[str],
    output: Path,
    settings: LMSettings = LMSettings(),
    memory: int = MEMORY,
    warn: bool = True,
) -> None:
    """Train on lines of tokens.

    The output is ARPA if its name holds `.arpa`, and may then be compressed. Any other name gets KenLM's
    trie. Counts beyond `memory` megabytes wait on disk. With `warn`, it says if the text gives
    no discounts, as one of classes never does.
    """
    with model_writer(output, settings) as write:
        write(estimate([lines], settings, output, memory, warn).mixed([1]))


def estimate(
    corpora: Sequence[Iterable[str]], settings: LMSettings, output: Path, memory: int, warn: bool = True
) -> ngrams.Mixture:
    """A model of each corpus, over the words of them all."""
    if not corpora:
        raise UserError("there is no text for the language model")
    names = (
        ["text"] if len(corpora) == 1 else [f"text {i + 1} of {len(corpora)}" for i in range(len(corpora))]
    )
    text = ngrams.Text()
    for name, lines in zip(names, corpora, strict=True):
        _add_corpus(text, lines, name)
    with scratch_folder(output) as folder:
        mixture = ngrams.Mixture(text, settings.order, memory * 10**6, os.fsencode(folder))
    for name, orders in zip(names, mixture.fallback_orders, strict=True):
        if orders and warn:
            logger.warning(
                "The LM %s is too small or repetitive for discounts of order %s: using 0.5, 1 and 1.5",
                name,
                ", ".join(map(str, orders)),
            )
    return mixture


@contextmanager
def model_writer(output: Path, settings: LMSettings) -> Iterator[Callable[[ngrams.BackoffModel], None]]:
    """Yield a function that writes a model in the format that the name asks for."""
    if ".arpa" in output.name.lower():
        with open_output(output) as file:
            yield lambda model: model.write_arpa(cast(TextIO, file).buffer.write)
        return
    if output.suffix in COMPRESSED or (output.exists() and not output.is_file()):
        raise UserError(f"{output}: a binary model must be a plain file. For ARPA, put .arpa in the name")
    with atomic_path(output) as partial:
        yield lambda model: model.write_trie(
            os.fsencode(partial), BITS if len(model) > settings.quantize_above else 0
        )


@contextmanager
def _probing(output: Path) -> Iterator[Callable[[bytes], object]]:
    """Yield a function that takes ARPA text, which KenLM turns into its probing format."""
    with atomic_path(output) as partial, ThreadPoolExecutor(1) as beside:
        reading, writing = os.pipe()
        built = beside.submit(_build_binary, reading, partial)
        with os.fdopen(writing, "wb") as pipe:
            yield pipe.write
        built.result()


def _build_binary(descriptor: int, output: Path) -> None:
    """Whatever KenLM leaves unread is drained, so the writer can finish."""
    with os.fdopen(descriptor, "rb") as pipe:
        try:
            ngrams.build_binary(b"/dev/fd/%d" % descriptor, os.fsencode(output))
        finally:
            deque(pipe, maxlen=0)


def adopt_lm(path: Path, output: Path) -> None:
    """Turn another program's ARPA file into a KenLM binary, or copy one that is binary already."""
    with unreadable(path), COMPRESSED.get(path.suffix, open)(path, "rb") as file:
        is_binary = file.read(len(_KENLM_MAGIC)) == _KENLM_MAGIC
        if is_binary:
            file.seek(0)
            with atomic_path(output) as partial, located(path):
                with partial.open("wb") as copy:
                    shutil.copyfileobj(file, copy)
                ngrams.check_model(os.fsencode(partial))
            return
    with located(path), _probing(output) as write:
        for line in progress(read_lines(path), f"Reading {path.name}"):
            write(f"{line}\n".encode())


def _add_corpus(text: ngrams.Text, lines: Iterable[str], name: str) -> None:
    total = sentences = 0
    for batch in batched(progress(lines, f"Reading LM {name}"), 10_000):
        total += len(batch)
        sentences += text.add(batch)
    if not sentences:
        raise UserError(f"the {name} for the language model has no words")
    if sentences < total:
        logger.info("Blank lines left out of the LM: %d", total - sentences)
    text.end_corpus()
