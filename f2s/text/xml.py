"""The one way to parse XML. No entity from outside the file is expanded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lxml import etree

from f2s.errors import UserError
from f2s.text.lines import COMPRESSED, unreadable

Element = etree._Element
LANG = "{http://www.w3.org/XML/1998/namespace}lang"


@contextmanager
def well_formed(name: object) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"{name}, line {error.lineno or 1}: not well-formed XML: {error.msg.partition(', line ')[0]}"
        ) from None


def stream_elements(path: Path, tag: str) -> Iterator[Element]:
    """Each element of this name, in any namespace. It is dropped when the next is asked for."""
    with unreadable(path), COMPRESSED.get(path.suffix, open)(path, "rb") as file, well_formed(path):
        found = etree.iterparse(file, tag=f"{{*}}{tag}", resolve_entities="internal")  # type: ignore[call-overload]
        for _, element in found:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


def local_name(element: Element) -> str:
    """Empty for a comment or an instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""
