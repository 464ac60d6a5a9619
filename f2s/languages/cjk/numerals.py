"""The values of Japanese and Chinese numerals, in characters, digits or both.

kanjize and cn2an do not serve. They read 二三 and 两三 ("two or three") as 23, and refuse 1,200万.
"""

import re
from decimal import Decimal

from f2s.meaning.forms import DIGITS, value_of

ONES = dict(zip("〇零一二三四五六七八九两兩壱弐", (0, 0, *range(1, 10), 2, 2, 1, 2), strict=True))
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"万": 10**4, "萬": 10**4, "億": 10**8, "亿": 10**8, "兆": 10**12, "万亿": 10**12}
FROM_FORMAL = str.maketrans("壹贰貳叁参參肆伍陆陸柒捌玖拾佰仟", "一二二三三三四五六六七八九十百千")
FORMAL = f"[{''.join(map(chr, FROM_FORMAL))}]"

ONE, UNIT = f"[{''.join(ONES)}]", "[十百千万萬億亿兆]"
CHARACTER = f"[{''.join(ONES)}十廿卅百千万萬億亿兆]"
_PART = re.compile(rf"{DIGITS}|万亿|.")
_TWO_IN_TURN = re.compile(rf"(?<!{ONE})({ONE})[、~～〜]?({ONE})(?!{ONE})|([0-9])[、~～〜]([0-9])(?![0-9])")
_DECIMAL = re.compile(rf"({CHARACTER}+)[・．点]({ONE}+)")
_IN_PLACES = re.compile(rf"(?![零〇]{ONE}[十百千万億亿]|(?<={UNIT})[零〇]){ONE}{{2,}}")


def values(text: str, lang: str) -> tuple[Decimal, ...]:
    """One value, the two of a rough number such as 二、三万, or none if the text is no numeral."""
    if (rough := _TWO_IN_TURN.search(text)) and not re.search("[・．点]", text):
        low, high = (rough[1], rough[2]) if rough[1] else (rough[3], rough[4])
        step = int(_as_digits(high)) - int(_as_digits(low))
        if int(_as_digits(low)) and (step == 1 or (step > 0 and re.search("[~～〜]", rough[0]))):
            ends = [_value(text[: rough.start()] + one + text[rough.end() :], lang) for one in (low, high)]
            return tuple(filter(None, ends)) if all(ends) else ()
    return () if not text or (value := _value(text, lang)) is None else (value,)


def one_value(text: str, lang: str) -> Decimal | None:
    return found[0] if len(found := values(text, lang)) == 1 else None


def scales(text: str) -> list[Decimal]:
    """What the units at the end of a numeral come to: of 三十万, 100,000 and 10,000."""
    if not (units := re.search("[十百千]?(万亿|[万萬億亿兆])$|[百千]$", text)):
        return []
    return [Decimal(_value(f"1{one}", "ja") or 1) for one in (units[0], units[1]) if one]


def _value(text: str, lang: str) -> Decimal | None:
    """Of digits and units in falling order, such as 1億5千万."""
    if lang == "zh" and "兆" in text:  # A million, or a million million.
        return None
    text = text.replace("廿", "二十").replace("卅", "三十").replace("，", ",")
    text = _DECIMAL.sub(lambda match: f"{_value(match[1], lang)}.{_as_digits(match[2])}", text)
    text = _IN_PLACES.sub(lambda match: _as_digits(match[0]), re.sub("(?<=[0-9])[・．]", ".", text))
    total = group = Decimal(0)
    number: Decimal | None = None
    small = large = unit = Decimal("inf")  # The last unit of each kind, and of either.
    parts = _PART.findall(text)
    for part in parts:
        if part in _SMALL and _SMALL[part] < small and (number or 0) * _SMALL[part] < min(small, large):
            small = unit = Decimal(_SMALL[part])
            group, number = group + (1 if number is None else number) * small, None
        elif part in _LARGE and _LARGE[part] < large and (group or number):
            small, large = Decimal("inf"), (unit := Decimal(_LARGE[part]))
            total, group, number = total + (group + (number or 0)) * large, Decimal(0), None
        elif part in "零〇" and number is None and unit.is_finite() and part != parts[-1]:
            unit = Decimal(10)  # 一百零五
        elif number is None and (part in ONES or part[0] in "0123456789"):
            if (number := Decimal(ONES[part]) if part in ONES else value_of(part)) >= min(small, large):
                return None
        else:
            return None
    if lang == "zh" and number and unit.is_finite() and len(parts[-1]) == 1:
        number *= unit / 10  # 两万五 is 25,000.
    return total + group + (number or 0)


def _as_digits(characters: str) -> str:
    return "".join(str(ONES.get(one, one)) for one in characters)
