"""The forms of dates in Japanese and Chinese."""

import re
from decimal import Decimal
from typing import NamedTuple

from f2s.languages.cjk.eras import first_years, last_years
from f2s.languages.cjk.numerals import CHARACTER, one_value
from f2s.meaning.forms import Action, Around, Reading, date
from f2s.meaning.word import Kind, Quantity

_SHORT = "(?:[0-9]{1,2}|[〇一二三四五六七八九十廿卅]{1,3})"
_ERA = "[一-鿿]{2}(?:[一-鿿]{2})??"
_YEAR = f"(?:{_ERA}(?:元|{_SHORT})|[1-9][0-9]{{2,3}}|{CHARACTER}{{3,7}})"
_DAY = f"(?:{_SHORT}月(?:{_SHORT}[日号])?)"
_PARTS = re.compile(f"(?:({_YEAR})(?:年|$))?(?:({_SHORT})月(?:({_SHORT})[日号])?)?")
_CHINESE_DYNASTY = re.compile("(?:唐|漢|宋|隋|魏|晋|[^文説]明|中国)[朝代]?の?$")


class _Date(NamedTuple):
    year: int
    month: int
    day: int
    by_era: bool

    def reading(self) -> Reading | None:
        if self.month:
            return date(self.year, self.month, self.day)
        return [_year(self.year), "年"]


def _year(year: int) -> Quantity:
    return Quantity(Kind.NUMBER, (Decimal(year),), str(year))


class Dates:
    def __init__(self, lang: str) -> None:
        # China had eras of the same names as Japan's older ones.
        self.eras = {name: first for name, first in first_years().items() if lang == "ja" or first >= 1868}
        self._until = "から" if lang == "ja" else "至"
        one = f"({_YEAR}(?:年{_DAY}?)?)"
        self.forms: list[tuple[str, Action]] = [
            (f"{one}(?:_?[（(]旧暦[）)])?[（(](?:西暦)?{one}[）)]年?({_DAY})?", self._both_ways),
            (f"({_SHORT})([-−－~～〜、・]|から|至|到)({_SHORT})月", self._months),
            (f"({_ERA}(?:元|{_SHORT}))(年度|年代)", self._span_of_era),
            (f"{_YEAR}年{_DAY}?|{_DAY}", self._date),
        ]

    def _parse(self, text: str) -> _Date | None:
        if not (match := _PARTS.fullmatch(text)):
            return None
        year, month, day = match.groups("")
        era = re.fullmatch(f"({_ERA})(元|{_SHORT})", year)
        first = self.eras.get(era[1], 0) if era else 0
        if era and first:
            year = era[2].replace("元", "1")
        numbers = [int(one_value(one.lstrip("0"), "ja") or -1) if one else 0 for one in (year, month, day)]
        if min(numbers) < 0 or (year and not first and not 100 <= numbers[0] <= 9999):
            return None
        return _Date(numbers[0] + max(first - 1, 0), numbers[1], numbers[2], bool(first))

    def _date(self, match: re.Match[str], around: Around) -> Reading | None:
        if not (found := self._parse(match[0])) or not (found.month or found.by_era):
            return None
        if not found.year and not found.day and match[0].isalpha() and re.match("[後前間半]", around.after):
            return None  # 一月後 is a month later.
        other = re.match("[（(]([0-9]{3,4})年", around.after)
        is_foreign = _CHINESE_DYNASTY.search(around.before) or (other and abs(int(other[1]) - found.year) > 1)
        return None if found.by_era and is_foreign else found.reading()

    def _both_ways(self, match: re.Match[str], _: Around) -> Reading | None:
        """慶長8年（1603年）2月12日 is one date. So is a lunar date with its equivalent."""
        first, second, rest = map(self._parse, match.groups(""))
        if not first or not second or not rest or first.by_era == second.by_era:
            return None
        western, era = (second, first) if first.by_era else (first, second)
        if abs(western.year - era.year) > 1 or (rest.month and (western.month or era.month)):
            return None
        within = western if western.month else era if era.month else rest
        return within._replace(year=western.year).reading()

    def _span_of_era(self, match: re.Match[str], around: Around) -> Reading | None:
        """平成19年度 is fiscal 2007, and 昭和30年代 runs from 1955 to 1964. 昭和60年代 ends with its era."""
        if not (found := self._parse(match[1])) or not found.by_era or _CHINESE_DYNASTY.search(around.before):
            return None
        if match[2] == "年度":
            return [_year(found.year), "年度"]
        last = min(found.year + 9, last_years().get(re.sub(f"{_SHORT}$", "", match[1]), 9999))
        if match[1][-1] not in "0十" or last <= found.year:
            return None
        return [_year(found.year), "年", self._until, _year(last), "年"]

    def _months(self, match: re.Match[str], _: Around) -> Reading | None:
        first, last = (date(0, one_value(match[at], "ja") or 0, 0) for at in (1, 3))
        return [*first, match[2], *last] if first and last else None
