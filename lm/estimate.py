"""Estimate a modified Kneser-Ney language model, and write it as ARPA or as a KenLM binary."""

import logging
import os
from collections.abc import Iterable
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


def train_lm(lines: Iterable[str], output: Path, settings: LMSettings = LMSettings()) -> None:  # noqa: B008
    """Train on lines of tokens.

    The output is ARPA if its name holds `.arpa`, and may then be compressed. Any other name gets KenLM's
    probing format.
    """
    if ".arpa" in output.name.lower():
        _write_arpa(lines, output, settings)
        return
    if output.suffix in COMPRESSED or (output.exists() and not output.is_file()):
        raise UserError(f"{output}: a binary model must be a plain file. For ARPA, put .arpa in the name")
    # The ARPA text is large, so it goes beside the output: the system's temporary folder may be small.
    with atomic_path(output) as partial, TemporaryDirectory(prefix=".partial-", dir=partial.parent) as folder:
        arpa = Path(folder, "lm.arpa")
        _write_arpa(lines, arpa, settings)
        ngrams.build_binary(os.fsencode(arpa), os.fsencode(partial))


def _write_arpa(lines: Iterable[str], output: Path, settings: LMSettings) -> None:
    with open_output(output) as file:
        model = ngrams.KneserNeyModel(_read_text(lines), settings.order)
        if model.fallback_orders:
            logger.warning(
                "The LM text is too small or repetitive for discounts of order %s: using 0.5, 1 and 1.5",
                ", ".join(map(str, model.fallback_orders)),
            )
        model.write_arpa(cast(TextIO, file).buffer.write)


def _read_text(lines: Iterable[str]) -> ngrams.Text:
    text = ngrams.Text()
    total = sentences = 0
    for batch in batched(progress(lines, "Reading LM text"), 10_000):
        total += len(batch)
        sentences += text.add(batch)
    if not sentences:
        raise UserError("the text for the language model has no words")
    if sentences < total:
        logger.info("Blank lines left out of the LM: %d", total - sentences)
    return text
