"""CommonMark, with tables. A paragraph comes out on one line, but for its hard breaks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt

from f2s.documents.document import Document, Slot, Source
from f2s.documents.html import slots_in
from f2s.errors import located
from f2s.markup.inline import Syntax, parse_inline
from f2s.markup.nodes import Node, Pair, Segment, staying

_FRONT_MATTER = re.compile(r"\ufeff?(?:(---|\+\+\+)\r?\n(?=\w+\s*[:=]).*?\n\1(?=\r?\n|$))?", re.DOTALL)
_TASK = re.compile(r"(?:\[[ xX]\] |\[![A-Z]+\]\s*|\[\^\w+\]: )?")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")


def read(source: Source, languages: tuple[str, str]) -> Document:
    text, environment = source.decoded(), dict[str, dict[str, object]]()
    start = match.end() if (match := _FRONT_MATTER.match(text)) else 0
    starts = list(accumulate(map(len, _LINE.findall(text, start)), initial=start))
    tokens = MarkdownIt("commonmark").enable("table").disable("inline").parse(text[start:], environment)
    syntax, slots = Syntax(markdown=True, labels=environment.get("references", {})), list[Slot]()
    done, skipped = 0, text.count("\n", 0, start)
    for before, token in zip([None, *tokens], tokens, strict=False):
        if not token.map:
            continue
        begin, end = (starts[line] for line in token.map)
        if token.type == "html_block" and not token.level:
            slots += (
                slot._replace(begin=slot.begin + begin, end=slot.end + begin)
                for slot in slots_in(text[begin:end], source.name)
            )
        elif token.type == "inline" and token.content.strip():
            is_cell = before and before.tag in ("td", "th")
            content = token.content.replace("|", "\\|") if is_cell else token.content
            with located(source.name, token.map[0] + skipped + 1):
                for slot in _slot(text, content, max(begin, done), end, syntax):
                    slots.append(slot)
                    done = slot.end
    return Document(source.name, text, source.encoding, slots)


def _slot(text: str, content: str, begin: int, end: int, syntax: Syntax) -> Iterator[Slot]:
    """The parser gives a paragraph's lines without their marks and indentation."""
    task = _TASK.match(content)
    lines, places = [line.strip() for line in content[task.end() if task else 0 :].split("\n")], []
    for line in lines:
        if (found := text.find(line, begin, end)) < 0:
            return
        places.append((found, begin := found + len(line)))
    joined, breaks = lines[0], []
    for line, ((_, before), (after, _)) in zip(lines[1:], pairwise(places), strict=True):
        if text.startswith("  ", before) or joined.endswith("\\"):
            breaks.append("\\" * joined.endswith("\\") + text[before:after])
            joined = joined.removesuffix("\\") + "\n" + line
        else:
            joined += " " + line
    rest = iter(breaks)
    nodes = _with_breaks(parse_inline(joined, syntax), rest) if breaks else parse_inline(joined, syntax)
    yield Slot(places[0][0], places[-1][1], Segment(nodes, typed=joined * (not breaks)))


def _with_breaks(nodes: Sequence[Node], breaks: Iterator[str]) -> list[Node]:
    return [
        replace(node, inside=_with_breaks(node.inside, breaks))
        if isinstance(node, Pair)
        else staying(next(breaks, "\n"))
        if node == staying("\n")
        else node
        for node in nodes
    ]
