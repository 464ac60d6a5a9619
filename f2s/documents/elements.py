"""XML's elements, each with its place in the text, so that all the rest can be kept as it is."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from xml.parsers import expat

from lxml import etree

from f2s.documents.document import Source
from f2s.errors import UserError
from f2s.text.xml import well_formed

_TAG = re.compile(r"""<(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")


@dataclass(slots=True)
class Element:
    name: str
    """Without its prefix."""
    attributes: dict[str, str]
    line: int
    begin: int
    inner_begin: int
    inner_end: int = 0
    end: int = 0
    content: "list[Element | str]" = field(default_factory=list)

    def children(self, *names: str) -> "list[Element]":
        return [one for one in self.content if isinstance(one, Element) and (not names or one.name in names)]

    def descendants(self, name: str) -> "Iterator[Element]":
        """The outermost of that name."""
        for child in self.children():
            yield from [child] if child.name == name else child.descendants(name)

    def text(self) -> str:
        return "".join(one if isinstance(one, str) else one.text() for one in self.content)


def read_xml(source: Source) -> tuple[Source, str, Element]:
    """The source with the encoding that it declares, its text, and its root."""
    with well_formed(source.name):  # This also bounds the depth.
        parser = etree.XMLParser(resolve_entities=False)
        source = replace(
            source, encoding=etree.parse(io.BytesIO(source.data), parser).docinfo.encoding or "utf-8"
        )
    data, reader = (text := source.decoded()).encode(), expat.ParserCreate("utf-8")
    opened, done, at = [Element("", {}, 0, 0, 0)], 0, 0

    def place() -> int:
        """Expat counts bytes."""
        nonlocal done, at
        at += len(data[done : (done := reader.CurrentByteIndex)].decode())
        return at

    def start(name: str, attributes: dict[str, str]) -> None:
        tag = _TAG.match(text, place())
        assert tag
        opened[-1].content.append(
            new := Element(name.rpartition(":")[2], attributes, reader.CurrentLineNumber, *tag.span())
        )
        opened.append(new)

    def end(_: str) -> None:
        element = opened.pop()
        if text.startswith("/>", element.inner_begin - 2):
            element.inner_end = element.end = element.inner_begin
        else:
            element.inner_end, element.end = place(), text.index(">", at) + 1

    def refuse(name: str, *_: object) -> None:
        raise UserError(f"{source.name}, line {reader.CurrentLineNumber}: write out the entity {name}")

    reader.StartElementHandler, reader.EndElementHandler = start, end
    reader.EntityDeclHandler = reader.SkippedEntityHandler = refuse
    reader.CharacterDataHandler = lambda part: opened[-1].content.append(part)
    reader.Parse(data, True)
    return source, text, opened[0].children()[0]


def with_attribute(tag: str, name: str, value: str) -> str:
    """An opening tag, with this attribute in place of any that had its name."""
    tag = re.sub(rf"""\s+{name}\s*=\s*(?:"[^"]*"|'[^']*')""", "", tag.removesuffix(">").removesuffix("/"))
    return f'{tag} {name}="{value}">'
