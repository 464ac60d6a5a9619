import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu import BLEU
from sacremoses import MosesTokenizer

from f2s.languages import LANGUAGES, language
from f2s.text.lines import MAX_LINE, read_lines
from f2s.text.normalise import normalise
from f2s.text.punctuation import unmarked
from f2s.text.tokenizer import Tokenizer
from f2s.text.verbatim import is_verbatim

VERBATIM = [
    *["FACT(n)", "SUM(A1:A9)"],
    *["|", "|||", "[X]", "x0:NP", "@", "f(x)", ":)", "-LRB-", "<s>", "</s>", "<unk>", "&amp;", "\\)", "=1+1"],
    *["C:\\Users\\me\\", "<script>alert(1)</script>", "sys.path", "io.StringIO", "README.TXT", "__init__"],
    *["https://example.org/a-b/c?d=1", "https://example.org/A_(b)", "a.b@example.org", "a.b.example.org/x-y"],
    *["1,200", "3.14", "10:30", "-1", "2020-01-02", "UTF-8", "I/O", "C++", "--help", "/usr/bin", ".py", "%s"],
    *["f(x, y)", "`a b`", '<a href="x">', 'name="x"', "😀", "👨‍👩‍👧", "👍🏽", "🇯🇵", "1️⃣", "❤️", "★★★", "->"],
]


def spelling(tokens):
    return "".join(map(unmarked, tokens)).replace(" ", "")


@pytest.mark.parametrize(
    ("lang", "text", "tokens"),
    [
        ("en", "A well-known read/write lock - or not.", "A well @-@ known read @/@ write lock - or not ."),
        ("en", "I don't know O'Brien's name.", "I don 't know O'Brien 's name ."),
        ("en", "The monks' 'Genji' (\"Tale\").", "The monks ' '@ Genji ' ( \"@ Tale \" ) ."),
        ("en", "Mr. Li, No. 5, lives in the U.S.", "Mr. Li , No. 5 , lives in the U.S. ."),
        (
            "en",
            "No. Pre- and post-war, e.g. 1338-58...",
            "No . Pre @- and post @-@ war , e.g. 1338 @-@ 58 ...",
        ),
        ("en", "It rose 5% to $3.50—twice!", "It rose 5 % to $ 3.50 @—@ twice !"),
        ("en", "Type @-@ here", "Type @ @-@ @ here"),
        ("ja", "彼は（たぶん）来ないでしょう！", "彼 は （ たぶん ） 来 ない でしょう ！"),
        ("ja", "New York で1,200円を払う。", "New\xa0York で 1,200 円 を 払う 。"),
        ("ja", "1338年-1358年、約10km", "1338 年 @-@ 1358 年 、 約 10 km"),
        ("ja", '値は-1か"真"です。', '値 は -1 か "@ 真 " です 。'),
        ("ja", "Dr. Smith の well-known な Python 3.8", "Dr.\xa0Smith の well-known な Python 3.8"),
        ("zh", "价格是1,200元，也就是3.14美元。", "价格 是 1,200 元 ， 也 就是 3.14 美元 。"),
        ("zh", "他说：“打开 sys.path（列表）。”", "他 说 ： “ 打开 sys.path （ 列表 ） 。 ”"),
    ],
)
def test_text_and_tokens_give_each_other(lang, text, tokens):
    assert Tokenizer(lang).tokenize(text) == tokens.split(" ")
    assert Tokenizer(lang).detokenize(tokens.split(" ")) == text


@pytest.mark.parametrize("text", VERBATIM)
def test_verbatim_text_is_the_same_token_in_every_language(text):
    token = text.replace(" ", "\xa0")
    for lang, frame in [("en", "See {} now."), ("ja", "これは{}です。"), ("zh", "请看{}吧。")]:
        tokens = Tokenizer(lang).tokenize(frame.format(text))
        assert token in tokens
        assert is_verbatim(token, lang)
        assert all(text in Tokenizer(target).detokenize(tokens) for target in LANGUAGES)


def test_sentence_punctuation_comes_off_code():
    tokens = Tokenizer("en").tokenize('(See "sys.path", f(x)\'s value or https://example.org/a.)')
    assert " ".join(tokens) == '( See "@ sys.path " , f(x) \'s value or https://example.org/a . )'


@pytest.mark.parametrize(
    ("lang", "tokens"),
    [
        ("en", ". , ( \" \"@ @-@ - -- ... % $ 's n't U.S. e.g. 1st 1980s NULL Kyoto O'Brien café"),
        ("ja", "。 、 「 （ ・ ～ ！ … @-@ 東京 カメラ ー 々 １０"),
        ("zh", "。 ， “ 《 —— …… 、 北京"),
    ],
)
def test_words_and_ordinary_punctuation_are_not_verbatim(lang, tokens):
    assert [token for token in tokens.split() if is_verbatim(token, lang)] == []


