"""The markup that a line may have: tags, Markdown, placeholders and ICU messages. Anything else is text."""

from collections import Counter
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace

import regex

from f2s.errors import UserError
from f2s.markup.nodes import BLOCKS, CODE, MAX_DEPTH, Builder, Fixed, Node, Place, Segment, staying

TAG = regex.compile(
    r"""<(?P<slash>/)?(?P<name>[A-Za-z][\w:.-]{0,60}+|[0-9]{1,3}+)
    (?P<attributes>(?:\s++[\w:.@-]++
        (?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]+?(?=\s|/?>)))?)*+)\s*+(?P<empty>/)?>""",
    regex.VERBOSE | regex.ASCII,
)
UNTRANSLATED = regex.compile(
    r"""(?i)\stranslate\s*=\s*["']?no\b|\sclass\s*=\s*["']?[^"']{0,200}\bnotranslate\b"""
)
_PRINTF = (
    r"(?<![0-9%])%[-+\#0]{0,3}[0-9*]{0,3}(?:\.[0-9*]{1,2})?(?:hh?|ll?|z)?[sdiufxXeEgGcr@](?![A-Za-z0-9])"
)
_PRINTF += r"|\{(?::[^{}\s]{1,9})?\}"
_ADDRESS = r"""\((?:<[^<>\n]{0,2000}+>|(?:[^\s()]|\([^\s()]{0,200}+\)){0,2000}+)(?:\s+"[^"]{0,500}+")?\)"""
_MARKUP = regex.compile(
    rf"""(?P<tag>{TAG.pattern})
    | (?P<code>(?::[a-z:]{{1,20}}+:)?(?<!`)(?P<ticks>`{{1,3}}+)(?!`)
        [^\n]{{1,500}}?(?<!`)(?P=ticks)(?!`)_{{0,2}}|<!--.{{0,2000}}?-->)
    | (?P<escaped>\\[*_\[\]`<])
    | (?P<link>!?\[) | (?P<address>\](?:{_ADDRESS}|\[[^\[\]]{{0,100}}+\])?)
    | (?P<emphasis>\*++|~~|_++)
    | (?P<choice>\{{\s*+\w{{1,60}}+\s*+,\s*+(?:plural|select|selectordinal)\s*+,(?:\s*+offset:[0-9]++)?)
    | (?P<formatted>\{{\w{{1,60}}+,\ ?(?:number|date|time)\b[^{{}}]{{0,60}}+\}})
    | (?P<placeholder>{_PRINTF}) | (?P<count>\#) | (?P<break>\s?\n\s*+)""",
    regex.VERBOSE,
)
_OF_MESSAGES = "choice", "formatted", "placeholder", "count", "break"
_START = regex.compile(
    r"(?:[ \t]*+(?:>(?!>)|\#{1,6}|[-*+•](?: \[[ xX]\])?|[0-9]{1,3}[.)])[ \t]++)*+[ \t]*+(?=\S)"
)
_MAY_HAVE_MARKUP = regex.compile(r"[<`\[*~{%\n]|^(?:[ \t]|[-+•>#]|[0-9]{1,3}[.)][ \t])")
_BRANCH = regex.compile(r"\s*+(?:=[0-9]++|\w++)\s*+(?P<braces>\{(?:[^{}]++|(?&braces))*+\})")
_NAME_IN_STARS = regex.compile(r"\*[\w.]++\*", regex.ASCII)
_ENTITY = regex.compile(r"&#?\w+;")
_BARE = regex.compile(r"&(?!#?\w+;)|<(?!/?\w+>)")


@dataclass(frozen=True)
class Syntax:
    markdown: bool = False
    """In a Markdown file, _this_ and *this* are emphasis. In a line they are names."""
    labels: Container[str] = ()
    """Those of its links that are defined elsewhere."""
    messages_only: bool = False
    """Whether tags and Markdown are text."""
    depth: int = 0
    """Within ICU messages."""


def parse_line(line: str, syntax: Syntax = Syntax()) -> Segment:
    """Indentation, and the mark of a heading, a list or a quotation, stay first."""
    if not _MAY_HAVE_MARKUP.search(line):
        return Segment([line], typed=line)
    start = match[0] if (match := _START.match(line)) else ""
    nodes = [*([staying(start)] if start else []), *parse_inline(line[len(start) :], syntax)]
    is_xml = ("</" in line or "/>" in line or _ENTITY.search(line)) and not _BARE.search(TAG.sub("", line))
    return Segment(nodes, _escape_bare if is_xml else str, line)


def parse_inline(text: str, syntax: Syntax) -> list[Node]:
    builder, done = Builder(text), 0
    is_ordered = len(regex.findall(_PRINTF, text)) > 1 if "%" in text or "{" in text else False
    while match := _MARKUP.search(text, done):
        builder.add(text[done : match.start()])
        found, done = match[0], match.end()
        if syntax.messages_only and not any(match[name] for name in _OF_MESSAGES):
            builder.add(found)
        elif match["tag"]:
            _add_tag(builder, match)
        elif match["code"]:
            builder.add(Fixed([found]))
        elif match["link"]:
            builder.open("[", [found], found)
        elif match["address"]:
            _end_link(builder, text, match, syntax)
        elif match["emphasis"]:
            done = _add_emphasis(builder, text, match, syntax)
        elif match["choice"]:
            done = _add_choice(builder, text, match, syntax)
        elif match["placeholder"] and is_ordered:
            builder.add(Fixed([found], Place.ORDERED))
        elif (
            match["formatted"] or (match["count"] and syntax.depth) or (match["escaped"] and syntax.markdown)
        ):
            builder.add(Fixed([found]))
        else:
            builder.add(staying(found) if match["break"] else found)
    builder.add(text[done:])
    return builder.nodes()


