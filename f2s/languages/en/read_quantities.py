"""The forms of quantities in English."""

import re
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import compress, count

from f2s.languages.en.write_quantities import MONTHS, SCALES, spellings
from f2s.meaning.forms import (
    DIGIT_TOKEN,
    DIGITS,
    LITERAL,
    PAIR,
    Action,
    Around,
    Form,
    Numerals,
    Reading,
    date,
    value_of,
    with_scale,
)
from f2s.meaning.word import Kind, Quantity, Spellings
from f2s.meaning.words_for import in_words

CARDINALS = {in_words(n, "en"): n for n in (*range(20), *range(20, 100, 10))}
ORDINALS = {in_words(n, "en", "spellout-ordinal"): n for n in CARDINALS.values() if n}

_FACTORS = {"dozen": 12, "hundred": 100, **SCALES}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
_SHORT_SCALES |= {"mln": 10**6, "bln": 10**9}
_PLURALS = {"dozens": 10, "tens": 10, **{f"{name}s": size for name, size in _FACTORS.items() if size > 12}}
_DENOMINATORS = {"half": 2, "quarter": 4, "hundredth": 100, "thousandth": 1000}
_DENOMINATORS |= {name: n for name, n in ORDINALS.items() if n > 2}
_SHARES = {"h": "0.5", "a": "0.25", "t": "0.75"}
"""Half, a quarter and three quarters, by their first letter."""
_DECADES = {name[:-1] + "ies": n for name, n in CARDINALS.items() if n >= 20}


def _any(names: dict[str, int], low: int = 0, high: int = 10**13) -> str:
    return f"(?:{'|'.join(name for name, value in names.items() if low <= value <= high)})\\b"


_UNIT, _TENS, _SCALE, _FACTOR = _any(CARDINALS, 1, 9), _any(CARDINALS, 20), _any(SCALES), _any(_FACTORS)
_BELOW_100 = rf"(?:{_TENS}(?:[- ]{_UNIT})?|{_any(CARDINALS, 0, 19)})"
_GROUP = (
    rf"(?:(?:(?:{_BELOW_100}|a)[- ])?hundred\b(?:[- ](?:and )?{_BELOW_100}(?![- ]hundred))?|{_BELOW_100})"
)
_IN_WORDS = (
    rf"(?:{_GROUP}|a(?= {_SCALE}))"
    rf"(?:[- ]{_SCALE}(?: {_SCALE})?"
    rf"(?:(?: ,| and)? {_GROUP}(?=[- ]{_SCALE})|(?: and)? {_GROUP}(?! of\b))?){{0,4}}"
)
"""Without the bound of four scale words, a run of them takes exponential time."""
_FRACTIONAL = rf"(?: point(?: {_any(CARDINALS, 0, 9)}){{1,6}}|[- ]and[- ]a[- ]half\b)"
_AMOUNT = (
    rf"(?:(?:{DIGITS}|{_BELOW_100}){_FRACTIONAL}(?:[- ]{_FACTOR}){{0,2}}"
    rf"|(?:{DIGITS}|half[- ]a|(?:a quarter|three[- ]quarters)(?: of a)?)(?:[- ]?{_FACTOR}){{1,2}}"
    rf"|(?:a|{_BELOW_100}) {_FACTOR} and a half\b|(?:a|{_BELOW_100}) dozen\b|{_IN_WORDS}|{DIGITS})"
)
_IN_THREES = "[1-9][0-9]{0,2}(?:(?: [0-9]{3}){2,4}| 0[0-9]{2})(?![0-9])"
"""10 000, where it cannot be two numbers."""
_SIGN = r"(?P<sign>[-−–]|(?:minus|negative) )?"
_PERCENT = r"(?P<percent> ?[%％]|[- ]per ?cent\b)?"
_NTH = rf"(?:[0-9]{{1,9}}(?:st|nd|rd|th)\b|(?:{_TENS}[- ])?{_any(ORDINALS, 1, 9)}|{_any(ORDINALS, 10)})"
_MONTH = (
    rf"(?P<month>(?-i:{'|'.join(MONTHS)})\b|(?-i:{'|'.join(name[:3] for name in MONTHS)}|Sept)\b(?: ?\.)?)"
)
_DAY, _YEAR = rf"(?P<day>{_NTH}|[0-9]{{1,2}})", r"(?P<year>[1-9][0-9]{2,3})"
_OF_YEAR = rf"(?:(?: ?,| of)? {_YEAR})?"

