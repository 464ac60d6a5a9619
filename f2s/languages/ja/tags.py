"""Japanese words' tags, from UniDic, and their inflection endings."""

from collections.abc import Sequence
from dataclasses import dataclass

from f2s.languages.ja.segmenter import analyse_japanese
from f2s.syntax.treebank.tree import punctuation_tag
from f2s.text.scripts import is_native

_PUNCTUATION = {
    ".": "句点",
    ",": "読点",
    "``": "括弧開",
    "-LRB-": "括弧開",
    "''": "括弧閉",
    "-RRB-": "括弧閉",
}
_PARTICLES = frozenset(["の", "に", "は", "を", "が", "と", "で", "も", "から", "や"])
_AUXILIARIES = {
    "た": "助動詞た",
    "だ": "助動詞だ",
    "です": "助動詞だ",
    "ない": "助動詞ない",
    "ず": "助動詞ない",
    "れる": "助動詞れる",
    "られる": "助動詞れる",
}
_LIGHT_VERBS = frozenset(["為る", "出来る", "致す", "下さる", "為さる", "頂く"])
_OPEN_CLASSES = frozenset(
    ["名詞", "代名詞", "動詞", "形容詞", "形状詞", "副詞", "連体詞", "接続詞", "感動詞", "接頭辞", "接尾辞"]
)


@dataclass(slots=True)
class Morpheme:
    form: str
    tag: str
    fields: list[str]
    """As `analyse_japanese` gives them."""

    @property
    def lemma(self) -> str:
        return self.fields[7] if len(self.fields) > 7 else self.form

    @property
    def inflection(self) -> str:
        return self.fields[5]


def tag_japanese(tokens: Sequence[str]) -> list[Morpheme]:
    morphemes: list[Morpheme] = []
    for token, fields in zip(tokens, analyse_japanese(tokens), strict=True):
        morpheme = Morpheme(token, "", fields)
        if morphemes and _is_helper(morpheme, morphemes[-2:]):
            morpheme.tag = "補助動詞"
        elif morphemes and _joins_nouns(morpheme, morphemes[-1]):
            morpheme.tag = "助詞や"
        else:
            morpheme.tag = _tag(morpheme)
        morphemes.append(morpheme)
    return morphemes


def _tag(word: Morpheme) -> str:
    part, kind = word.fields[:2]
    if tag := punctuation_tag(word.form):
        return _PUNCTUATION.get(tag, "名詞" if tag == "$" else "記号")
    if part == "助詞":
        if kind == "接続助詞":
            return "助詞て" if word.lemma == "て" else kind
        if kind in ("終助詞", "準体助詞"):
            return kind
        return f"助詞{word.form}" if word.form in _PARTICLES else "助詞"
    if part == "助動詞":
        return "助詞に" if word.form == "に" else _AUXILIARIES.get(word.lemma, part)
    if kind == "助動詞語幹":
        return "助動詞"
    if kind == "数詞" or (word.form[0].isdigit() and word.form[-1].isdigit()):
        return "数詞"
    if part in _OPEN_CLASSES and (is_native(word.form) or word.form[0].isalnum()):
        return part
    return "接尾辞" if word.form in "%％‰°℃" else "名詞"


def _is_helper(word: Morpheme, before: list[Morpheme]) -> bool:
    """Whether a verb or adjective is an auxiliary: 読んでいる, 勉強する, 本である, 高くない, 読み始める."""
    if word.fields[0] not in ("動詞", "形容詞") or word.fields[1] != "非自立可能":
        return False
    last = before[-1]
    if word.lemma in ("有る", "無い", "御座る"):
        stem = before[0] if last.form in ("は", "も") else last
        if stem.form in ("で", "じゃ") or (stem.tag == "形容詞" and word.lemma == "無い"):
            return True
    if last.tag in ("名詞", "接尾辞", "形状詞"):
        return word.lemma in _LIGHT_VERBS
    return last.tag == "助詞て" or (last.fields[0] == "動詞" and last.inflection.startswith("連用形"))


def _joins_nouns(word: Morpheme, last: Morpheme) -> bool:
    """Whether a conjunction does the work of や, as in 紙および筆, or both words of 紙または筆."""
    if word.form == "は":
        return last.tag == "助詞や" and last.fields[0] == "接続詞"
    return word.fields[0] == "接続詞" and last.tag in ("名詞", "数詞", "接尾辞", "括弧閉")


def split_ending(word: Morpheme) -> list[str]:
    """A word's stem and any inflection endings, as KyTea gives them: 言 っ, 高 かっ, ま す, で しょ う."""
    if word.inflection == "*" or len(word.fields) <= 10 or len(word.form) < 2:
        return [word.form]
    volitional = word.inflection == "意志推量形" and word.form.endswith("う")
    form = word.form.removesuffix("う") if volitional else word.form
    kind, dictionary_form = word.fields[4], word.fields[10]
    stem = len(dictionary_form) - (2 if "変格" in kind else 1)
    if stem == 0:  # する, 来る and だ change as a whole.
        stem = 1 if volitional else len(form)
    return [part for part in (form[:stem], form[stem:], "う" * volitional) if part]
