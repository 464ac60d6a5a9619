"""XLIFF 1.2 and 2. A target that has text is kept, unless its state says that it needs translating."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from xml.sax.saxutils import escape

from f2s.documents.document import Document, Slot, Source, check_language
from f2s.documents.elements import Element, read_xml, with_attribute
from f2s.errors import UserError, located
from f2s.markup.inline import add_text
from f2s.markup.nodes import Builder, Fixed, Pair, Segment, staying

_CONTAINERS = "file", "body", "group", "unit"
_OPENERS, _CLOSERS = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")


def read(source: Source, languages: tuple[str, str]) -> Document:
    source, text, root = read_xml(source)
    if root.name != "xliff":
        raise UserError(f"{source.name}, line {root.line}: expected <xliff>, but found <{root.name}>")
    is_old, edits = root.attributes.get("version", "1").startswith("1"), []
    names = ("source-language", "target-language") if is_old else ("srcLang", "trgLang")
    for element in root.children("file") if is_old else [root]:
        for name, lang in zip(names, languages, strict=True):
            check_language(element.attributes.get(name), lang, f"{source.name}, line {element.line}: {name}")
        if names[1] not in element.attributes and element.children():
            tag = text[element.begin : element.inner_begin]
            edits.append((element.begin, element.inner_begin, with_attribute(tag, names[1], languages[1])))
    slots: list[Slot] = []
    for unit in _units(root, True):
        with located(source.name, unit.line):
            slots += _slot(unit, text, is_old)
    return Document(source.name, text, source.encoding, slots, True, edits)


def _units(element: Element, translates: bool) -> Iterator[Element]:
    for child in element.children(*_CONTAINERS, "trans-unit", "segment"):
        own = child.attributes.get("translate", "yes" if translates else "no") == "yes"
        if child.name in _CONTAINERS:
            yield from _units(child, own)
        elif own and child.attributes.get("approved") != "yes":
            yield child


def _slot(unit: Element, text: str, is_old: bool) -> Iterator[Slot]:
    if not (sources := unit.children("source", "seg-source")):
        raise UserError(f"this <{unit.name}> has no <source>")
    source, target = sources[-1], next(iter(unit.children("target")), None)
    state = (target if is_old and target else unit).attributes.get("state")
    if target and _has_text(target) and state not in ("new", "needs-translation"):
        return
    if state in ("final", "signed-off") or not _has_text(source):
        return
    _add_inline(builder := Builder(text), source, text)
    prefix = text[source.begin + 1 : text.index(source.name, source.begin)]
    opening = (
        text[target.begin : target.inner_begin].removesuffix(">").removesuffix("/") + ">"
        if target
        else f"<{prefix}target>"
    )
    opening = with_attribute(opening, "state", "needs-review-translation") if is_old else opening
    indent = "" if target else text[unit.inner_begin : unit.children()[0].begin]
    place = (target.begin, target.end) if target else (source.end, source.end)
    write = partial(_written, indent * indent.isspace() + opening, f"</{prefix}target>")
    yield Slot(*place, Segment(builder.nodes(), escape), write)


def _has_text(element: Element) -> bool:
    """What the original's own codes hold is none."""
    return any(
        bool(one.strip()) if isinstance(one, str) else one.name in ("g", "pc", "mrk") and _has_text(one)
        for one in element.content
    )


def _add_inline(builder: Builder, element: Element, text: str) -> None:
    for is_text, group in groupby(element.content, lambda one: isinstance(one, str)):
        if is_text:
            add_text(builder, "".join(map(str, group)), escape)
        for child in () if is_text else group:
            assert isinstance(child, Element)
            whole, attributes = text[child.begin : child.end], child.attributes
            name = next(filter(None, map(attributes.get, ("startRef", "rid", "id"))), "")
            is_kept = attributes.get("translate") == "no" or attributes.get("mtype") == "protected"
            if child.name in _OPENERS:
                builder.open(f"code {name}", [whole], staying(whole), child.begin if is_kept else None)
            elif child.name in _CLOSERS:
                builder.close(f"code {name}", whole, staying(whole), child.end)
            elif child.name in ("g", "pc", "mrk") and child.content and not is_kept:
                _add_inline(inner := Builder(text), child, text)
                opening, closing = text[child.begin : child.inner_begin], text[child.inner_end : child.end]
                builder.add(Pair([opening], closing, inner.nodes(), attributes.get("mtype") == "seg"))
            else:
                builder.add(Fixed([whole]))


def _written(opening: str, closing: str, translation: str) -> str:
    return opening + translation + closing
