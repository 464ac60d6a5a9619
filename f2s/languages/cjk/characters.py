"""Between kanji and simplified Chinese characters.

OpenCC goes by way of traditional characters, and chaining its tables changes characters that were right (了解
becomes 瞭解, 翻訳 becomes 飜译). So it only proposes forms here. The national character sets and the
segmenters' dictionaries choose among them.
"""

from functools import cache, lru_cache
from importlib.resources import files

import regex
from opencc import OpenCC

from f2s.languages.ja.romanise import japanese_units
from f2s.languages.zh.segmenter import segment_chinese
from f2s.unknown.steps import Step

_RUN = regex.compile(r"\p{Han}{1,100}")
_CHARACTER_SETS = {"ja": "shift_jis", "zh": "gb2312"}
_CHAINS = {"ja": ("s2t", "t2jp"), "zh": ("jp2t", "t2s")}
_KNOWN_WORD_FIELDS = 7

_CORRECTIONS = {
    "ja": "办弁 帮幇 闲閑 艳艶 脏臓 账帳 滤濾 颓頽 娱娯 喻喩 偷偸 吞呑 囊嚢 俞兪 毗毘 荧蛍 妒妬 榨搾 侄姪 "
    "颊頬 锈錆 岩岩 厘厘 凄凄 凶凶 踪踪 惧惧 携携 猪猪 碍碍 痒痒 凛凛 厨厨",
    "zh": "予预 汚污 鉱矿 砿矿 姉姊 粧妆 疎疏 駄驮 舗铺 倣仿 砲炮 瞭了 菓果 廻回 讃赞 嶋岛 碁棋 繋系 叡睿 "
    "焔焰 欝郁 讐仇 賎贱 壷壶 涜渎 蝿蝇 溌泼 篭笼 燐磷 雰氛 冨富 椀碗 篠筱 脇胁",
}
"""Characters for which OpenCC has no form, or one that is not in use, each with its form."""


def convert(text: str, lang: str, foreign: bool = False) -> str:
    """Give the Chinese characters in `text` their forms in `lang`, ja or zh.

    Some are right in both languages, but as different words: 机 is a desk in Japanese and 機 in Chinese. They
    change if that makes better words. In doubt they change only in text that is known to be `foreign`, or
    beside a character that is.
    """
    return _RUN.sub(lambda run: _convert_run(run[0], lang, foreign), text)


@lru_cache(maxsize=1 << 16)
def _convert_run(run: str, lang: str, foreign: bool) -> str:
    if lang == "zh":
        run = regex.sub(r"(.)々", r"\1\1", run)
    in_context = _chain(run, lang)
    if len(in_context) != len(run):
        in_context = run
    full = "".join(_form(char, proposed, lang) for char, proposed in zip(run, in_context, strict=True))
    least = "".join(
        old if _is_usable(old, lang) and not (foreign and lang == "ja" and _is_rare(old)) else new
        for old, new in zip(run, full, strict=True)
    )
    choices = [full, least] if foreign or least != run else [least, full]
    if least != run and all(_is_encodable(char, lang) for char in in_context):
        choices.append(in_context)  # 关系 is 関係, although 系 by itself is right.
    if len(set(choices)) == 1:
        return full
    return min(choices, key=lambda choice: _count_words(choice, lang))


def _form(char: str, in_context: str, lang: str) -> str:
    """The form of a character that is taken to be from the other language."""
    if _is_usable(char, lang) and _chain(char, lang) == char:
        return char
    if char in _corrections(lang):
        return _corrections(lang)[char]
    forms = [in_context, _chain(char, lang)]
    if lang == "zh":
        direct = opencc("t2s").convert(char)
        forms = [direct] if direct not in (char, in_context) and in_context != char else forms
        forms += [direct, _simplified().get(char, char)]
    else:
        forms.sort(key=_is_rare)
    usable = (form for form in (*forms, char) if _is_encodable(form, lang))
    return next(usable, in_context if lang == "ja" else char)


def _is_encodable(char: str, lang: str) -> bool:
    return bool(char.encode(_CHARACTER_SETS[lang], "ignore"))


def _is_usable(char: str, lang: str) -> bool:
    """GB 2312 holds a few traditional characters, such as 後."""
    return _is_encodable(char, lang) and (lang == "ja" or opencc("t2s").convert(char) == char)


def _is_rare(kanji: str) -> bool:
    """The second level of JIS X 0208 holds old and Chinese forms, such as 缺 for 欠."""
    return kanji.encode("shift_jis", "ignore") >= "弌".encode("shift_jis")


def _count_words(text: str, lang: str) -> int:
    """Into how many words the language's dictionary cuts a text. What it lacks counts by characters."""
    if lang == "zh":
        return len(segment_chinese([text]))
    return sum(1 if len(fields) >= _KNOWN_WORD_FIELDS else len(unit) for unit, fields in japanese_units(text))


def _chain(text: str, lang: str) -> str:
    for name in _CHAINS[lang]:
        text = opencc(name).convert(text)
    return text


@cache
def _simplified() -> dict[str, str]:
    """The conversion into Japanese, inverted. It knows forms that OpenCC's way back lacks, such as 値."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xF8) for cell in range(0xA1, 0xFF))
    chars = list(filter(None, (code.decode("gb2312", "ignore") for code in codes)))[::-1]
    inverse = dict(zip(_chain("\n".join(chars), "ja").split("\n"), chars, strict=True))
    return inverse | {kanji: char for char, kanji in _corrections("ja").items()}


@cache
def _corrections(lang: str) -> dict[str, str]:
    return {pair[0]: pair[1] for pair in _CORRECTIONS[lang].split()}


@cache
def opencc(name: str) -> OpenCC:
    # Given a bare name, it would prefer a file in the current folder.
    return OpenCC(
        str(files("opencc") / f"clib/share/opencc/{name}.json"), include_tofu_risk_dictionaries=False
    )


CONVERSION = Step("conversion", lambda unknown, word, _: [convert(word, unknown.trg, foreign=True)])
