"""Source text as its usual spelling has it: without contractions, shouting, readings or the other script."""

from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files
from itertools import groupby
from typing import Any

import jaconv
import regex

from f2s.text.segmenters import analyse_japanese, is_native, segment_chinese, segment_japanese
from f2s.text.tokenizer import Tokenizer

_BEFORE_NOT = {"can": "can", "won": "will", "shan": "shall", "ain": "is"}
_CLITICS = {"'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "would", "'s": "is"}
_TAKES_IS = {"it", "he", "she", "that", "there", "here", "what", "who", "where", "how", "when", "why"}
_AFTER_HAVE = regex.compile("been|got|gotten|had|better|become|come|(?:un)?done")
_PARTICIPLE = regex.compile(
    r"\w{2,}(?<!e)ed|seen|gone|taken|given|known|made|said|told|heard|left|lost|won|found"
)
_AUXILIARY = regex.compile(
    "(?i)do|does|did|is|are|was|were|am|must|should|shall|will|would|can|could|may|ha(?:ve|s|d)"
)

_KANA = "[ぁ-ゖァ-ヺーゝゞ・ ]{1,60}"
_RUBY = regex.compile(r" ?<(r[tp])>[^<]{0,100}</\1> ?| ?</?r(?:uby|b)> ?", regex.IGNORECASE)
_AOZORA = regex.compile(rf"[｜|] ?([^｜|《》]{{1,40}})《{_KANA}》|(?<=[\p{{Han}}々ヶ])《{_KANA}》")
_BRACKETED = regex.compile(
    rf"(?<=([\p{{Han}}々ヶ][\p{{Han}}々ヶの]{{0,15}}[ぁ-ゖ]{{0,4}})) ?[（(]({_KANA})[）)]"
)
_MAY_HAVE_READING = regex.compile(r"《|<(?i:ruby)|[（(] [ぁ-ゖァ-ヺ]")
_READING = 17
"""UniDic's field."""


def respelt(tokens: list[str], lang: str, traditional: bool = False) -> list[str]:
    """Chinese gets simplified characters or, if asked, traditional ones."""
    if lang == "en":
        return list(_uncontracted(tokens)) if any(token[0] == "'" for token in tokens) else tokens
    tokens = _without_readings(tokens, lang)
    return _in_script(tokens, traditional) if lang == "zh" else tokens


def _uncontracted(tokens: Sequence[str]) -> Iterator[str]:
    lower = ["", *map(str.lower, tokens), "", ""]
    for at, token in enumerate(tokens):
        before, word, after, beyond = lower[at : at + 4]
        if after == "'t" and word.endswith("n"):
            stem = (
                {"i": "am", "you": "are", "we": "are", "they": "are"}.get(before) if word == "ain" else None
            )
            new = "cannot" if word == "can" else stem or _BEFORE_NOT.get(word, word[:-1])
        elif word == "'t" and before.endswith("n"):
            new = "" if before == "can" else "not"
        elif word == "'s" and before not in _TAKES_IS:
            new = "us" if before == "let" else word
        elif word in _CLITICS and before.isalpha():
            verb = beyond if after in ("not", "never", "just", "already", "always") else after
            is_perfect = _AFTER_HAVE.fullmatch(verb) or (word == "'d" and _PARTICIPLE.fullmatch(verb))
            new = (is_perfect and {"'s": "has", "'d": "had"}.get(word)) or _CLITICS[word]
        else:
            new = word
        if new == word:
            yield token
        elif new:
            yield new.upper() if token.isupper() else new.capitalize() if token[0].isupper() else new


def in_usual_case(tokens: Sequence[str], lower_words: Container[str], known: Container[str]) -> list[str]:
    """Undo the capitals of a sentence or a long phrase that is all in them. Acronyms and keywords stay.

    `lower_words` are usually in lower case, and `known` are the corpus's words.
    """
    result = list(tokens)
    words = [at for at, token in enumerate(tokens) if token.isalpha()]
    for is_upper, group in groupby(words, lambda at: tokens[at].isupper()):
        run = list(group) if is_upper else []
        common = [at for at in run if tokens[at].lower() in lower_words and not _is_acronym(tokens, at)]
        letters = sum(len(tokens[at]) for at in common)
        is_whole = len(run) == len(words) and letters >= 4 and (len(run) > 1 or tokens[run[0]] not in known)
        if is_whole or (len(common) >= 3 and letters >= 10):
            for at in run:
                is_name = tokens[at] not in known and len(tokens[at]) > 3 and tokens[at].title() in known
                result[at] = (
                    tokens[at].lower() if at in common else tokens[at].title() if is_name else tokens[at]
                )
        for at in run:  # Emphasis, as in "do NOT open" and "MUST NOT".
            if (
                tokens[at] in ("NOT", "NEVER")
                and at
                and _AUXILIARY.fullmatch(tokens[at - 1])
                and "NULL" not in tokens
            ):
                result[at - 1 : at + 1] = tokens[at - 1].lower(), tokens[at].lower()
    return result


def _is_acronym(tokens: Sequence[str], at: int) -> bool:
    return tokens[at] == "I" or (
        tokens[at] in ("US", "IT", "WHO") and tokens[max(at - 1, 0)].lower() == "the"
    )


def _without_readings(tokens: list[str], lang: str) -> list[str]:
    if not _MAY_HAVE_READING.search(" ".join(tokens)):
        return tokens
    tokenizer = Tokenizer(lang)
    text = plain = tokenizer.detokenize(tokens)
    plain = _RUBY.sub("", plain) if "<ruby" in plain.lower() else plain
    if lang == "ja":
        plain = _AOZORA.sub(lambda match: match[1] or "", plain)
        plain = _BRACKETED.sub(lambda match: "" if _is_reading(match[2], match[1]) else match[0], plain)
    return tokens if plain == text else tokenizer.tokenize(plain)


def _is_reading(kana: str, before: str) -> bool:
    """Whether it is close to the dictionary's reading of the last words. Names are often read otherwise."""
    words = segment_japanese([before])
    kana, reading = jaconv.hira2kata(regex.sub("[・ ]", "", kana)), ""
    for fields in reversed(analyse_japanese(words)):
        reading = (fields[_READING] if len(fields) > _READING else "") + reading
        if SequenceMatcher(None, kana, reading).ratio() >= 0.7:
            return True
    return False


def _in_script(tokens: list[str], traditional: bool) -> list[str]:
    """The text is cut again, since the segmenter knows only simplified words."""
    text = "".join(filter(is_native, tokens))
    if b"?" not in text.encode("big5" if traditional else "gb2312", "replace") and (
        traditional or "後" not in text
    ):
        return tokens
    if not traditional and opencc("t2s").convert(text) == text:  # Rare characters, of neither script.
        return tokens
    pieces: list[str] = []
    for native, group in groupby(tokens, is_native):
        run = list(group)
        pieces += [opencc("s2tw" if traditional else "tw2s").convert("".join(run))] if native else run
    return segment_chinese(pieces)


@cache
def opencc(name: str) -> Any:
    from opencc import OpenCC

    # Given a bare name, it would prefer a file in the current folder.
    return OpenCC(
        str(files("opencc") / f"clib/share/opencc/{name}.json"), include_tofu_risk_dictionaries=False
    )