def add_text(builder: Builder, text: str, escape: Callable[[str], str]) -> None:
    """Text from between a document's tags. It may still have placeholders, ICU messages and line breaks."""
    for node in _escaped(parse_inline(text, Syntax(messages_only=True)), escape):
        builder.add(node)


def _escaped(nodes: Sequence[Node], escape: Callable[[str], str]) -> list[Node]:
    def part(one: str | Segment) -> str | Segment:
        return escape(one) if isinstance(one, str) else Segment(_escaped(one.nodes, escape), escape)

    return [
        Fixed(list(map(part, node.parts)), node.place) if isinstance(node, Fixed) else node for node in nodes
    ]


def without_tags(line: str) -> str:
    """The text that training learns from. A tag that has no partner is a word, and so is <s>."""
    if "</" not in line:
        return line
    kinds = Counter((match["name"], bool(match["slash"])) for match in TAG.finditer(line))

    def replacement(match: regex.Match[str]) -> str:
        is_paired = kinds[match["name"], True] and kinds[match["name"], False] and match["name"] != "s"
        return " " * (match["name"].lower() in BLOCKS) if is_paired else match[0]

    return TAG.sub(replacement, line).strip()


def _add_tag(builder: Builder, match: regex.Match[str]) -> None:
    """One that is alone may be a word, such as <filename>. If not, its partner may be on another line."""
    found, name = match[0], match["name"].lower()
    is_block = name in BLOCKS
    if match["empty"] or name == "img":
        builder.add(staying(found) if is_block else Fixed([found]))
    elif name == "s" and " " in (
        match.string[match.start() - 1] if match["slash"] else match.string[match.end() : match.end() + 1]
    ):
        builder.add(found)  # The edge of a sentence, as some corpora write it.
    elif match["slash"]:
        builder.close(name, found, found if name == "s" else staying(found), match.end())
    else:
        is_tag = is_block or "=" in match["attributes"] or name in ("a", "b", "i", "em", "strong", "span")
        is_kept = name in CODE or UNTRANSLATED.search(match["attributes"])
        builder.open(
            name, [found], staying(found) if is_tag else found, match.start() if is_kept else None, is_block
        )


def _end_link(builder: Builder, text: str, match: regex.Match[str], syntax: Syntax) -> None:
    """Outside Markdown, a[0](x) is code and [a][b] is text."""
    found, before = match[0], text[max(match.start() - 200, 0) : match.start()]
    label = found[2:-1] or before.rpartition("[")[2]
    is_call = regex.search(r"[A-Za-z0-9_]\[[^\[]*$", before) and not regex.search("[/.#]", found)
    if found.startswith("](") and (syntax.markdown or not is_call):
        builder.close("[", found, found)
    elif " ".join(label.split()).upper() in syntax.labels:
        builder.close("[", found if found[2:-1] else f"][{label}]", found)  # The text was its own label.
    else:
        builder.abandon("[")
        builder.add(found)


def _add_emphasis(builder: Builder, text: str, match: regex.Match[str], syntax: Syntax) -> int:
    found, before, after = (
        match[0],
        text[match.start() - 1 : match.start()],
        text[match.end() : match.end() + 1],
    )
    in_word = [char.isascii() and char.isalnum() for char in (before, after)]
    if not syntax.markdown and before in " (" and (name := _NAME_IN_STARS.match(text, match.start())):
        builder.add(name[0])
        return name.end()
    if len(found) > 3 or (found[0] == "_" and not syntax.markdown):
        builder.add(found)
    elif builder.is_open(found) and before.strip() and not in_word[1]:
        builder.close(found, found, found)
    elif after.strip() and not in_word[0] and after not in ".,)/":
        builder.open(found, [found], found)
    else:
        builder.add(found)
    return match.end()


def _add_choice(builder: Builder, text: str, match: regex.Match[str], syntax: Syntax) -> int:
    """Each branch of an ICU message is translated by itself."""
    if syntax.depth >= MAX_DEPTH // 10:
        raise UserError(f"its ICU message is nested deeper than the limit of {MAX_DEPTH // 10}")
    parts: list[str | Segment] = [match[0]]
    done, inner = match.end(), replace(syntax, depth=syntax.depth + 1)
    while branch := _BRANCH.match(text, done, match.end() + 10_000):
        begin, end = branch.span("braces")
        parts += [text[done : begin + 1], Segment(parse_inline(text[begin + 1 : end - 1], inner)), "}"]
        done = end
    if len(parts) == 1 or not (closing := regex.compile(r"\s*+\}").match(text, done)):
        builder.add(match[0])
        return match.end()
    builder.add(Fixed([*parts, closing[0]]))
    return closing.end()


def _escape_bare(text: str) -> str:
    """For an ampersand or a bracket that a rule has brought into a line of XML."""
    return _BARE.sub(lambda match: "&amp;" if match[0] == "&" else "&lt;", text)
