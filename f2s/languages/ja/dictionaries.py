"""The formats of EDICT and EIJIRO."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import regex

from f2s.errors import UserError
from f2s.text.scripts import CJK_LETTER

Entry = tuple[tuple[int, ...], str, str]
"""A rank (lower is better) and two texts."""

_EDICT = re.compile(r"([^\t /][^\t ]*) +(?:\[([^\t\]]+)\] +)?/((?:[^\t]*/)?)")
_EDICT_GLOSS = re.compile(r"((?:[^/(]++|\([^()]*+\)|\()*+)/")
_EDICT_NOTE = regex.compile(r"\((?:[^()]++|(?R))*+\)|\{[^{}]*\}")
_EDICT_TAGS = re.compile(r"(?:\([\w,:-]+\) *|\{[^{}]*\} *)+")
_EDICT_VERB = re.compile(r"v[1-5kzinrst].*|aux-v")
_EDICT_OTHER = re.compile(r"(?:n|adj|adv)(?:-.*)?|exp|int|conj|prt|pn|pref|suf|ctr")
_EDICT_RARE = frozenset(("arch", "obs", "obsc", "rare", "ok", "oK", "ik", "iK", "io", "rk", "rK", "sk", "sK"))
_EIJIRO = re.compile(r"■([^\t]+?) *(?:\{[^{}]*\})? +: +(.+)")
_EIJIRO_NOTE = re.compile(r"〔.*?〕|《.*?》|〈.*?〉|｛.*?｝|［.*?］|（.*?）|\(.*?\)|\[.*?\]|＝?<→.*?>")
_EIJIRO_PLACEHOLDER = re.compile(r"^[～〜~…][をにがのとでへ]?| *[～〜~…]$")


def read_entries(lines: list[str], path: Path, src: str, trg: str) -> Iterator[Entry] | None:
    """None for a file in neither format."""
    head = [line.strip() for line in islice(filter(str.strip, lines), 20)]
    for pattern, parse in (_EDICT, _parse_edict), (_EIJIRO, _parse_eijiro):
        if any(map(pattern.fullmatch, head)):
            return _read_japanese_english(lines, path, src, trg, parse)
    return None


def _read_japanese_english(
    lines: list[str], path: Path, src: str, trg: str, parse: Callable[[str], Iterator[Entry]]
) -> Iterator[Entry]:
    """`parse` gives a line's entries, with the Japanese first."""
    if {src, trg} != {"ja", "en"}:
        raise UserError(f"{path} is a dictionary of Japanese and English, and cannot serve {src}-{trg}")
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            for rank, ja, en in parse(line) if line else ():
                yield (rank, ja, en) if src == "ja" else (rank, en, ja)
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}, but found {line[:60]!r}") from None


def _parse_edict(line: str) -> Iterator[Entry]:
    """Earlier senses rank first, then common words, then earlier glosses."""
    if not (match := _EDICT.fullmatch(line)) or "\r" in line:
        raise UserError("expected an EDICT row, WORD [READING] /gloss/gloss/")
    if match[1] == "？？？":  # The file's own title.
        return
    words, readings = _edict_forms(match[1]), _edict_forms(match[2] or "")
    glosses = _EDICT_GLOSS.findall(match[3])
    # EDICT2 marks the common spellings of a word. EDICT has a row for each, and marks the row.
    common = "(P)" in glosses and "(P)" not in match[1]
    sense, verb, rare, forms = 0, False, False, words
    for position, gloss in enumerate(glosses):
        if gloss == "(P)" or gloss.startswith("EntL"):
            continue
        tags = _tags(leading[0]) if (leading := _EDICT_TAGS.match(gloss)) else []
        if position == 0 or any(map(str.isdecimal, tags)):
            sense += 1
            rare = not _EDICT_RARE.isdisjoint(tags)
            forms = readings[:1] + words if "uk" in tags else words  # uk: usually written in kana.
        if any(map(_EDICT_VERB.fullmatch, tags)):
            verb = True
        elif any(map(_EDICT_OTHER.fullmatch, tags)):
            verb = False
        english = " ".join(_EDICT_NOTE.sub("", gloss).split())
        if english := english.removeprefix("to ") if verb else english:
            for word, marks in forms:
                rarity = 2 if rare or _EDICT_RARE.intersection(marks) else 0 if common or "P" in marks else 1
                yield (sense, rarity, position), word, english


def _edict_forms(field: str) -> list[tuple[str, list[str]]]:
    """Each spelling in 猫(P);ネコ with its tags."""
    if "(" not in field:
        return [(form, []) for form in field.split(";") if form]
    return [(word, _tags(tags)) for word, tags in re.findall(r"([^;()]+)((?:\([^()]*\))*)", field)]


def _tags(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text)


def _parse_eijiro(line: str) -> Iterator[Entry]:
    """Rows of either direction. Notes follow ◆, examples follow ■, and 【 opens data about the word."""
    if not (match := _EIJIRO.fullmatch(line)) or "\r" in line:
        raise UserError("expected an EIJIRO row, ■WORD {PART OF SPEECH} : translation")
    word = _eijiro_text(match[1])
    body = _EIJIRO_NOTE.sub("", re.split("[◆■【]", match[2])[0])
    for position, gloss in enumerate(map(_eijiro_text, re.split("[、●；;]", body))):
        ja, en = (word, gloss) if CJK_LETTER.search(word) else (gloss, word)
        if ja and en and not re.search("[～〜~…]", ja + en):  # A pattern with a gap is not text.
            yield (position,), ja, en


def _eijiro_text(text: str) -> str:
    return _EIJIRO_PLACEHOLDER.sub("", " ".join(_EIJIRO_NOTE.sub("", text).split()))
