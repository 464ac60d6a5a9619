"""Raw text's characters, brought to their usual forms."""

import unicodedata

import regex

_WIDE = "０-９Ａ-Ｚａ-ｚ"
_FROM_PDFS = (
    r"[ﬀ-ﬆĲĳ\U0001d400-\U0001d7ff"  # Ligatures, and mathematical letters.
    r"\u2e9f\u2f00-\u2fd5"  # Radicals.
    r"\u3220-\u3243\u32ff-\u3357\u337b-\u33df"  # Words in brackets or in a square.
    r"\ufe10-\ufe18\ufe35-\ufe44\ufe50-\ufe6b]"  # Vertical and small punctuation.
)
_RADICALS = str.maketrans(
    "⺎⺒⺓⺠⻁⻄⻅⻆⻉⻋⻑⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳⾭⿈",
    "兀巳幺民虎西见角贝车長长门青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟青黄",
)
"""Those that NFKC leaves, or gives a form that is not in use."""
_RADICAL = regex.compile(f"[{''.join(map(chr, _RADICALS))}]")
_LOOSE_MARK = regex.compile("(?<=[うか-とは-ほウカ-トハ-ホ])゛|(?<=[は-ほハ-ホ])゜")
_UNUSUAL_WIDTH = regex.compile(rf"[{_WIDE}]++(?:[．，：／＿＠－]++[{_WIDE}]++)*+|[｡-ﾟ]+|{_FROM_PDFS}")
_INVISIBLE = regex.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\U000e0100-\U000e01ef]|[\ufe00-\ufe0f](?<=\p{Han}.)"
)
# The last of these is the space in a wiki's page name, such as 3月1日_(旧暦).
_BLANK = regex.compile(r"[\p{Cc}\p{Cs}\p{Z}]|_(?<=[\p{Han}\p{Hiragana}\p{Katakana}ー]_)(?=[(（])")
_CURLY_APOSTROPHE = regex.compile(r"(?<=[A-Za-z0-9])’(?=[A-Za-z])")
# Normalisation sorts each run of combining marks, in quadratic time. Unicode's cure is to break long runs.
_MANY_MARKS = regex.compile(r"\p{M}{30}(?=\p{M})")


def normalise(line: str) -> str:
    """Compose accents, undo unusual widths and the forms that PDFs have, and make blanks and controls spaces.

    Unlike NFKC, this leaves full-width punctuation, circled digits, fractions and the like as they are.
    """
    if line.isascii() and line.isprintable():
        return line
    line = _BLANK.sub(" ", _INVISIBLE.sub("", line))
    if line.isascii():
        return line
    line = _RADICAL.sub(lambda match: match[0].translate(_RADICALS), line)
    line = _LOOSE_MARK.sub(lambda match: chr(ord(match[0]) - 2), line)  # The combining forms.
    line = _UNUSUAL_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), line)
    line = _MANY_MARKS.sub("\\g<0>\u034f", line)
    return _CURLY_APOSTROPHE.sub("'", unicodedata.normalize("NFC", line))
