"""The forms of quantities in Japanese and Chinese."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial
from itertools import compress, count, pairwise

from f2s.languages.cjk import numerals, write_quantities
from f2s.languages.cjk.counters import COUNTERS, IN_JAPANESE_NAMES, LABELS, MEASURES, NAME_ENDS, WORDS
from f2s.languages.cjk.numerals import CHARACTER, ONE, UNIT
from f2s.languages.cjk.read_dates import Dates
from f2s.meaning import forms
from f2s.meaning.forms import DIGIT_TOKEN, DIGITS, Action, Around, Form, Numerals, Reading
from f2s.meaning.word import Kind, Quantity, Spellings, digits
from f2s.text.punctuation import unmarked

_WIDE_COMMAS = f"[1-9][0-9]{{0,2}}(?:，[0-9]{{3}}){{1,4}}(?={UNIT}|[円元人])"
_NUMERAL = (
    f"(?:{_WIDE_COMMAS}|{DIGITS}(?:[・．][0-9]+(?={UNIT}|[%％]))?|{CHARACTER}(?:[・．点](?={ONE}))?){{1,24}}"
)
_ROUGH = f"(?:{_NUMERAL}(?:[、~～〜](?:[0-9](?![0-9.,])|{ONE}){UNIT}{{0,3}})?)"
_SIGN = "(?P<sign>[-−－–‐▲△]|マイナス|负|零下|氷点下)?"
_LINK = "(?P<link>[-−－–~～〜]|から|ないし|乃至|至|到)"

_FIRST = re.compile(f"[-+−－–‐▲△0-9数何几第负]|{CHARACTER}|{numerals.FORMAL}|マイナス|氷点")
_GLUED = "万", "億", "亿", "千万", "百万", "万亿", "月", "日"
_IDIOM = f"(?![年月日時分秒歳円元个])[一-鿿]{CHARACTER}(?!{CHARACTER}|{MEASURES}|[人名つ0-9])[一-鿿]"
"""What follows the first numeral in the likes of 十人十色."""
_JOINED = re.compile(r"(?:[0-9A-Za-z%％）)」』?？-]|[0-9][^\sはがをにでとのも、，为是]{1,2}|不詳|不明|頃)$")


class CjkNumerals(Numerals):
    scale_words = "万", "億", "亿", "兆"
    counts_as_ordinal = True

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._is_chinese, self._dates = lang == "zh", Dates(lang)
        self._values, self._one = partial(numerals.values, lang=lang), partial(numerals.one_value, lang=lang)
        percent = f"(?P<percent>[%％]|パーセント|{'成' if self._is_chinese else '割'})?"
        self._any_number = re.compile(f"(?P<nth>第)?{_SIGN}(?P<number>{_ROUGH}){percent}")
        own: list[tuple[str, Action]] = [
            *self._dates.forms,
            (f"[数何几][十百千]?(?:万亿|[万億亿])?(?<={UNIT})", self._several),
            (f"({_NUMERAL})[数几多余]({UNIT}{{1,2}})", self._more_than),
            (f"百分之{_SIGN}(?P<low>{_ROUGH})(?:{_LINK}(?:百分之)?(?P<high>{_NUMERAL}))?", self._hundredths),
            (f"({_NUMERAL})分[の之ノ]({_NUMERAL})", self._fraction),
            (f"({_NUMERAL})割({_NUMERAL})分(?:({_NUMERAL})厘)?|({ONE}|[1-9])成({ONE}|[1-9])", self._tenths),
            (f"({ONE}{{1,2}}|[0-9.]{{1,3}})折", self._discount),
            (f"({_NUMERAL})[時时点](?:半|(0[0-9]|{_NUMERAL})分(?![間钟の]))", self._time),
            (
                f"({_NUMERAL})(?:([かカヶケ箇ヵ個个]月|時間|週間|[年日天歳岁倍])半|个半(月|小时))",
                self._and_a_half,
            ),
            (f"({_NUMERAL})[かカヶケ箇ヵ個个]月", self._months),
            (f"(?:{numerals.FORMAL}|{CHARACTER}){{2,24}}", self._formal),
            (f"({_NUMERAL})年代", self._decade),
            (f"({DIGITS})[対比]({DIGITS})", self._score),
            (f"{_SIGN}(?P<low>{_NUMERAL}){_LINK}(?P<high>{_NUMERAL}){percent}", self._range),
            forms.PAIR,
            (self._any_number.pattern, self._number),
            forms.LITERAL,
        ]
        self.forms = [Form(pattern, read) for pattern, read in own]

        eras = {name[:size] for name in self._dates.eras for size in (1, 2)}
        self._may_start = lru_cache(1 << 16)(lambda token: token[:2] in eras or _FIRST.match(unmarked(token)))
        self._counter = re.compile(f"[多余]?(?:{COUNTERS})?" if self._is_chinese else "歳|日|引き?")
        ending = f"(?:{COUNTERS}|月份?)?" if self._is_chinese else "[人歳つ男女季方者重大度日国隅]?"
        loose = f"1|[%％割]|パーセント|{CHARACTER}{{1,{1 if self._is_chinese else 2}}}"
        self.numeral = re.compile(
            f"^(?!(?:{WORDS})$)第?(?:(?P<loose>{loose})|(?P<firm>{DIGIT_TOKEN}|[数何几]?{CHARACTER}+)){ending}$",
            re.MULTILINE,
        )

    def starts(self, tokens: list[str]) -> list[int]:
        """Not inside a run of numerals, even one that was not read."""
        found = compress(count(), map(self._may_start, tokens))
        return [
            at
            for at in found
            if not at or not re.fullmatch(f"{CHARACTER}+点?{CHARACTER}", tokens[at - 1] + tokens[at][0])
        ]

    def may_split(self, read: str, token: str, rest: str) -> bool:
        """A segmenter also glues a number's last unit to other words, as in 7.6 万公顷 and 7 月销量."""
        is_unit = len(read) > len(token) - len(rest) and token.removesuffix(rest) in _GLUED
        return not re.fullmatch(WORDS, token) and (is_unit or bool(self._counter.fullmatch(rest)))

    def spellings(self, quantity: Quantity) -> Spellings:
        return write_quantities.spellings(quantity, self._lang)

    def of_literal(self, typed: str) -> list[str]:
        return write_quantities.year_span(typed)

    def currency_words(self, symbol: str) -> list[str]:
        return write_quantities.CURRENCIES[self._lang].get(symbol, [])

    def also_given(self, tokens: Sequence[str]) -> list[Decimal]:
        """A source may give a year by its era too."""
        return [
            Decimal(year) for era, year in pairwise(tokens) if year.isdecimal() and era in self._dates.eras
        ]

    def _several(self, match: re.Match[str], _: Around) -> Reading | None:
        size = self._one("1" + match[0][1:])
        return [Quantity(Kind.SEVERAL, (size,), soft=size < 10**4)] if size else None

    def _more_than(self, match: re.Match[str], _: Around) -> Reading | None:
        """十数万 is 100,000 and some."""
        value = self._one(match[1] + match[2])
        return [Quantity(Kind.NUMBER, (value,)), "多" if self._is_chinese else "余り"] if value else None

    def _hundredths(self, match: re.Match[str], _: Around) -> Reading | None:
        values = [*self._values(match["low"]), *self._values(match["high"] or "")]
        if not 1 + bool(match["high"]) <= len(values) <= 2:
            return None
        return [Quantity(Kind.PERCENT, (-values[0] if match["sign"] else values[0], *values[1:]))]

    def _fraction(self, match: re.Match[str], _: Around) -> Reading | None:
        below, above = self._one("1万" if match[1] == "万" else match[1]), self._one(match[2])
        if not above or not below or above >= below or above % 1 or below % 1:
            return None
        return [Quantity(Kind.FRACTION, (above, below))]

    def _tenths(self, match: re.Match[str], _: Around) -> Reading | None:
        """3割5分 and 三成五 are 35%."""
        places = [str(self._one(text)) for text in match.groups() if text]
        if any(len(place) > 1 for place in places):
            return None
        return [Quantity(Kind.PERCENT, (100 * Decimal(f"0.{''.join(places)}"),))]

    def _discount(self, match: re.Match[str], _: Around) -> Reading | None:
        """八折 is the price at eight tenths, and 七五折 or 7.5折 at 75 hundredths."""
        places = "".join(str(numerals.ONES.get(one, one)) for one in match[1].replace(".", ""))
        if not self._is_chinese or not 1 <= len(places) <= 2:
            return None
        return [Quantity(Kind.DISCOUNT, (100 - Decimal(places.ljust(2, "0")),))]

    def _time(self, match: re.Match[str], _: Around) -> Reading | None:
        hour, minute = self._one(match[1]), self._one(match[2].removeprefix("0")) if match[2] else 30
        if hour is None or minute is None or hour > 24 or minute > 59 or hour % 1 or minute % 1:
            return None
        return [Quantity(Kind.LITERAL, typed=f"{hour:.0f}:{minute:02.0f}")]

    def _and_a_half(self, match: re.Match[str], _: Around) -> Reading | None:
        value, unit = self._one(match[1]), match[2] or match[3]
        if not value or value % 1 or value > 100:
            return None
        values = (value + Decimal("0.5"),)
        return [Quantity(Kind.MONTHS, values)] if "月" in unit else [Quantity(Kind.NUMBER, values), unit]

    def _formal(self, match: re.Match[str], around: Around) -> Reading | None:
        """The numerals of cheques, which by themselves are ordinary words."""
        value = self._one(plain := match[0].translate(numerals.FROM_FORMAL))
        is_sum = plain != match[0] and around.after.startswith(("元", "円", "圆", "圓"))
        return [Quantity(Kind.NUMBER, (value,))] if value and is_sum else None

    def _months(self, match: re.Match[str], around: Around) -> Reading | None:
        value = self._one(match[1])
        return [Quantity(Kind.MONTHS, (value,))] if value and not around.before.endswith("第") else None

    def _decade(self, match: re.Match[str], _: Around) -> Reading | None:
        value = self._one(match[1])
        return [Quantity(Kind.DECADE, (value,))] if value and not value % 10 else None

    def _score(self, match: re.Match[str], _: Around) -> Reading | None:
        first, second = forms.value_of(match[1]), forms.value_of(match[2])
        return [Quantity(Kind.SCORE, (first, second))] if first != second else None  # 1対1 is a phrase.

    def _range(self, match: re.Match[str], around: Around) -> Reading | None:
        low, high, percent = self._one(match["low"]), self._one(match["high"]), match["percent"]
        if low is None or high is None or (match["sign"] and not _is_sign(match, around)):
            return None
        scales = numerals.scales(match["high"])
        start = low if numerals.scales(match["low"]) else forms.with_scale(low, high, scales)
        start = -start if match["sign"] else start
        if start >= high:
            return None
        quantity = _measured((start, high), percent)
        if match["link"].isalpha():
            first, second = (replace(quantity, values=(value,)) for value in quantity.values)
            return [first, match["link"], second] if percent or abs(start) != low else None
        if percent or scales or match["sign"]:
            return [quantity]
        typed = "-".join(digits(value, commas="," in match[0]) for value in quantity.values)
        return [replace(quantity, typed=typed)] if match["link"] in "~～〜" else None

    def _number(self, match: re.Match[str], around: Around) -> Reading | None:
        text, sign, percent = match["number"], match["sign"], match["percent"]
        is_nth, in_characters = (
            bool(match["nth"]) or around.before.endswith("第"),
            not re.search("[0-9]", text),
        )
        if not (values := self._values(text)):
            return None
        if sign and not _is_sign(match, around):
            rest = self._any_number.fullmatch(match.string, match.start("number"), match.end())
            reading = rest and not in_characters and self._number(rest, around)
            return [sign, *reading] if reading else None
        is_list = (
            is_nth or re.match("、[0-9]", around.after) or re.search(f"(?:[0-9]|{ONE})、$", around.before)
        )
        if ("、" in text and is_list) or ("点" in text and re.match("[十分刻]", around.after)):
            return None  # Or a time of day.
        if (
            in_characters
            and not percent
            and not self._is_count(text, values[0], is_nth or bool(sign), around.after)
        ):
            return None

        quantity = _measured(tuple(-value if sign else value for value in values), percent)
        if re.fullmatch(DIGITS, text) and percent not in ("割", "成"):
            quantity = replace(quantity, typed="-" * bool(sign) + text)
        if len(values) == 1 and not percent and not sign:
            quantity = _counted(quantity, text if in_characters else "", is_nth, around.after)
        return [*filter(None, [match["nth"]]), quantity]

    def _is_count(self, text: str, value: Decimal, is_marked: bool, after: str) -> bool:
        """Whether numeral characters are a whole number, and not part of a name or an idiom."""
        is_name = value < 10**4 and re.match(f"(?:{COUNTERS})?(?:{NAME_ENDS})|{_IDIOM}", after)
        if is_name or re.match(CHARACTER, after) or text + after[:2] == "八百万の神":
            return False
        if value <= 1 and len(text) == 1:
            return bool(re.match(MEASURES, after)) or (is_marked and not self._is_chinese)
        if is_marked:
            return True
        if len(text) == 1 and (text in "百千万" if self._is_chinese else re.match(IN_JAPANESE_NAMES, after)):
            return False
        if re.match(f"[多余]?(?:{COUNTERS})", after):
            return True
        if len(text) == 1:
            return text not in "百千万" and (self._is_chinese or not re.match("[一-鿿]", after))
        return text not in ("千万", "万万") and bool(re.search(f"{UNIT}|[・．点]", text))


