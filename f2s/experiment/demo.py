"""The demo's corpus: Mercurial's messages and manual, in English and its volunteer translators' Japanese."""

import gettext
import random
from importlib import metadata
from pathlib import Path

import regex

from f2s.errors import UserError
from f2s.text.lines import write_lines
from f2s.text.scripts import CJK

RERANK = {
    "models": "forward",
    "width": 128,
    "layers": 1,
    "batch_words": 2000,
    "updates": 500,
}
"""Small enough for the demo to take a few minutes on a slow laptop."""

_CATALOGUE = "mercurial/locale/ja/LC_MESSAGES/hg.mo"
_HELD_OUT = 300
_JAPANESE = regex.compile(f"[{CJK}]")
_WRAPPING = regex.compile(f"(?<=[{CJK}、。]) (?=[{CJK}])|(?<=[、。]) ")


def write_demo_corpus(folder: Path) -> None:
    """Write train, dev and test, each as .en and .ja. No English sentence is in two of them."""
    pairs = sorted(_read_pairs().items())
    random.Random(1).shuffle(pairs)
    parts = {
        "test": pairs[:_HELD_OUT],
        "dev": pairs[_HELD_OUT : 2 * _HELD_OUT],
        "train": pairs[2 * _HELD_OUT :],
    }
    for name, part in parts.items():
        write_lines(folder / f"{name}.en", (english for english, _ in part))
        write_lines(folder / f"{name}.ja", (japanese for _, japanese in part))


def _read_pairs() -> dict[str, str]:
    try:
        path = Path(str(metadata.distribution("mercurial").locate_file(_CATALOGUE)))
    except metadata.PackageNotFoundError:
        raise UserError("the demo reads its translations from Mercurial: pip install mercurial") from None
    with path.open("rb") as file:
        catalogue = gettext.GNUTranslations(file)._catalog  # type: ignore[attr-defined]
    return {
        " ".join(english.split()): _WRAPPING.sub("", " ".join(japanese.split()))
        for english, japanese in catalogue.items()
        if english and isinstance(english, str) and _JAPANESE.search(japanese)
    }
