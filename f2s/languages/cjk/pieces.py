"""The first cut of Japanese and Chinese text: into native stretches for a segmenter, and finished tokens."""

import regex

from f2s.text.chunks import chunks_of, split_term, stretches_of
from f2s.text.punctuation import CLITICS, UNITS, mark, pair_quotes
from f2s.text.scripts import is_native
from f2s.text.spaced import is_abbreviation
from f2s.text.verbatim import NUMBER

_MEASURE = regex.compile(rf"({NUMBER})({'|'.join(UNITS)})")
_STRAY_PUNCTUATION = regex.compile(r"(?:.[:;~]|[年月日代紀纪頃時时）」』][-/])(?=[\w(\"])|./(?=\w[^/.]*+$)")
"""A native character, then punctuation that would otherwise pass for the start of a number, path or code."""
_LETTER = regex.compile(r"\p{L}")


def cut_pieces(line: str) -> list[str]:
    """Cut a line into pieces. A run of Latin words is one piece, joined by no-break spaces."""
    runs: list[list[str]] = []
    for chunk in chunks_of(line):
        first, *others = mark(_split_chunk(chunk))
        if runs and _continues_run(runs[-1][-1], first):
            runs[-1].append(first)
        else:
            runs.append([first])
        runs += ([piece] for piece in others)
    return pair_quotes(["\xa0".join(run) for run in runs])


def _split_chunk(chunk: str) -> list[str]:
    pieces: list[str] = []
    for text, is_term in stretches_of(chunk):
        if not is_term:
            pieces.append(text)
            continue
        if pieces and _STRAY_PUNCTUATION.match(pieces[-1][-1] + text):
            pieces.append(text[0])
            text = text[1:]
        for piece in _rejoin_words(split_term(text)):
            measure = _MEASURE.fullmatch(piece)
            pieces += measure.groups() if measure else [piece]
    return pieces


def _rejoin_words(pieces: list[str]) -> list[str]:
    """Undo the splits that English makes inside "well-known", "it's" and "a/b", and keep "Dr." whole."""
    joined: list[str] = []
    for piece in pieces:
        if joined and (piece in CLITICS or (piece == "." and is_abbreviation(joined[-1], "", "en"))):
            joined[-1] += piece
        elif len(joined) > 1 and joined[-1] in ("-", "/", ".") and _is_one_word(joined[-2], piece):
            joined[-2:] = [joined[-2] + joined[-1] + piece]
        else:
            joined.append(piece)
    return joined


def _is_one_word(left: str, right: str) -> bool:
    return left[-1].isalnum() and right[0].isalnum() and _is_foreign(left + right)


def _continues_run(before: str, piece: str) -> bool:
    """Numbers stay out of runs, to be the same tokens as in English. But "10 km" must keep its space."""
    return (_is_foreign(before) and _is_foreign(piece)) or (piece in UNITS and before[-1].isdigit())


def _is_foreign(piece: str) -> bool:
    return not is_native(piece) and bool(_LETTER.search(piece))
