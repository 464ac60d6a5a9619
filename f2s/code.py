"""Digests of f2s's own code. A stored result is current only while the code that made it is the same."""

import hashlib
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

PACKAGES = (
    "align",
    "context",
    "decode",
    "documents",
    "experiment",
    "lm",
    "memory",
    "neural",
    "rerank",
    "rules",
    "syntax",
    "translate",
    "tune",
    "unknown",
)

_LIBRARIES = {
    "text": ("unidic-lite", "jieba", "sacremoses", "opencc", "sentencepiece"),
    "meaning": ("japanera", "unicode-rbnf", "babel"),
    "tune": ("sacrebleu",),
}
"""Those whose data or formulas decide a package's results."""
_PRESENTATION = {"charts", "comparison", "demo", "report", "status", "sweeps", "template"}
"""The modules of `experiment` that no stage runs."""


def digest_of_code(packages: tuple[str, ...] = PACKAGES) -> str:
    """Of these subpackages, and of what they all stand on."""
    parts = map(_digest, sorted({"", "languages", "markup", "meaning", "native", "text", *packages}))
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


def source_files(package: str) -> list[Path]:
    """Python and C++. The empty name stands for the modules directly in f2s."""
    root = Path(__file__).parent
    if package in PACKAGES and (spec := find_spec(f"f2s.{package}")) and spec.origin:
        paths = Path(spec.origin).parent.rglob("*")
    else:
        paths = (root / package).rglob("*") if package else root.glob("*")
    unused = _PRESENTATION if package == "experiment" else ()
    return sorted(
        path for path in paths if path.suffix in (".py", ".cpp", ".hpp") and path.stem not in unused
    )


@cache
def _digest(package: str) -> str:
    versions = [metadata.version(name) for name in _LIBRARIES.get(package, ())]
    digest = hashlib.sha256(repr(versions).encode())
    for path in source_files(package):
        digest.update(path.read_bytes())
    return digest.hexdigest()
