"""Japanese and Chinese count in ten thousands, and English in thousands. No rule can learn the arithmetic."""

import re
from decimal import Decimal
from itertools import groupby

from f2s.unknown.glossary import Word

_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"万": 10**4, "億": 10**8, "亿": 10**8, "兆": 10**12, "万亿": 10**12}

_DIGITS = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?"
_PART = re.compile(rf"{_DIGITS}|万亿|[十百千万億亿兆]")
_TOKEN = re.compile(rf"{_DIGITS}|[十百千万億亿兆]{{1,3}}")
_RANGE = {*"~～〜-–－至到", "@-@", "@~@", "から", "ないし"}
_JOINS = {*_RANGE, *"、，,・．.", "@,@", "@.@"}
_STARTS_NUMERAL = "一二三四五六七八九十百千万萬億亿兆"
_LONGEST = 16
"""Characters. A longer run is a list, or an error."""


def in_thousands(words: list[Word], lang: str) -> list[Word]:
    """Make one token, 731,000, of a run such as 73 万 1000."""
    result: list[Word] = []
    runs = [list(run) for _, run in groupby(words, _is_numeral)]
    texts = ["", "", *("".join(word.text for word in run) for run in runs), "", ""]
    for at, run in enumerate(runs):
        low, before, text, after, beyond = texts[at : at + 5]
        parts = [part for word in run for part in _PART.findall(word.text)] if _is_numeral(run[0]) else []
        # Digits may share the next number's unit, as in 2～3万, 1・5万 and 3万4、5千.
        follows = before in _JOINS and low[-1:].isdigit()
        leads = after in _JOINS and beyond[:1].isdigit() and text[-1].isdigit()
        is_range = follows and before in _RANGE and re.fullmatch(_DIGITS, low)
        goes_on = after and after[0] in _STARTS_NUMERAL  # As in 3 万 5 千元.
        is_doubtful = (
            len(parts) < 2 or leads or goes_on or (follows and not is_range) or _is_ambiguous(parts, lang)
        )
        if is_doubtful or (value := _value(parts)) is None:
            result += run
            continue
        if is_range and len(runs[at - 2]) == 1 and not any(part[0].isdigit() for part in parts[1:]):
            shared = _value([low, *parts[1:]])  # 2～3万 starts at 20,000, but 5000～3万 at 5,000.
            if shared is not None and shared < value:
                result[-1 - len(runs[at - 1])] = _written(shared)
        result.append(_written(value))
    return result


def _is_numeral(word: Word) -> bool:
    return not word.term and bool(_TOKEN.fullmatch(word.text))


def _is_ambiguous(parts: list[str], lang: str) -> bool:
    """In Chinese, 兆 is a million or a million million, and 3万5 may be 35,000."""
    return lang == "zh" and ("兆" in parts or (parts[-1].isascii() and len(parts[-1]) < 3))


def _value(parts: list[str]) -> Decimal | None:
    """Of digits and units in falling order, such as 1 億 5 千 万. Anything else has none."""
    if not parts[0][0].isdigit() or sum(map(len, parts)) > _LONGEST:
        return None
    total = group = Decimal(0)
    digits: Decimal | None = None
    small, large = Decimal("inf"), Decimal("inf")  # The last unit of each kind.
    for part in parts:
        if part in _SMALL and _SMALL[part] < small:
            small = Decimal(_SMALL[part])
            group, digits = group + (1 if digits is None else digits) * small, None
        elif part in _LARGE and _LARGE[part] < large and (group or digits):
            small, large = Decimal("inf"), Decimal(_LARGE[part])
            total, group, digits = total + (group + (digits or 0)) * large, Decimal(0), None
        elif part[0].isdigit() and digits is None and Decimal(part.replace(",", "")) < min(small, large):
            digits = Decimal(part.replace(",", ""))
        else:
            return None
    return total + group + (digits or 0)


def _written(value: Decimal) -> Word:
    return Word(f"{value.normalize():,f}")