@pytest.mark.parametrize(
    ("lang", "unusual", "usual"),
    [
        ("ja", "ｺﾝﾋﾟｭｰﾀｰでＰｙｔｈｏｎ３．８を使う｡", "コンピューターでPython3.8を使う。"),
        ("ja", "か\u3099っこう\u3000葛\U000e0100城", "がっこう 葛城"),
        ("zh", "前\u2028后\0面\ufeff的１，２００", "前 后 面的1,200"),
        ("en", "cafe\u0301\xa0don’t\tＦＵＬＬ\rso\xadft\x85\x0c\udc80end", "café don't FULL soft end"),
    ],
)
def test_unusual_forms_give_the_usual_tokens(lang, unusual, usual):
    assert Tokenizer(lang).tokenize(unusual) == Tokenizer(lang).tokenize(usual)


@pytest.mark.parametrize(
    ("lang", "tokens", "text"),
    [
        ("en", "「 Genji 」 （ New\xa0York ） 、 5 ％ 。", '"Genji" (New York), 5%.'),
        ("en", 'He said " yes " and " no " .', 'He said "yes" and "no".'),
        ("ja", "sys.path os 3 4 を read @/@ write", "sys.path os 3 4を read/write"),
        ("zh", "用 Linux ， 和 JR 的 3 个", "用 Linux，和JR的3个"),
    ],
)
def test_other_languages_tokens_are_joined(lang, tokens, text):
    assert Tokenizer(lang).detokenize(tokens.split(" ")) == text


@pytest.mark.parametrize("lang", sorted({*LANGUAGES, "bzd"} - {"es"}))  # Spanish adds ¿.
def test_awkward_lines_keep_every_character(lang):
    tokenizer = Tokenizer(lang)
    for line in read_lines(
        Path(__file__).parents[1] / "inputs" / f"awkward.{'en' if language(lang).spaced else lang}"
    ):
        assert "".join(tokenizer.detokenize(tokenizer.tokenize(line)).split()) == "".join(
            normalise(line).split()
        )


@settings(max_examples=300)
@given(st.text() | st.text("aB1.,:-/@'\"`()[]<>=_\\ \xa0\u200d\u3099あ年ー。「…") | st.text("e.g`a ("))
def test_any_text_gives_sound_tokens_that_spell_it(line):
    for lang in LANGUAGES:
        tokens = Tokenizer(lang).tokenize(line)
        assert all(
            token.strip() == token != "" and " " not in token and "\t" not in token for token in tokens
        )
        # An abbreviation that ends an English line has its full stop twice.
        assert spelling(tokens).rstrip(".") == normalise(line).replace(" ", "").rstrip(".")


@pytest.mark.parametrize(("lang", "unit"), [("en", "(a.'"), ("ja", "ア"), ("ja", "a "), ("zh", "的\u0301")])
def test_very_long_lines_lose_nothing(lang, unit):
    line = unit * (MAX_LINE // 10 // len(unit))
    assert spelling(Tokenizer(lang).tokenize(line)) == line.replace(" ", "")


def test_plain_prose_has_the_tokens_of_moses():
    moses = MosesTokenizer("en")
    for line in [
        "Dr. Li (born in 1950) didn't say: well-known men's work costs $1,200.50; why?",
        "In the U.S. they're 5% richer... and we've 3 cafés, e.g. No. 7!",
    ]:
        assert Tokenizer("en").tokenize(line) == moses.tokenize(
            line, aggressive_dash_splits=True, escape=False
        )


@pytest.mark.parametrize("name", ["kftt/dev.en", "kftt/dev.ja", "softdocs/dev.en", "softdocs/dev.zh"])
def test_round_trip_costs_almost_no_bleu(shared, name):
    tokenizer = Tokenizer(name[-2:])
    lines = list(read_lines(shared / "data" / f"{name}.xz"))[::2]
    restored = [tokenizer.detokenize(tokenizer.tokenize(line)) for line in lines]
    assert BLEU(trg_lang=tokenizer.lang).corpus_score(restored, [lines]).score > 99.5


def test_jieba_is_quiet_and_leaves_the_temporary_folder_alone(tmp_path):
    command = [sys.executable, "-m", "f2s", "tokenize", "--lang", "zh"]
    environment = os.environ | {"TMPDIR": str(tmp_path), "LC_ALL": "C"}
    result = subprocess.run(command, input="我用电脑".encode(), capture_output=True, env=environment)
    assert (result.stdout.decode(), result.stderr) == ("我 用 电脑\n", b"")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("lang", "text"), [("en", 'Open "%1" now.'), ("ja", "%1を開く"), ("zh", '打开 "%1"')]
)
def test_a_numbered_placeholder_is_one_token(lang, text):
    assert "%1" in Tokenizer(lang).tokenize(text)
