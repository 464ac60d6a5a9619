"""From marked-up text to runs of plain text, and from their translations back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from f2s.markup.nodes import Fixed, Node, Pair, Parts, Place

Range = tuple[int, int]

_GAP = "\0"
"""Parts two tokens, as a space does, but is not written out at the end of a run."""


@dataclass(frozen=True, eq=False)
class Span:
    """A pair of tags, and the characters of its run that it holds."""

    begin: int
    end: int
    opening: "Template"
    closing: str
    inside: "list[Span]"


@dataclass(eq=False)
class Run:
    """Text that is translated as a whole. A token in the form of code stands in for each fixed piece."""

    escape: Callable[[str], str]
    prefix: str
    """Of those tokens."""
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    fixed: "dict[str, Template]" = field(default_factory=dict)
    ordered: set[str] = field(default_factory=set)

    def stand_ins(self, text: str) -> list[str]:
        return self.pattern.findall(text) if self.fixed else []

    @property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(f"{self.prefix}[0-9]+_")


Template = list[str | Run]


@dataclass(frozen=True)
class Written:
    """A run's translation, and the characters of it that each of its spans holds."""

    text: str
    places: Mapping[Span, Range] = field(default_factory=dict)


def all_spans(spans: Sequence[Span]) -> Iterator[Span]:
    for span in spans:
        yield span
        yield from all_spans(span.inside)


def runs_in(template: Template) -> Iterator[Run]:
    for run in template:
        if isinstance(run, Run):
            yield run
            for inner in (*run.fixed.values(), *(span.opening for span in all_spans(run.spans))):
                yield from runs_in(inner)


def template_of(parts: Parts) -> Template:
    return [
        item
        for part in parts
        for item in ([part] if isinstance(part, str) else _lay_out(part.nodes, part.escape))
    ]


def render(template: Template, written: Mapping[Run, Written]) -> str:
    return "".join(part if isinstance(part, str) else _render_run(part, written) for part in template)


def _lay_out(nodes: Sequence[Node], escape: Callable[[str], str]) -> Template:
    template, waiting = Template(), list[Node]()
    for node in filter(None, nodes):
        if _stays(node):
            template += [*_as_run(waiting, escape), *_in_place(node, escape)]
            waiting = []
        else:
            waiting.append(node)
    return template + _as_run(waiting, escape)


def _stays(node: Node) -> bool:
    if isinstance(node, Pair):
        return node.is_block or any(map(_stays, node.inside))
    return isinstance(node, Fixed) and node.place is Place.STAYS


def _in_place(node: Node, escape: Callable[[str], str]) -> Template:
    if isinstance(node, Pair):
        return [*template_of(node.opening), *_lay_out(node.inside, escape), node.closing]
    return [escape(node)] if isinstance(node, str) else template_of(node.parts)


def _texts(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        yield from _texts(node.inside) if isinstance(node, Pair) else [node] if isinstance(node, str) else []


def _as_run(nodes: list[Node], escape: Callable[[str], str]) -> Template:
    """Spaces at the ends, and tags around the whole, need not go through the decoder."""
    text = "".join(_texts(nodes))
    others = [node for node in nodes if not isinstance(node, str) or node.strip()]
    if not any(map(str.isalnum, text)) or (len(others) == 1 and isinstance(others[0], Pair)):
        return [part for node in nodes for part in _in_place(node, escape)]
    prefix = max(re.findall("zq+", text.lower()), key=len, default="z") + "q"
    run = Run(escape, f"{prefix}_")
    run.spans = _fill(run, pieces := list[str](), nodes, 0)[0]
    run.text = "".join(pieces)
    return [
        escape(run.text[: len(run.text) - len(run.text.lstrip())]),
        run,
        escape(run.text[len(run.text.rstrip()) :]),
    ]


def _fill(run: Run, pieces: list[str], nodes: Sequence[Node], at: int) -> tuple[list[Span], int]:
    spans = []
    for node in nodes:
        if isinstance(node, Pair) and (any(map(str.strip, _texts(node.inside))) or _has_ordered(node)):
            inside, end = _fill(run, pieces, node.inside, at)
            spans.append(Span(at, end, template_of(node.opening), node.closing, inside))
            at = end
            continue
        if not isinstance(node, str):
            name = f"{run.prefix}{len(run.fixed)}_"
            run.fixed[name] = _in_place(node, run.escape)
            if is_ordered := isinstance(node, Fixed) and node.place is Place.ORDERED:
                run.ordered.add(name)
            node = name if is_ordered else f"{_GAP}{name}{_GAP}"
        pieces.append(node)
        at += len(node)
    return spans, at


def _has_ordered(pair: Pair) -> bool:
    return any(
        _has_ordered(node)
        if isinstance(node, Pair)
        else isinstance(node, Fixed) and node.place is Place.ORDERED
        for node in pair.inside
    )


def _render_run(run: Run, written: Mapping[Run, Written]) -> str:
    """A fixed piece stays inside the tags that held it, wherever its stand-in has gone."""
    text, places = written[run].text, written[run].places
    if not run.fixed and not run.spans:
        return run.escape(text)
    pattern = run.pattern
    now = {match[0]: match.start() for match in pattern.finditer(text)}

    def tagged(spans: Sequence[Span], source: Range, begin: int, end: int) -> str:
        gaps = zip(
            [source[0], *(span.end for span in spans)],
            [*(span.begin for span in spans), source[1]],
            strict=True,
        )
        items: list[tuple[Range, Span | str]] = [(places[span], span) for span in spans]
        items += [
            ((min(max(now.get(name, end), begin), end),) * 2, name)
            for gap in gaps
            for name in pattern.findall(run.text, *gap)
        ]
        parts = []
        for (first, last), item in sorted(items, key=lambda entry: entry[0]):
            parts.append(run.escape(pattern.sub("", text[begin:first])))
            if isinstance(item, str):
                parts.append(render(run.fixed[item], written))
            else:
                parts += [
                    render(item.opening, written),
                    tagged(item.inside, (item.begin, item.end), first, last),
                    item.closing,
                ]
            begin = max(begin, last)
        return "".join([*parts, run.escape(pattern.sub("", text[begin:end]))])

    return tagged(run.spans, (0, len(run.text)), 0, len(text))