def _measured(values: tuple[Decimal, ...], percent: str | None) -> Quantity:
    if percent in ("割", "成"):
        values = tuple(10 * value for value in values)
    return Quantity(Kind.PERCENT if percent else Kind.NUMBER, values)


def _counted(quantity: Quantity, characters: str, is_nth: bool, after: str) -> Quantity:
    """What the counter after a number shows of it."""
    (value,), kind = quantity.values, Kind.NUMBER
    if value % 1 or not value:
        return quantity
    if is_nth or re.match("世紀|世纪|周年|[^、。0-9]{1,2}目(?![的標録标录前])", after):
        kind = Kind.ORDINAL
    elif value < 1000 and re.match(LABELS, after):
        kind = Kind.LABEL
    if 1000 <= value < 3000 and after.startswith("年") and not quantity.typed:
        quantity = replace(quantity, typed=digits(value, commas=False))
    is_soft = (0 < len(characters) <= 2 and value < 10**4) or (value <= 2 and after.startswith(("つ", "人")))
    return replace(quantity, kind=kind, soft=is_soft)


def _is_sign(match: re.Match[str], around: Around) -> bool:
    """A dash may also join a number to what comes before it, as in 1600年－1650年 or A－1."""
    if match["sign"].isalpha():
        return not around.before[-1:].isdigit()
    has_digits = match.string[match.end("sign")].isdigit()
    return has_digits and not _JOINED.search(around.before) and not re.match("[年月日]|世紀", around.after)
