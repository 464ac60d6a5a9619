"""The spellings of a quantity in Japanese and Chinese."""

import re
from decimal import Decimal

from f2s.languages.cjk.eras import era_years
from f2s.meaning.word import Kind, Quantity, Spellings, digits
from f2s.meaning.words_for import in_words

_MYRIADS = {
    "ja": ((10**12, "兆"), (10**8, "億"), (10**4, "万")),
    "zh": ((10**12, "万亿"), (10**8, "亿"), (10**4, "万")),
}
_WORDS = {
    "ja": {0: ["ゼロ", "零"], 1: ["ひと", "単一"], 2: ["ふた", "両", "両方", "両者", "双方"]},
    "zh": {1: ["单", "单个"], 2: ["两", "双", "两者", "俩"]},
}
CURRENCIES = {
    "ja": {"$": ["ドル"], "£": ["ポンド"], "€": ["ユーロ"]},
    "zh": {"$": ["美元"], "£": ["英镑"], "€": ["欧元"]},
}
"""Not ¥, which is both the yen and the yuan."""
_NTH = {1: ["初", "初代", "最初", "首"], 2: ["次", "次男", "次女", "後半", "其次"]}


def spellings(quantity: Quantity, lang: str) -> Spellings:
    value, *others = quantity.values
    is_japanese = lang == "ja"
    match quantity.kind:
        case Kind.DATE:
            return _date(lang, *map(int, quantity.values))
        case Kind.NUMBER if others:
            low, high = (
                quantity.typed.split("-")
                if quantity.typed
                else (_usual(one, lang) for one in quantity.values)
            )
            return Spellings(
                [f"{low}～{high}"], [f"{low}{link}{high}" for link in ("-", "から", "至", "到", "、")]
            )
        case Kind.PERCENT:
            number = quantity.typed or "～".join(map(digits, quantity.values))
            tenths = [] if others or value % 10 else [digits(value / 10), *_characters(value / 10, lang)]
            named = [f"{one}{'割' if is_japanese else '成'}" for one in tenths]
            return Spellings([f"{number}%", f"{number}％"], [f"{number}パーセント", *named])
        case Kind.DISCOUNT:
            price = digits((100 - value) / 10)
            return Spellings([f"{digits(value)}%引き" if is_japanese else f"{price}折"], [])
        case Kind.FRACTION:
            in_digits = f"{digits(others[0], commas=False)}分の{digits(value, commas=False)}"
            parts = (in_words(int(one), lang) for one in (others[0], value))
            words = ("分の" if is_japanese else "分之").join(parts)
            return Spellings([in_digits, words] if is_japanese else [words], [f"{value}/{others[0]}"])
        case Kind.SCORE:
            first, second = map(digits, quantity.values)
            return Spellings(
                [f"{first}{'対' if is_japanese else '比'}{second}"],
                [f"{first}{link}{second}" for link in "-:"],
            )
        case Kind.SEVERAL:
            size = in_words(int(value), "ja").removeprefix("一")
            size = size if is_japanese else size.replace("兆", "万亿").replace("億", "亿")
            return Spellings([f"数{size}"], [f"{word}{size}" for word in ("何" if is_japanese else "几上")])
        case Kind.MONTHS:
            units = [f"{one}月" for one in ("かヶカヵケ箇" if is_japanese else "个")]
            named = [*_characters(value, lang), *_WORDS[lang].get(int(value), [])[:1]]
            return Spellings(
                [digits(value) + unit for unit in units], [one + unit for one in named for unit in units]
            )
        case Kind.DECADE:
            return Spellings([f"{value}年代"], [str(value), *_characters(value, lang)])
    return _number(quantity, lang)


def _number(quantity: Quantity, lang: str) -> Spellings:
    (value,), typed = quantity.values, quantity.typed
    usual, characters = _usual(value, lang), _characters(value, lang)
    is_round = "," in typed and "." not in typed and not value % 1000
    offered = [typed, *[usual] * is_round] if typed else [usual, *characters[: value <= 10]]
    accepted = (
        []
        if "." in typed
        else [usual, usual.replace("000", "千"), digits(value), digits(value, commas=False)]
    )
    accepted += characters + (_WORDS[lang].get(int(value), []) if not value % 1 else [])
    if quantity.kind is Kind.ORDINAL:
        plain = digits(value, commas=False)
        return Spellings(
            [f"第{plain}", plain, *[f"{plain}番目"] * (lang == "ja")],
            [*offered, *accepted, *_NTH.get(int(value), [])],
        )
    if lang == "ja" and typed.isdigit() and 645 <= value < 2100:
        for era in era_years(int(value)):  # What follows the last number is the rule's own affair.
            accepted += [f"{era}年", *(one.removesuffix("年）") for one in _both_ways(int(value), era))]
    return Spellings(offered, accepted)


def _usual(value: Decimal, lang: str) -> str:
    """Japanese has 1億2000万 where Chinese has 1.2亿."""
    if value < 0:
        return "-" + _usual(-value, lang)
    if value % 1 or value < 10**4 or value >= 10**16:
        return digits(value, commas=value >= 10**4)
    text, rest = "", value
    for size, name in _MYRIADS[lang]:
        if lang == "zh" and value >= size:
            return digits(value) if value % (size // 100) else f"{digits(value / size, commas=False)}{name}"
        count, rest = divmod(rest, size)
        text += f"{count:f}{name}" if count else ""
    return text + (digits(rest, commas=False) if rest else "")


def _characters(value: Decimal, lang: str) -> list[str]:
    """The CLDR's Chinese has 兆 for a million million, which readers take two ways."""
    return [in_words(int(value), lang)] if not value % 1 and 0 <= value < 10**12 else []


def _date(lang: str, year: int, month: int, day: int) -> Spellings:
    def written(parts: list[str]) -> str:
        return f"{parts[0]}月" + (f"{parts[1]}日" if day else "")

    in_digits, named = written([str(month), str(day)]), written([in_words(one, lang) for one in (month, day)])
    if not year:
        return Spellings([in_digits], [named])
    if lang != "ja":
        return Spellings([f"{year}年{in_digits}"], [])
    # Only a rule knows which era to give for a year in which one began.
    eras = era_years(year)
    both = _both_ways(year, eras[-1], in_digits) if eras and not eras[-1].endswith("元") else []
    return Spellings(
        [f"{year}年{in_digits}", *both], [one for era in eras for one in _both_ways(year, era, in_digits)]
    )


def _both_ways(year: int, era: str, day: str = "") -> list[str]:
    """As histories give a year."""
    return [f"{year}年（{era}年）{day}", f"{era}年（{year}年）{day}"]


def year_span(typed: str) -> list[str]:
    """Of digits such as 1798-1871, if they could be a lifetime."""
    if match := re.fullmatch("([0-9]{3,4})-([0-9]{3,4})", typed):
        first, last = map(int, match.groups())
        if 0 < last - first <= 120 and (first % 10 or last % 10):
            return [f"{first}年{link}{last}年" for link in (" - ", "－")]
    return []
