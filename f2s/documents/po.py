"""gettext catalogues. Only an empty msgstr is filled: a fuzzy one is somebody's draft."""

import re
from collections.abc import Iterator

from babel.messages.pofile import escape, unescape

from f2s.documents.document import Document, Slot, Source, check_language
from f2s.errors import UserError, located
from f2s.markup.inline import parse_line

_STRINGS = r"""(?:[ \t]*+"(?:[^"\\\n]|\\.)*+"[ \t]*+(?:\r?\n(?=[ \t]*+"))?)++"""
_FIELD = re.compile(
    rf"^\ufeff?[ \t]*+(msgctxt|msgid_plural|msgid|msgstr(?:\[[0-9]+\])?)({_STRINGS})", re.MULTILINE
)
_OTHER = re.compile(r"^(?![ \t\r\ufeff]*+(?:#|$))", re.MULTILINE)


def read(source: Source, languages: tuple[str, str]) -> Document:
    text, slots, edits = source.decoded(), [], []
    encoding = source.encoding
    if "\r" in text and "\n" not in text:
        raise UserError(f"{source.name}, line 1: it ends in a carriage return alone: save it with LF or CRLF")
    for line, fields in _entries(text, source.name):
        values = {name: _value(match[2]) for name, match in fields.items()}
        forms = [name for name in fields if name.startswith("msgstr")]
        if not forms or "msgid" not in fields:
            raise UserError(f"{source.name}, line {line}: expected a msgid and a msgstr")
        if not values["msgid"] and "msgctxt" not in fields:
            declared = re.search(r"(?m)^Language:[ \t]*([\w-]+)", values[forms[0]])
            check_language(
                declared and declared[1],
                languages[1],
                f"{source.name}, line {line}: the catalogue's language",
            )
            # Other characters must be written in an encoding that has them, and the header must name it.
            if charset := re.compile(r"charset=([\w-]+)").search(text, *fields[forms[0]].span()):
                encoding = "utf-8"
                edits += [(*charset.span(1), "UTF-8")] * (charset[1].upper() != "UTF-8")
            continue
        for name in forms:
            is_plural = name != "msgstr[0]" or len(forms) == 1
            original = values.get("msgid_plural", values["msgid"]) if is_plural else values["msgid"]
            if not values[name] and original.strip():
                with located(source.name, line):
                    slots.append(Slot(*fields[name].span(2), parse_line(original), _written))
    return Document(source.name, text, encoding if slots else source.encoding, slots, edits=edits)


def _entries(text: str, name: str) -> Iterator[tuple[int, dict[str, re.Match[str]]]]:
    """Each with its first line."""
    entry, first, line, done = dict[str, re.Match[str]](), 1, 1, 0
    while other := _OTHER.search(text, done + bool(done)):
        line += text.count("\n", done, other.start())
        if (
            not (field := _FIELD.match(text, other.start()))
            or text[field.end() : field.end() + 1] not in "\r\n"
        ):
            raise UserError(
                f"{name}, line {line}: expected msgid, msgstr or the like, and a string in quotes"
            )
        if field[1] in entry or (field[1] in ("msgctxt", "msgid") and entry.keys() - {"msgctxt"}):
            yield first, entry
            entry = {}
        first = first if entry else line
        entry[field[1]] = field
        line, done = line + field[0].count("\n"), field.end()
    if entry:
        yield first, entry


def _value(strings: str) -> str:
    return "".join(unescape(line.strip()) for line in strings.split("\n"))


def _written(translation: str) -> str:
    return f" {escape(translation)}"
