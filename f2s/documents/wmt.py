"""Reading WMT's files to score them or to test on them. Segments are matched by their ids."""

from collections.abc import Sequence
from pathlib import Path

from f2s.documents import adapter, format_of
from f2s.documents.document import Source
from f2s.errors import UserError
from f2s.text.lines import read_parallel

SYSTEM = "f2s"

Key = tuple[str, str]
"""The ids of a document and of a segment."""
Texts = dict[str, dict[Key, str]]
"""By the name of a system or a translator."""


def is_wmt(path: Path) -> bool:
    return format_of(path) in ("wmt-xml", "wmt-sgml")


def add_segment(texts: Texts, name: str, key: Key, text: str, place: str) -> None:
    if key in (own := texts.setdefault(name, {})):
        raise UserError(f"{place}: segment {key[1]} of the document {key[0]} comes twice")
    own[key] = " ".join(text.split("\n")).strip()


def read_texts(path: Path, role: str, encoding: str) -> Texts:
    """`role` is src, ref or hyp."""
    format = format_of(path)
    assert format
    found: Texts = adapter(format).texts(Source.open(path, encoding), role)
    return found


def documents_in(files: Sequence[tuple[Path, str]], encoding: str) -> list[str]:
    """That of each line that `read_matched` gives, if any of the files is WMT's."""
    first = next((read_texts(*one, encoding) for one in files if is_wmt(one[0])), {})
    return [document for document, _ in _keys(first)]


def _keys(texts: Texts) -> list[Key]:
    return max(map(list, texts.values()), key=len, default=list[Key]())


def read_matched(files: Sequence[tuple[Path, str]], encoding: str) -> list[dict[str, list[str]]]:
    """For each file and its role, its texts by name, line for line.

    The first of WMT's files says which segments count. A file of plain lines has one text, with no name.
    """
    found = {one: read_texts(*one, encoding) for one in files if is_wmt(one[0])}
    for (path, role), texts in found.items():
        if not texts:
            raise UserError(f"{path} has no <{role}>")
    keys = _keys(next(iter(found.values()), {}))
    plain = list(
        dict.fromkeys(path for path, _ in sorted(files, key=lambda one: one[1] != "hyp") if not is_wmt(path))
    )
    like = (next(iter(found))[0], len(keys)) if found else None
    lines = dict(zip(plain, read_parallel(*plain, encoding=encoding, like=like), strict=True))

    def in_order(path: Path, name: str, texts: dict[Key, str]) -> list[str]:
        if missing := next((key for key in keys if key not in texts), None):
            raise UserError(f"{path}: {name} lacks segment {missing[1]} of the document {missing[0]}")
        return [texts[key] for key in keys]

    return [
        {name: in_order(path, name, own) for name, own in found[path, role].items()}
        if is_wmt(path)
        else {"": lines[path]}
        for path, role in files
    ]
