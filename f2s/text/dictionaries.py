"""Dictionaries (EDICT, EIJIRO, TSV, CSV) and glossaries, read as pairs of raw text."""

import logging
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import regex

from f2s.errors import UserError
from f2s.text.languages import CJK_LETTER, KANA, check_language, check_script
from f2s.text.lines import read_lines
from f2s.text.tables import Row, Table, read_table

logger = logging.getLogger(__name__)

Entry = tuple[tuple[int, ...], str, str]
"""A rank (lower is better) and two texts."""

_HAS_KANA = regex.compile(f"[{KANA}]")
_SAMPLE = 1000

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

_TABLE_NOTE = regex.compile(r"(?<=\S)(?: ++(\((?:[^()]++|(?1))*+\))| *+（[^（）]*+）)$")


def read_dictionary(path: Path, src: str, trg: str, encoding: str = "utf-8") -> Iterator[tuple[str, str]]:
    """Yield each (source, target) once. A source's translations come together, the best first."""
    check_language(src)
    check_language(trg)
    lines = list(read_lines(path, encoding))
    head = [line.strip() for line in islice(filter(str.strip, lines), 20)]
    if any(map(_EDICT.fullmatch, head)):
        entries = _read_japanese_english(lines, path, src, trg, _parse_edict)
    elif any(map(_EIJIRO.fullmatch, head)):
        entries = _read_japanese_english(lines, path, src, trg, _parse_eijiro)
    else:
        entries = _read_table(lines, path, src, trg)
    translations: dict[str, list[Entry]] = {}
    for entry in entries:
        translations.setdefault(entry[1], []).append(entry)
    for group in translations.values():
        group.sort(key=lambda entry: entry[0])
        yield from dict.fromkeys(entry[1:] for entry in group)


def read_glossary(
    path: Path, encoding: str = "utf-8", languages: tuple[str, str] | None = None
) -> list[tuple[str, str]]:
    """Each (source term, target term), as given. With the two languages, the columns may be in any order."""
    table = read_table(
        list(read_lines(path, encoding, "--glossary-encoding")), path, *languages or ("source", "target")
    )
    if not table.rows:
        logger.warning("%s holds no terms", path)
    terms: dict[str, tuple[str, int]] = {}
    for line, (source, target) in _source_first(table, *languages) if languages else table.rows:
        earlier, earlier_line = terms.setdefault(source, (target, line))
        if earlier != target:
            raise UserError(
                f"{path}, line {line}: {source!r} is {target!r} here but {earlier!r} on line {earlier_line}: "
                "expected one translation for each term"
            )
    return [(source, target) for source, (target, _) in terms.items()]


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


def _read_table(lines: list[str], path: Path, src: str, trg: str) -> Iterator[Entry]:
    """A source with a note, as in 大臣 (古代日本), ranks after the plain one."""
    pairs = [row.cells for row in _source_first(read_table(lines, path, src, trg), src, trg)]
    sample = pairs[:: len(pairs) // _SAMPLE + 1]
    check_script((source for source, _ in sample), src, f"the source column of {path}")
    check_script((target for _, target in sample), trg, f"the target column of {path}")
    for source, target in pairs:
        plain = _TABLE_NOTE.sub("", source)
        yield (plain != source,), plain, _TABLE_NOTE.sub("", target)


def _source_first(table: Table, src: str, trg: str) -> list[Row]:
    """English lacks the script of the other two languages, and Chinese lacks kana.

    A few kana are weaker evidence than a header.
    """
    if src == trg or (table.labelled and "en" not in (src, trg)):
        return table.rows
    script, lacking = (CJK_LETTER, "en") if "en" in (src, trg) else (_HAS_KANA, "zh")
    first, second = (sum(bool(script.search(row.cells[side])) for row in table.rows) for side in (0, 1))
    swapped = first > second if src == lacking else second > first
    return [Row(line, cells[::-1]) for line, cells in table.rows] if swapped else table.rows