_MEASURE = re.compile(
    r"[- ](?:year|month|week|hour|minute|dollar|euro|pound|yen|yuan|mile|inch|foot"
    r"|(?:kilo|centi)?met(?:er|re)|byte|bit|character|point|goal|degree|o'clock)\b"
)
_BEFORE_MONTH = re.compile(
    r"\b(?:in|of|since|until|till|last|next|this|early|late|mid|from|to|by|every)[- ]$", re.I
)


def _value(text: str) -> Decimal | None:
    """None if the scale words do not fall, as in "one million and two million"."""
    text = re.sub(rf"^(\S+) ({_FACTOR}) (and a half)$", r"\1 \3 \2", text.lower())
    text = re.sub(r"and.a.half", "+.5", re.sub("^a and", "one and", text))
    text = re.sub(r"^half.a|^a quarter|^three.quarters", lambda part: _SHARES[part[0][0]], text)
    if point := re.search(rf" point((?: {_any(CARDINALS, 0, 9)})+)", text):
        text = text.replace(point[0], f" +.{''.join(str(CARDINALS[name]) for name in point[1].split())}")
    terms: list[Decimal] = []
    last = None  # The last scale word that a group has followed.
    words = re.findall(r"[0-9][0-9,.]*|\+[.0-9]+|[a-z]+", text)
    for before, word in zip(["", *words], words, strict=False):
        if size := _FACTORS.get(word):
            if last and size >= last and before not in _FACTORS:
                return None
            group = Decimal(0)
            while terms and (terms[-1] < size or not group):
                group += terms.pop()
            terms.append((group or 1) * Decimal(size))
            last = size if word in SCALES else last
        elif word not in ("a", "and", "of"):
            terms.append(Decimal(CARDINALS[word]) if word in CARDINALS else value_of(word))
    return sum(terms, Decimal(0))


def _scale(text: str) -> Decimal:
    """What the factors at the end of an amount come to."""
    factors = re.search(rf"(?:[- ]?{_FACTOR})*$", text.lower())
    return _value(f"1 {factors[0] if factors else ''}") or Decimal(1)


def _nth(text: str) -> int:
    words = re.findall(r"[0-9]+|[a-z]{3,}", text.lower())
    return sum(int(word) if word.isdigit() else (CARDINALS | ORDINALS)[word] for word in words)


def _amount(match: re.Match[str], around: Around) -> Reading | None:
    text, sign = match["amount"], match["sign"] or ""
    text = text.replace(" ", ",") if re.fullmatch(_IN_THREES, text) else text
    if (value := _value(text)) is None:
        return None
    if " " in text and re.match(rf"[- ]{_FACTOR}", around.after):  # Its end starts the next number.
        return None
    if sign.strip().isalpha() and re.search(r"[0-9] $", around.before):  # 5 minus 3
        return None
    typed = "-" * bool(sign) + text if re.fullmatch(DIGITS, text) else ""
    is_word = match[0].isalpha()
    if is_word and value == 1 and not _MEASURE.match(around.after):
        return None
    kind = Kind.PERCENT if match["percent"] else Kind.NUMBER
    return [Quantity(kind, (-value if sign else value,), typed, is_word, match["currency"] or "")]


