# ruff: noqa: E501
"""Quantities in text, as another language writes them."""

import re
import time
from collections import Counter
from itertools import islice

import pytest

from f2s.languages import language
from f2s.languages.cjk.eras import first_years
from f2s.meaning.negation import negations
from f2s.meaning.quantities import spellings
from f2s.text.lines import read_lines
from f2s.text.tokenizer import Tokenizer
from f2s.translate.source import RawSource

# The language, the text, and the usual spelling of each of its quantities in English or in Japanese.
CASES = """
ja | 彼は二十三万円を払った。 | 230,000
ja | 参加者は三万五千人だった。 | 35,000
ja | 一九八七年 | 1987
ja | 73万1000円と１億５千万人と1.5万と1,200億と3百万 | 731,000 + 150 million + 15,000 + 120 billion + 3 million
ja | 1 億 4 千万ドルと2兆円と1・5万人と1，200億円 | 140 million + 2 trillion + 15,000 + 120 billion
ja | 三・五倍と廿三日と二〇人 | 3.5 + 23 + 20
ja | 人口の8割と三割五分と2割引 | 80% + 35% + 20%
ja | 2、3万円と二、三万円と2～3万石と2-3万 | 20,000 to 30,000 + 20,000 to 30,000 + 20,000 to 30,000 + 20,000 to 30,000
ja | 3万4、5千人と1万2～3千人と二十～三十万人 | 34,000 to 35,000 + 12,000 to 13,000 + 200,000 to 300,000
ja | 5000～3万と2から3万と1から100万まで | 5,000 to 30,000 + 20,000 + 30,000 + 1 + 1 million
ja | 10～20%と十数万人と数百万人と何千人 | 10-20% + 100,000 + millions + thousands
ja | 値は－0.8である。 | -0.8
ja | −2.5%と▲3億円とマイナス5度 | -2.5% + -300 million + -5
ja | 1305年-1358年と（?-867年）と1600年－1650年 | 1305 + 1358 + 867 + 1600 + 1650
ja | 平成7年に | 1995
ja | 令和元年度の予算と昭和30年代 | 2019 + 1955 + 1964
ja | 昭和60年代と大正十年代 | 1985 + 1989 + 1921 + 1926
ja | 令和5年4月1日から令和元年まで | April 1, 2023 + 2019
ja | 慶長8年（1603年）2月12日と1603年（慶長8年）と慶長8（1603）年 | February 12, 1603 + 1603 + 1603
ja | 天正10年6月2日（1582年6月21日）と安政元年 | June 21, 1582 + 1854
ja | 天延元年（979年）と唐の貞観19年 | 979 + 19
ja | 4～6月と3か月と一月後と1990年代 | April + June + 3 months + 1990s
ja | 10-6で終わった。3対2で勝った。 | 10-6 + 3-2
ja | 三分の一と第三代と19世紀と5番目 | one-third + 3rd + 19th + 5th
ja | 10:30に3.10を007に、第1、2章 | 10:30 + 3.10 + 007 + 1st + 2
ja | 午後三時半と10時05分と1時間半と2か月半、氷点下12度 | 3:30 + 10:05 + 1.5 + 2.5 months + -12
zh | 三点半，两个半小时，壹佰贰拾万元，他参加大陆的队伍 | 3:30 + 2.5 + 1.2 million
en | two trillion three billion four million five thousand and six cats | 2兆30億400万5006
en | A quarter million, a million and a half, a couple of hundred, the one hundredth | 25万 + 150万 + 数百 + 第100
en | $2.5 million, $2 to $3 million, €5, 1.2 bln, 10 000 km | 250万ドル + 200万ドル + 300万ドル + 5ユーロ + 12億 + 10,000
ja | 八坂神社と三条と九条家と一般と十分に三十三間堂と五重塔と千利休 |
ja | 十人十色、一石二鳥、八百万の神、万葉集、四国、一度、一つ |
zh | 他付了二十三万元，有三万五千人，一百零五个 | 230,000 + 35,000 + 105
zh | 两万五，3万5，1.1万亿元，1100亿立方米，7.6万公顷 | 25,000 + 35,000 + 1.1 trillion + 110 billion + 76,000
zh | 八成人口打八折或七五折，百分之三十，三成五 | 80% + 20% off + 25% off + 30% + 35%
zh | 一九八七年十月一日，二〇二三年，7月销量，两个月 | October 1, 1987 + 2023 + July + 2 months
zh | 两三万，七八个，三十多万人，负5度，10比6，三点五 | 20,000 to 30,000 + 7 to 8 + 300,000 + -5 + 10-6 + 3.5
zh | 一个人十分高兴，千万不要，万一，一起，四川，五角大楼，星期三，成千上万 |
en | 9 billion yen, 4 million people and 1.4 billion | 90億 + 400万 + 14億
en | twenty-three, one hundred and five, a hundred, fifteen hundred | 23 + 105 + 100 + 1500
en | one million two hundred thousand and three; two thousand million | 120万3 + 20億
en | between one hundred and two hundred, or one million and two million | 100 + 200 + 100万 + 200万
en | half a million, two and a half million, three point five, two dozen | 50万 + 250万 + 3.5 + 24
en | $3.5bn and £120m but not 5m | 35億ドル + 1億2000万ポンド
en | 2 to 3 million, 2-3 million, two or three hundred, 10-20% | 200万 + 300万 + 200万～300万 + 200 + 300 + 10～20%
en | It rose in 2017 to 25%, and by 2 to 3 million. Step 2 - 50% | 2017 + 25% + 2 + 300万 + 2 + 50%
en | thirty-two percent, -2.5%, −0.8, minus five | 32% + -2.5% + -0.8 + -5
en | the 29th minute, the twenty-first, a second meeting, for a second. | 第29 + 第21 + 第2
en | on April 1, 2023, the 1st of April, Sept. 30 or in May. May I? | 2023年4月1日 + 4月1日 + 9月30日 + 5月
en | two-thirds and a third of them, five months, the ’90s | 3分の2 + 3分の1 + 5か月 + 90年代
en | hundreds of thousands, several hundred, nineteen eighty-seven | 数十万 + 数百 + 1987
en | One of them said that no one, at first, used UTF-8 on the 3D one. |
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_quantities(case):
    lang, text, expected = map(str.strip, case.split("|"))
    source = RawSource(lang, trg := "ja" if lang == "en" else "en")
    words = source.words(Tokenizer(lang).tokenize(text))
    assert " + ".join(spellings(word.quantity, trg).offered[0] for word in words if word.quantity) == expected
    again = source.words([word.text for word in words])
    assert [(word.text, word.quantity and word.quantity.parts) for word in again] == [
        (word.text, word.quantity and word.quantity.parts) for word in words
    ]


def test_a_number_that_is_not_understood_is_a_doubt():
    """In Chinese, 兆 is a million or a million million."""
    source = RawSource("zh", "en")
    words = source.words(Tokenizer("zh").tokenize("有5兆"))
    assert source.keeper.doubts(words, ["5", "mega"]) == ["5 兆 is not understood"]


def test_eras_agree_with_the_corpus(shared):
    text = "".join(islice(read_lines(shared / "data/kftt/train.ja.xz"), 200_000))
    found = Counter(
        (era, int(western) - int(year) + 1)
        for era, year, western in re.findall(r"([一-鿿]{2})([0-9]+)年（([0-9]{3,4})年）", text)
        if era in first_years()
    )
    usual = {era: first for (era, first), count in found.most_common()[::-1] if count > 3}
    assert len(usual) > 180
    assert usual == {era: first_years()[era] for era in usual}


@pytest.mark.parametrize(
    ("lang", "unit"), [("ja", "三十"), ("zh", "一万"), ("ja", "1万"), ("en", "one thousand ")]
)
def test_a_run_of_numerals_takes_linear_time(lang, unit):
    def seconds(count):
        tokens, start = Tokenizer(lang).tokenize(unit * count), time.process_time()
        RawSource(lang, "ja" if lang == "en" else "en").words(tokens)
        return time.process_time() - start

    assert seconds(800) < 30 * max(seconds(100), 0.01)


@pytest.mark.parametrize(
    ("lang", "text", "needed"),
    [
        ("en", "She's not a racist, and has no data.", ["not", "no"]),
        ("en", "It wasn’t there and can't be.", ["not", "cannot"]),
        ("en", "Not only Fujiwara no Michinaga, whether or not, no matter how.", []),
        ("ja", "行かなかった。行きません。", ["なかっ", "ん"]),
        ("ja", "行かなければならない。行くかもしれません。彼だけでなく、行くんです。", []),
        ("ja", "すいません、遠慮なくどうぞ。財布がなくなった。", []),
        ("ja", "行かなくなった。", ["なく"]),
        ("zh", "他不是学生，没有书。", ["不是", "没有"]),
        ("zh", "不过他非常高兴，不得不去，对不对？", []),
    ],
)
def test_negations(lang, text, needed):
    tokens = [word.text for word in RawSource(lang, "en").words(Tokenizer(lang).tokenize(text))]
    tokens[0] = tokens[0].lower()
    assert [
        tokens[at] for at, is_needed in negations(tokens, language(lang).negation).items() if is_needed
    ] == needed


@pytest.mark.parametrize("tokens", ["彼 は 死 ぬ", "鳥 が さえ ず っ た", "すぐ まい り ま す"])
def test_a_verb_that_another_segmenter_cuts_is_no_negation(tokens):
    assert not negations(tokens.split(), language("ja").negation)
