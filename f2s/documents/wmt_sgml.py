"""WMT's older SGML, which escapes nothing, so that no parser of XML or HTML reads it."""

import re
from collections.abc import Iterator

from f2s.documents.document import Document, Slot, Source
from f2s.documents.elements import with_attribute
from f2s.documents.wmt import SYSTEM, Texts, add_segment
from f2s.errors import UserError

_TAG = re.compile(r"<(/?(?:src|ref|tst)set|doc|seg)\b([^<>]*+)>", re.IGNORECASE)
_END = re.compile("</seg>|<seg\\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<!\S)(\w++)\s*=\s*["']?((?<=")[^"]*|(?<=')[^']*|[^\s"']+)""")


def read(source: Source, languages: tuple[str, str]) -> Document:
    text, slots, edits = source.decoded(), [], []
    for name, tag, end, _ in _tags(text, source.name):
        if name == "seg":
            slots.append(Slot(tag.end(), end, " ".join(text[tag.end() : end].split("\n")).strip()))
        elif name == "doc":
            edits.append((*tag.span(), with_attribute(tag[0], "sysid", SYSTEM)))
        else:
            new = (
                "</tstset>"
                if name[0] == "/"
                else with_attribute(f"<tstset{tag[2]}>", "trglang", languages[1])
            )
            edits.append((*tag.span(), new))
    return Document(source.name, text, source.encoding, slots, edits=edits)


def texts(source: Source, role: str) -> Texts:
    """A file has only one role."""
    text, found, doc = source.decoded(), Texts(), dict[str, str]()
    for name, tag, end, line in _tags(text, source.name):
        attributes = {key.lower(): value for key, value in reversed(_ATTRIBUTE.findall(tag[2]))}
        if name == "doc":
            doc = attributes
        elif name == "seg":
            key = doc.get("docid", ""), attributes.get("id", "")
            add_segment(
                found, doc.get("sysid", role), key, text[tag.end() : end], f"{source.name}, line {line}"
            )
    return found


def _tags(text: str, name: str) -> Iterator[tuple[str, re.Match[str], int, int]]:
    """Each with its name, where a segment's text ends, and its line."""
    done, line, segments = 0, 1, 0
    while tag := _TAG.search(text, done):
        line, end = line + text.count("\n", done, tag.start()), tag.end()
        if tag[1].lower() == "seg":
            if not (closing := _END.search(text, end)) or closing[0][1] != "/":
                raise UserError(f"{name}, line {line}: this <seg> has no </seg>")
            end, segments = closing.start(), segments + 1
        yield tag[1].lower(), tag, end, line
        line, done = line + text.count("\n", tag.start(), end), end
    if not segments:
        raise UserError(f"{name}, line {line}: expected WMT's SGML, but found no <seg>")
