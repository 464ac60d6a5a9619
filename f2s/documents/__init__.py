"""Documents: each format's module has a `read`, which cuts a file into what stays and what is translated."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from f2s.documents.document import Document

Format = Literal["wmt-xml", "wmt-sgml", "xliff", "po", "html", "markdown"]

ENDINGS: dict[Format, tuple[str, ...]] = {
    "wmt-xml": (".xml",),
    "wmt-sgml": (".sgm", ".sgml"),
    "xliff": (".xlf", ".xliff"),
    "po": (".po", ".pot"),
    "html": (".html", ".htm", ".xhtml"),
    "markdown": (".md", ".markdown"),
}


def format_of(path: Path | None) -> Format | None:
    from f2s.text.pairs import ending

    return next((name for name, endings in ENDINGS.items() if path and ending(path) in endings), None)


def adapter(format: Format) -> ModuleType:
    return import_module(f"f2s.documents.{format.replace('-', '_')}")


def read_document(
    path: Path | None, format: Format, languages: tuple[str, str], encoding: str = "utf-8"
) -> "Document":
    """None is standard input. XML names its own encoding."""
    from f2s.documents.document import Source

    document: Document = adapter(format).read(Source.open(path, encoding), languages)
    return document
