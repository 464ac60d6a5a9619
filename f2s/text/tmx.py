"""Translation memories in TMX."""

import re
from collections.abc import Iterator
from pathlib import Path

from f2s.errors import UserError
from f2s.languages import language
from f2s.text.xml import LANG, Element, local_name, stream_elements

_CODES = "bpt", "ept", "ph", "it", "ut"
"""The elements that hold the original document's own markup."""
_BREAK = re.compile(r"\s*\n\s*")


def read_tmx(path: Path, languages: tuple[str, str]) -> Iterator[tuple[str, str]]:
    """The units that have both languages. A code without a region stands for any region."""
    seen, found = set[str](), False
    for unit in stream_elements(path, "tu"):
        segments = {
            (variant.get(LANG) or variant.get("lang") or "").lower().replace("_", "-"): segment
            for variant in unit.iterchildren("{*}tuv")
            for segment in variant.iterchildren("{*}seg")
        }
        seen.update(segments)
        source, target = (_in_language(segments, code) for code in languages)
        if source is not None and target is not None and source is not target:
            found = True
            yield _BREAK.sub(" ", _text(source)).strip(), _BREAK.sub(" ", _text(target)).strip()
    if not found:
        has = f": it has {', '.join(sorted(seen))}" if seen else ""
        raise UserError(f"{path} has no unit in both {languages[0]} and {languages[1]}{has}")


def _in_language(segments: dict[str, Element], code: str) -> Element | None:
    def plain(code: str) -> str:
        return language(code.partition("-")[0]).code

    if (code := code.lower().replace("_", "-")) in segments:
        return segments[code]
    return next((segment for own, segment in segments.items() if plain(own) == plain(code)), None)


def _text(element: Element) -> str:
    """Tags and placeholders are kept, and other codes, such as RTF's, are not."""
    parts = [element.text or ""]
    for child in element:
        if local_name(child) in _CODES:
            parts.append(
                code if re.fullmatch(r"<.*>|\{[^\\]*\}|%\S+", code := child.text or "", re.DOTALL) else ""
            )
        elif local_name(child):
            parts.append(_text(child))
        parts.append(child.tail or "")
    return "".join(parts)
