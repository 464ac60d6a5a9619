"""WMT's XML. Each document gets a `hyp` that has the form of its `src`."""

import re
from functools import partial
from xml.sax.saxutils import escape

from f2s.documents.document import Document, Slot, Source, check_language
from f2s.documents.elements import Element, read_xml
from f2s.documents.wmt import SYSTEM, Texts, add_segment
from f2s.errors import UserError


def read(source: Source, languages: tuple[str, str]) -> Document:
    source, text, root = _dataset(source)
    slots = []
    for doc in root.descendants("doc"):
        if any(hyp.attributes.get("system") == SYSTEM for hyp in doc.children("hyp")):
            raise UserError(
                f"{source.name}, line {doc.line}: this document already has a translation by {SYSTEM}"
            )
        for src in doc.children("src")[:1]:
            check_language(
                src.attributes.get("lang"),
                languages[0],
                f"{source.name}, line {src.line}: the source language",
            )
            segments, done, at = list(src.descendants("seg")), src.inner_begin, doc.children()[-1].end
            indent = re.split(r"\S", text[doc.inner_begin : src.begin])[-1]
            for number, seg in enumerate(segments, 1):
                before = f'{indent}<hyp system="{SYSTEM}" lang="{languages[1]}">' * (number == 1)
                before += text[done : seg.inner_begin].removesuffix("/>").removesuffix(">") + ">"
                after = "</seg>" + f"{text[seg.end : src.inner_end]}</hyp>" * (number == len(segments))
                slots.append(Slot(at, at, seg.text().strip(), partial(_written, before, after)))
                done = seg.end
    return Document(source.name, text, source.encoding, slots, has_references=True)


def texts(source: Source, role: str) -> Texts:
    """`role` is src, ref or hyp."""
    found: Texts = {}
    for doc in _dataset(source)[2].descendants("doc"):
        for part in doc.children(role):
            name = part.attributes.get("system") or part.attributes.get("translator") or role
            for seg in part.descendants("seg"):
                key = doc.attributes.get("id", ""), seg.attributes.get("id", "")
                add_segment(
                    found, role if role == "src" else name, key, seg.text(), f"{source.name}, line {seg.line}"
                )
    return found


def _dataset(source: Source) -> tuple[Source, str, Element]:
    source, text, root = read_xml(source)
    if root.name != "dataset":
        raise UserError(
            f"{source.name}, line {root.line}: expected WMT's <dataset>, but found <{root.name}>. "
            "Name another format with --input-format"
        )
    return source, text, root


def _written(before: str, after: str, translation: str) -> str:
    return before + escape(translation) + after
