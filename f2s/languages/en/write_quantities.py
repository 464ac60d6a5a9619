"""The spellings of a quantity in English."""

from decimal import Decimal

from f2s.meaning.word import Kind, Quantity, Spellings, digits
from f2s.meaning.words_for import in_words

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_TIMES = {1: ["once", "single"], 2: ["twice", "double"], 3: ["triple"], 10: ["decade"], 12: ["dozen"]}
_LOOSELY = {1: ["a", "an"], 2: ["both", "couple", "pair"]}
_ROMAN = "II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI".split()  # noqa: SIM905


def spellings(quantity: Quantity) -> Spellings:
    value, *others = quantity.values
    match quantity.kind:
        case Kind.DATE:
            return _date(*map(int, quantity.values))
        case Kind.NUMBER if others:
            low, high = quantity.typed.split("-") if quantity.typed else map(_usual, quantity.values)
            words = f"{_words(value)[0]} or {_words(others[0])[0]}"
            return Spellings([f"{low} to {high}", f"{low}-{high}"], [f"{low} or {high}", words])
        case Kind.PERCENT:
            number = quantity.typed or "-".join(map(digits, quantity.values))
            named = [number] if others else [number, *_words(value)]
            return Spellings([f"{number}%"], [f"{one} percent" for one in named])
        case Kind.DISCOUNT:
            return Spellings([f"{digits(value)}% off", f"a {digits(value)}% discount"], [])
        case Kind.FRACTION:
            return _fraction(int(value), int(others[0]))
        case Kind.SCORE:
            first, second = map(digits, quantity.values)
            return Spellings([f"{first}-{second}"], [f"{first} to {second}", f"{first}:{second}"])
        case Kind.SEVERAL:
            return _several(int(value))
        case Kind.MONTHS:
            named, unit = (
                [digits(value), *_words(value)[:1], *["a"] * (value == 1)],
                "month" + "s" * (value != 1),
            )
            return Spellings(
                [f"{one} {unit}" for one in named[:2]],
                [f"{named[-1]} {unit}", *(f"{one}-month" for one in named)],
            )
        case Kind.DECADE:
            return Spellings([f"{value}s"], [f"{value}'s", _words(value)[0][:-1] + "ies"])
    return _number(quantity)


def _number(quantity: Quantity) -> Spellings:
    (value,), typed = quantity.values, quantity.typed
    words = _words(value)
    offered = [typed] if typed else [_usual(value), *words[: value < 100]]
    accepted = [digits(value), digits(value, commas=False)] if "." not in typed else []
    accepted += [*words, _usual(value), *_TIMES.get(int(value), []) * (not value % 1)]
    accepted += _LOOSELY.get(int(value), []) if quantity.soft else []
    if quantity.kind is Kind.NUMBER:
        return Spellings(offered, accepted)
    ordinals = [_nth(int(value)), in_words(int(value), "en", "spellout-ordinal")][: 1 + (value < 100)]
    accepted += _ROMAN[int(value) - 2 : int(value) - 1]
    if quantity.kind is Kind.ORDINAL:
        return Spellings(ordinals, offered + accepted)
    return Spellings(offered, ordinals + accepted)


def _usual(value: Decimal) -> str:
    for name, size in reversed(SCALES.items()):
        if abs(value) >= size >= 10**6 and not value % (size // 1000):
            return f"{digits(value / size)} {name}"
    return digits(value)


def _words(value: Decimal) -> list[str]:
    """Or its digits, if it is not a whole number that people would spell out."""
    if value % 1 or not 0 <= value < 10**13 or len(digits(value, commas=False).strip("0")) > 3:
        return [digits(value)]
    plain = in_words(int(value), "en")
    found = [plain, in_words(int(value), "en", "spellout-cardinal-verbose"), plain.replace("-", " ")]
    return found + [plain.removeprefix("one ")] * (value in (100, *SCALES.values()))


def _nth(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _date(year: int, month: int, day: int) -> Spellings:
    name = MONTHS[month - 1]
    if not day:
        return Spellings(
            [f"{name} {year}" if year else name],
            [f"{name}{link} {year}" for link in (",", " of")] * bool(year),
        )
    usual, *others = (f"{one}, {year}" if year else one for one in (f"{name} {day}", f"{name} {_nth(day)}"))
    return Spellings([usual], [*others, f"{day} {name} {year or ''}", f"{_nth(day)} of {name} {year or ''}"])


def _fraction(above: int, below: int) -> Spellings:
    if below > 10:
        return Spellings([f"{above}/{below}"], [])
    name = {2: "half", 4: "quarter"}.get(below) or in_words(below, "en", "spellout-ordinal")
    words = f"{in_words(above, 'en')}-{name}{'s' * (above > 1)}"
    return Spellings([words, words.replace("-", " ")], [f"{above}/{below}", *[f"a {name}"] * (above == 1)])


def _several(size: int) -> Spellings:
    if size == 10:
        return Spellings(["dozens", "dozens of", "several dozen"], ["tens", "decades", "several ten"])
    named = in_words(size, "en").removeprefix("one ")
    plural = " of ".join(f"{word}s" for word in named.split())
    return Spellings(
        [plural, f"{plural} of", *[f"several {named}"] * (not named.startswith("ten"))], [f"a few {named}"]
    )
