"""Raw text's characters, brought to their usual forms."""

import unicodedata

import regex

_WIDE = "０-９Ａ-Ｚａ-ｚ"
_UNUSUAL_WIDTH = regex.compile(rf"[{_WIDE}]++(?:[．，：／＿＠－]++[{_WIDE}]++)*+|[｡-ﾟ]+|[ﬀ-ﬆ]")
_INVISIBLE = regex.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\U000e0100-\U000e01ef]"
)
# The last of these is the space in a wiki's page name, such as 3月1日_(旧暦).
_BLANK = regex.compile(r"[\p{Cc}\p{Cs}\p{Z}]|_(?<=[\p{Han}\p{Hiragana}\p{Katakana}ー]_)(?=[(（])")
_CURLY_APOSTROPHE = regex.compile(r"(?<=[A-Za-z0-9])’(?=[A-Za-z])")
# Normalisation sorts each run of combining marks, in quadratic time. Unicode's cure is to break long runs.
_MANY_MARKS = regex.compile(r"\p{M}{30}(?=\p{M})")


def normalise(line: str) -> str:
    """Compose accents, undo half-width kana and full-width Latin, and make blanks and controls spaces.

    Unlike NFKC, this leaves full-width punctuation, circled digits, fractions and the like as they are.
    """
    if line.isascii() and line.isprintable():
        return line
    line = _BLANK.sub(" ", _INVISIBLE.sub("", line))
    if line.isascii():
        return line
    line = _UNUSUAL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), line)
    line = _MANY_MARKS.sub("\\g<0>\u034f", line)
    return _CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFC", line))