def _range(match: re.Match[str], around: Around) -> Reading | None:
    """Only where the end has a scale word or a percent sign, which the start may lack."""
    low, high, scale = _value(match["low"]), _value(match["high"]), _scale(match["high"])
    link, percent, before = match["link"].strip(), match["percent"], around.before.lower()
    if low is None or high is None or (scale == 1 and not percent):
        return None
    is_change = link == "to" and re.search(r"\b(?:by|up|down|rose|fell|in) \W?\W?$", before)
    if (
        is_change
        or (link == "and" and "between " not in before)
        or (link == "-" and not match["low"][0].isdigit())
    ):
        return None
    start = with_scale(low, high, [scale]) if _scale(match["low"]) == 1 else low
    if start >= high:
        return None
    quantity = Quantity(
        Kind.PERCENT if percent else Kind.NUMBER, (start, high), currency=match["currency"] or ""
    )
    if not link.isalpha():
        return [quantity]
    first, second = (replace(quantity, values=(value,)) for value in quantity.values)
    return [first, link, second] if percent or start != low else None


def _money(match: re.Match[str], _: Around) -> Reading | None:
    """Elsewhere, 5m may be metres."""
    is_money = match["currency"] or match["scale"].lower() in ("bn", "bln", "mln", "tn")
    value = value_of(match["number"]) * _SHORT_SCALES[match["scale"].lower()]
    return [Quantity(Kind.NUMBER, (value,), currency=match["currency"] or "")] if is_money else None


def _date(match: re.Match[str], around: Around) -> Reading | None:
    found = match.groupdict()
    month = [name[:3] for name in MONTHS].index(found["month"][:3]) + 1
    year, day = int(found.get("year") or 0), _nth(found.get("day") or "")
    if match[0].endswith(".") and not around.after.strip():  # That full stop ends the sentence.
        return None
    if not year and not day:
        if re.search(r"(?:\b(?:Mr|Mrs|Ms|Dr)\.?|(?<=\w )[A-Z]\w+) $", around.before) and month == 5:
            return [Quantity(Kind.LITERAL, typed="May")]  # A name, which the rules would make a month.
        is_sure = found["month"] in MONTHS and (month not in (3, 5) or _BEFORE_MONTH.search(around.before))
        return date(0, month, 0, soft=True) if is_sure else None
    if match[0][-1].isdigit() and re.match(rf" (?:{_SCALE}|%|percent|people)", around.after):
        return None
    return date(year, month, day)


def _fraction(match: re.Match[str], around: Around) -> Reading | None:
    above, below = _value(match["above"]) or 1, _DENOMINATORS[match["below"].lower()]
    is_article = match["above"].lower() == "a"
    if below >= 100 and above == 1 and around.before.endswith("the "):
        return [Quantity(Kind.ORDINAL, (Decimal(below),))]
    if is_article and not (around.after.startswith(" of ") and below > 2):  # a third man
        return None
    if ((above > 1) != bool(match["plural"]) and not (above > 1 and "-" in match[0])) or above >= below:
        return None
    return [Quantity(Kind.FRACTION, (Decimal(above), Decimal(below)))]


def _ordinal(match: re.Match[str], around: Around) -> Reading | None:
    word = match[0].lower()
    is_time = word == "second" and (
        re.search(r"(?:\b(?:per|one|every|each|split)|[0-9])[- ]$", around.before)
        or (
            around.before.endswith(" a ")
            and re.match(r" ?(?:$|[^\w ]|(?:later|ago|or|to|of|and|for)\b)", around.after)
        )
    )
    if word == "first" or is_time:
        return None
    value = (_value(match["hundreds"] or "") or 0) + Decimal(_nth(match["nth"]))
    return [Quantity(Kind.ORDINAL, (value,), soft=word.isalpha())]


def _several(match: re.Match[str], _: Around) -> Reading:
    size = Decimal(1)
    for word in match[0].lower().split():
        size *= _PLURALS.get(word) or _PLURALS.get(f"{word}s", 1)
    return [Quantity(Kind.SEVERAL, (size,), soft=match[0].isalpha())]


def _months(match: re.Match[str], _: Around) -> Reading:
    return [Quantity(Kind.MONTHS, (_value(match[1]) or Decimal(0),))]


