"""Estimate a modified Kneser-Ney language model, and write it as ARPA or as a KenLM binary."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO, cast

from f2s._native import ngrams
from f2s.errors import UserError
from f2s.files import atomic_path
from f2s.lm.settings import LMSettings
from f2s.progress import progress
from f2s.text.lines import COMPRESSED, batched, open_output

logger = logging.getLogger(__name__)


def train_lm(lines: Iterable[str], output: Path, settings: LMSettings = LMSettings()) -> None:
    """Train on lines of tokens.

    The output is ARPA if its name holds `.arpa`, and may then be compressed. Any other name gets KenLM's
    probing format.
    """
    with open_model(output) as write:
        estimate([lines], settings).write_arpa([1], write)


def estimate(corpora: Sequence[Iterable[str]], settings: LMSettings) -> ngrams.Mixture:
    """A model of each corpus, over the words of them all."""
    if not corpora:
        raise UserError("there is no text for the language model")
    names = (
        ["text"] if len(corpora) == 1 else [f"text {i + 1} of {len(corpora)}" for i in range(len(corpora))]
    )
    text = ngrams.Text()
    for name, lines in zip(names, corpora, strict=True):
        _add_corpus(text, lines, name)
    mixture = ngrams.Mixture(text, settings.order)
    for name, orders in zip(names, mixture.fallback_orders, strict=True):
        if orders:
            logger.warning(
                "The LM %s is too small or repetitive for discounts of order %s: using 0.5, 1 and 1.5",
                name,
                ", ".join(map(str, orders)),
            )
    return mixture


@contextmanager
def open_model(output: Path) -> Iterator[Callable[[bytes], object]]:
    """Yield a function that takes ARPA text. It becomes a model in the format that the name asks for."""
    if ".arpa" in output.name.lower():
        with open_output(output) as file:
            yield cast(TextIO, file).buffer.write
        return
    if output.suffix in COMPRESSED or (output.exists() and not output.is_file()):
        raise UserError(f"{output}: a binary model must be a plain file. For ARPA, put .arpa in the name")
    # The ARPA text is large, so it goes beside the output: the system's temporary folder may be small.
    with atomic_path(output) as partial, TemporaryDirectory(prefix=".partial-", dir=partial.parent) as folder:
        arpa = Path(folder, "lm.arpa")
        with arpa.open("wb") as text:
            yield text.write
        ngrams.build_binary(os.fsencode(arpa), os.fsencode(partial))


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
