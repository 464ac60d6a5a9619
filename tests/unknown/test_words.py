import math
from itertools import combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.languages.ja.names import has_capital_surnames
from f2s.languages.ja.unknown import commonest_spellings
from f2s.meaning.word import Word
from f2s.text.tokenizer import Tokenizer
from f2s.unknown.lexicon import Lexicon
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.splitting import split_word
from f2s.unknown.words import UnknownWords

COUNTS = {"球": 50, "内部": 40, "球内": 1, "部": 90, "内": 30, "表題": 3, "バイオリン": 2, "切り替え": 2}
COUNTS |= {"突き止める": 2, "苔": 1, "寛吾": 1, "勘": 2, "吾": 2, "オープン": 3, "リサーチ": 3, "アフラ": 1}
COUNTS |= {"八郎": 4, "伊": 3, "木": 9, "コンピューター": 2, "国学": 1, "芳崖": 0}


def steps(src="ja", trg="en", entries=(), capitals=False, **settings):
    lexicon = Lexicon(
        counts=COUNTS,
        spellings=commonest_spellings({word: count for word, count in COUNTS.items() if count}),
        dictionary=dict(entries),
        capital_surnames=capitals,
    )
    return UnknownWords(src, trg, UnknownSettings(**settings), lexicon)


def prepared(text, **options):
    """The words, each replaced by its translation if it is given one."""
    words = steps(**options).prepare(map(Word, text.split()))
    return " ".join(" ".join(word.given or [word.text]) for word in words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("標題", "表題"),
        ("ヴァイオリン", "バイオリン"),
        ("コンピュータ", "コンピューター"),
        ("切替え", "切り替え"),
        ("國學", "国学"),
        ("突き止め", "突き止める"),
        ("球内部", "球 内部"),
        ("オープンリサーチ", "オープン リサーチ"),
        ("インテック", "Intekku"),
        ("勘吾", "Kango"),  # Neither another name that is read so, nor split.
        ("ごけ", "Goke"),  # Not 苔, which is read koke.
        ("伊木 八郎", "Iki 八郎"),
        ("アフラ シア", "Afurashia"),
        ("轟く", "todoroku"),
        ("フィンランド", "Finland"),
        ("芳崖", "芳崖"),  # A longer rule may cover it.
        ("球内 sys.path 3.14 。", "球内 sys.path 3.14 。"),
    ],
)
def test_before_decoding(text, expected):
    assert prepared(text) == expected


def test_the_steps_come_in_order_and_each_can_be_left_out():
    entries = {"標題": "heading", "球内部": "sphere's inside", "轟く": "roar"}
    assert prepared("標題 球内部 轟い", entries=entries) == "表題 sphere 's inside roar"
    assert prepared("標題", entries=entries, variants=False) == "heading"
    assert prepared("球内部", entries=entries, dictionary=False) == "球 内部"
    assert prepared("球内部", splitting=False) == "Kyunaibu"
    assert prepared("球内部", splitting=False, romanisation=False) == "球内部"


def test_surnames_have_capitals_if_the_corpus_gives_them_those():
    japanese = ["田中", "八郎"]
    assert has_capital_surnames([(japanese, ["Hachiro", "TANAKA"])])
    assert not has_capital_surnames([(japanese, ["Hachiro", "Tanaka"])])
    assert not has_capital_surnames([])
    assert prepared("伊木 八郎", capitals=True) == "IKI 八郎"


def test_english_words_are_looked_up_in_either_case():
    assert prepared("Whale squid", src="en", trg="ja", entries={"whale": "鯨"}) == "鯨 squid"


@given(
    st.text("一二三", min_size=1, max_size=7),
    st.dictionaries(st.text("一二三", min_size=1, max_size=3), st.integers(1, 50)),
)
def test_splitting_equals_brute_force(word, counts):
    def chance(parts):
        return math.prod(counts.get(part, 0) / 1000 for part in parts)

    cuts = [
        (0, *cut, len(word)) for size in range(len(word)) for cut in combinations(range(1, len(word)), size)
    ]
    best = max(chance(word[a:b] for a, b in pairwise(cut)) for cut in cuts)
    parts = split_word(word, counts, 1000)
    assert (chance(parts) if parts else 0) == pytest.approx(best, abs=0)
    assert not parts or "".join(parts) == word


def test_kana_are_not_split_into_scraps():
    assert split_word("カバノー", {"カバ": 5, "ノー": 5}, 10) is None
    assert split_word("たかうじ", {"たか": 5, "うじ": 5}, 10) is None


@pytest.mark.parametrize(
    ("tokens", "text", "removed"),
    [
        ("by 芳崖 and インテック", "by Hogai and Intekku", []),
        ("the 憙 gate", "the gate", ["憙"]),
        ("Wa ( 憙 ) and f ( )", "Wa and f ()", ["憙"]),
        ("憙 。", "[?].", ["憙"]),
        ("tea ・ rice 1 〜 2", "tea, rice 1-2", []),
        ("the term 京都", "the term 京都", []),
    ],
)
def test_after_decoding(tokens, text, removed):
    result = steps().finish(tokens.split(), copied=(), keep={"京都"})
    assert (Tokenizer("en").detokenize(result[0]), result[1]) == (text, removed)


def test_removal_can_be_left_out():
    assert steps(removal=False).finish(["憙"], (), ()) == (["憙"], [])


def test_only_copied_words_are_converted():
    assert steps("zh", "ja").finish(["机", "叶", "鉴定师"], {"叶", "鉴定师"}, ()) == (
        ["机", "葉", "鑑定師"],
        [],
    )
    assert prepared("翻訳", trg="zh") == "翻译"
    assert prepared("翻訳", trg="zh", conversion=False) == "翻訳"


def test_transliteration_comes_after_the_dictionary_and_before_romanisation():
    class Sure:
        transliterate = staticmethod(
            {"ノースリッジ": "Northridge", "マノア": "Manoah", "Manoa": "マノア"}.get
        )

    def translate(word, languages=("ja", "en"), **settings):
        lexicon = Lexicon(dictionary={"マノア": "Manoa"})
        return UnknownWords(*languages, UnknownSettings(**settings), lexicon, Sure()).translate(word)

    assert [translate(word) for word in ("マノア", "ノースリッジ", "インテック")] == [
        ["Manoa"],
        ["Northridge"],
        ["Intekku"],
    ]
    assert translate("ノースリッジ", transliteration=False) == ["Nosurijji"]
    assert translate("Manoa", ("en", "ja")) == ["マノア"]
