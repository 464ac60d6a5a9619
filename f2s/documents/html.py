"""HTML. The text between two block-level tags is a segment."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from f2s.documents.document import Document, Slot, Source
from f2s.errors import located
from f2s.markup.inline import UNTRANSLATED, add_text
from f2s.markup.nodes import BLOCKS, CODE, Builder, Fixed, Place, Segment, names_in, staying

_VOID = names_in("area base br col embed hr img input link meta source track wbr")
_APART = (BLOCKS - {"br"}) | {
    "button",
    "label",
    "link",
    "meta",
    "noscript",
    "pre",
    "script",
    "style",
    "textarea",
}
_ATTRIBUTE = re.compile(r"""\s+([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_TEXT_ATTRIBUTES = "alt", "aria-label", "placeholder", "title"
_SPACES = re.compile("[ \t\r\n\f]+")
_UTF_8 = re.compile(r"""(?i)(?:charset|encoding)\s*=\s*["']?utf-?8""")

_escape = partial(html.escape, quote=False)


class _Event(NamedTuple):
    kind: str
    """text, open, close, empty, or other."""
    name: str
    begin: int
    line: int
    end: int = 0


class _Events(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
        self.found: list[_Event] = []
        self.feed(text)
        self.close()
        ends = [*(event.begin for event in self.found[1:]), len(text)]
        self.found = [event._replace(end=end) for event, end in zip(self.found, ends, strict=False)]

    def _add(self, kind: str, name: str = "") -> None:
        line, column = self.getpos()
        self.found.append(_Event(kind, name, self._starts[line - 1] + column, line))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._add("empty" if tag in _VOID else "open", tag)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        self._add("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._add("close", tag)

    def handle_data(self, data: str) -> None:
        self._add("text")

    def handle_comment(self, data: str) -> None:
        self._add("other")

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def read(source: Source, languages: tuple[str, str]) -> Document:
    """A page in ASCII that does not say it is UTF-8 stays in ASCII, which any browser reads."""
    text = source.decoded()
    encoding = (
        "ascii"
        if source.data.isascii()
        and text.isascii()
        and len(text) == len(source.data)
        and not _UTF_8.search(text)
        else source.encoding
    )
    return Document(source.name, text, encoding, list(slots_in(text, source.name)), has_references=True)


def slots_in(text: str, name: str) -> Iterator[Slot]:
    stretch: list[_Event] = []
    for event in [*_without_kept(_Events(text).found, text), _Event("other", "", len(text), 0)]:
        if event.name not in _APART and event.line and (event.kind != "other" or stretch):
            stretch += [event] if stretch or text[event.begin : event.end].strip("\ufeff \t\r\n") else []
            continue
        for own in stretch, [event] * (event.kind in ("open", "empty")):
            if own:
                with located(name, own[0].line):
                    yield from _slot(own, text)
        stretch = []


def _without_kept(events: list[_Event], text: str) -> Iterator[_Event]:
    """An element that stays as typed becomes one event. Its end tag may be left out, as that of p may."""
    kept, opened = None, Counter[str]()
    for event in events:
        if (
            kept
            and not (event.kind == "close" and not opened[event.name] and event.name in BLOCKS)
            and not (
                event.kind == "open"
                and event.name == kept.name
                and event.name in ("p", "li")
                and opened.total() == 1
            )
        ):
            opened[event.name] = max(opened[event.name] + (event.kind == "open") - (event.kind == "close"), 0)
            if not opened[kept.name]:
                yield kept._replace(end=event.end)
                kept = None
            continue
        if kept:
            yield kept._replace(end=event.begin)
            kept = None
        if event.kind in ("open", "empty") and (
            event.name in CODE or UNTRANSLATED.search(text, event.begin, event.end)
        ):
            kept, opened = event._replace(kind="kept"), Counter([event.name])
            if event.kind == "empty":
                yield kept
                kept = None
        else:
            yield event
    if kept:
        yield kept._replace(end=len(text))


def _slot(events: list[_Event], text: str) -> Iterator[Slot]:
    whole = text[events[0].begin : events[-1].end]
    begin, end = (
        events[0].begin + len(whole) - len(whole.lstrip("\ufeff \t\r\n")),
        events[0].begin + len(whole.rstrip(" \t\r\n")),
    )
    builder, has_text = Builder(text), False
    for event in events:
        typed = text[max(event.begin, begin) : min(event.end, end)]
        parts = list(_with_attributes(typed)) if event.kind in ("open", "empty") else [typed]
        has_text |= len(parts) > 1 or (event.kind == "text" and any(map(str.isalnum, html.unescape(typed))))
        if event.kind == "text":
            add_text(builder, html.unescape(_SPACES.sub(" ", typed)), _escape)
        elif event.kind == "open":
            builder.open(event.name, parts, Fixed(parts, Place.STAYS))
        elif event.kind == "close":
            builder.close(event.name, typed, staying(typed))
        else:
            builder.add(Fixed(parts, Place.STAYS if event.name == "br" else Place.MOVES))
    if has_text:
        yield Slot(begin, end, Segment(builder.nodes(), _escape))


def _with_attributes(tag: str) -> Iterator[str | Segment]:
    done = 0
    for match in _ATTRIBUTE.finditer(tag):
        if match[1].lower() in _TEXT_ATTRIBUTES and (value := match[2] or match[3]):
            yield tag[done : match.end() - len(value) - 1]
            yield Segment([html.unescape(_SPACES.sub(" ", value))], html.escape)
            done = match.end() - 1
    yield tag[done:]
