"""Numbers and dates in the CLDR's forms, such as 1.234,5 and 1 234,5."""

import datetime
import re
from dataclasses import replace

from babel import Locale
from babel.dates import format_date, format_skeleton
from babel.numbers import get_decimal_symbol, get_group_symbol

from f2s.meaning.forms import Around, Form, Numerals, Reading, value_of
from f2s.meaning.word import Kind, Quantity, Spellings


class LocalNumerals(Numerals):
    def __init__(self, locale: Locale) -> None:
        self._locale, point, group = locale, get_decimal_symbol(locale), get_group_symbol(locale)
        group = " " if group.isspace() else group
        self._read = str.maketrans({"−": "-", " ": ",", group: ",", point: "."})
        self._write = str.maketrans({",": group, ".": point})
        groups = "|".join(f"(?:{mark}[0-9]{{3}}){{1,5}}" for mark in (re.escape(group), " "))
        whole = rf"[1-9][0-9]{{0,2}}(?:{groups})|0|[1-9][0-9]{{0,17}}"
        number = rf"(?:{whole})(?:{re.escape(point)}[0-9]{{1,9}})?(?![0-9])"
        self.forms = [Form(f"([-−]?{number})(?:[-–]({number}))?", self._number), *Numerals.forms]

    def _number(self, match: re.Match[str], around: Around) -> Reading | None:
        """Digits alone are left to be copied."""
        found = [one.translate(self._read) for one in match.groups() if one]
        if "".join(found).lstrip("-").isdigit() or re.match("[-–][0-9]", around.after):
            return None
        return [Quantity(Kind.NUMBER, tuple(map(value_of, found)), "-".join(found), local=match[0])]

    def spellings(self, quantity: Quantity) -> Spellings:
        if quantity.kind is Kind.DATE:
            return Spellings([self._date(*map(int, quantity.values))] * (not quantity.soft), [])
        offered, _ = super().spellings(replace(quantity, local=""))
        return Spellings([one.translate(self._write) for one in offered], [])

    def _date(self, year: int, month: int, day: int) -> str:
        try:
            date = datetime.date(year or 2000, month, day or 1)
        except ValueError:
            return "-".join(f"{part:02}" for part in (year, month, day) if part)
        if year and day:
            return format_date(date, "long", self._locale)
        if year or day:
            return format_skeleton("yMMMM" if year else "MMMMd", date, locale=self._locale)
        return format_date(date, "LLLL", self._locale)