def _decade(match: re.Match[str], _: Around) -> Reading:
    return [Quantity(Kind.DECADE, (Decimal(match[1] or _DECADES[match[2].lower()]),), soft=not match[1])]


def _spoken_year(match: re.Match[str], _: Around) -> Reading:
    year = 100 * CARDINALS[match[1].lower()] + (_value(match[2] or match[3]) or 0)
    return [Quantity(Kind.NUMBER, (Decimal(year),), str(year))]


_CURRENCY = "(?:(?P<currency>[$£€¥]) ?)?"
_LINK = "(?P<link>[-–]| to | or | and )(?:[$£€¥] ?)?"
_SEVERAL = (
    rf"(?:several|a few|a couple(?: of)?) {_FACTOR}(?: {_SCALE})?|(?:(?:tens|hundreds) of )?{_any(_PLURALS)}"
)
_CENTURY, _TEEN = _any(CARDINALS, 17, 20), _any(CARDINALS, 10, 19)
_FORMS: list[tuple[str, Action]] = [
    (rf"{_MONTH} (?:the )?{_DAY}\b{_OF_YEAR}", _date),
    (rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}", _date),
    (rf"{_MONTH}{_OF_YEAR}", _date),
    (rf"{_CURRENCY}(?P<low>{_AMOUNT}){_LINK}(?P<high>{_AMOUNT}){_PERCENT}", _range),
    PAIR,
    (rf"({DIGITS}|{_BELOW_100})[- ]months?\b", _months),
    (rf"{_CURRENCY}(?P<number>{DIGITS}) ?(?P<scale>{_any(_SHORT_SCALES)})", _money),
    (_SEVERAL, _several),
    (rf"['’]?([0-9]{{1,3}}0) ?'?s\b|({_any(_DECADES)})", _decade),
    (rf"(?P<hundreds>{_UNIT} hundred (?:and )?)?(?P<nth>{_NTH})", _ordinal),
    (rf"(?P<above>a|{_BELOW_100})[- ](?P<below>{'|'.join(_DENOMINATORS)})(?P<plural>s)?\b", _fraction),
    (rf"({_CENTURY}) (?:({_TENS}(?:[- ]{_UNIT})?|{_TEEN})|oh[- ]({_UNIT}))", _spoken_year),
    (rf"{_SIGN}{_CURRENCY}(?P<amount>{_IN_THREES}|{_AMOUNT}){_PERCENT}", _amount),
    LITERAL,
]


class EnglishNumerals(Numerals):
    scale_words = tuple(SCALES)

    def __init__(self) -> None:
        self.forms = [Form(pattern, read, re.IGNORECASE) for pattern, read in _FORMS]
        words = [*CARDINALS, *ORDINALS, *_FACTORS, *_PLURALS, *_DECADES]
        firsts = "|".join([*words, *MONTHS, *(name[:3] for name in MONTHS), *_DENOMINATORS])
        first = rf"(?i)[-+−–'’]?[0-9]|[$£€¥]|[-−–]@$|(?:{firsts}|Sept|several|few|couple|minus|negative)\b"
        self._may_start = lru_cache(1 << 16)(re.compile(first).match)
        loose = "[Oo]ne|[Ff]irst|[Ss]econd|zero|dozen|1|%|percent|May|March|minus"
        firm = "|".join([f"{DIGIT_TOKEN}(?:st|nd|rd|th|s)?", *words, *map(str.title, words), *MONTHS])
        self.numeral = re.compile(f"^(?:(?P<loose>{loose})|(?P<firm>{firm}))$", re.MULTILINE)

    def starts(self, tokens: list[str]) -> list[int]:
        found = list(compress(count(), map(self._may_start, tokens)))
        return sorted({*found, *(at - 1 for at in found if at and tokens[at - 1] in ("a", "A"))})

    def spellings(self, quantity: Quantity) -> Spellings:
        return spellings(quantity)
