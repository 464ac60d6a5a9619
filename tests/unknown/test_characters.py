import pytest

from f2s.languages.cjk.characters import convert


def pairs(text):
    return [pair.split(">") for pair in text.split()]


@pytest.mark.parametrize("foreign", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    pairs(
        "イチョウ黄叶>イチョウ黄葉 臭気鉴定师>臭気鑑定師 数值>数値 头发>頭髪 发展>発展 复杂>複雑 恢复>恢復 "
        "关系>関係 台风>台風 飞机>飛機 儿童>児童 检查>検査 说明>説明 过滤>過濾 心脏>心臓 决定>決定"
    ),
)
def test_into_japanese(text, expected, foreign):
    assert convert(text, "ja", foreign) == expected


@pytest.mark.parametrize("foreign", [False, True])
@pytest.mark.parametrize(
    ("text", "expected"),
    pairs(
        "連続>连续 翻訳>翻译 数値>数值 黄葉>黄叶 鑑定師>鉴定师 芸術>艺术 予約>预约 弁護>辩护 乾燥>干燥 "
        "横浜>横滨 選挙>选举 戦闘>战斗 汚染>污染 衛星>卫星 最後>最后 神戸>神户 時々>时时 欠席>缺席 並列>并列"
    ),
)
def test_into_chinese(text, expected, foreign):
    assert convert(text, "zh", foreign) == expected


@pytest.mark.parametrize("foreign", [False, True])
@pytest.mark.parametrize(
    ("text", "lang"),
    pairs(
        "了解>ja 皇后>ja 制作>ja 岩石>ja 携帯>ja 公里>ja 研究>zh 乾隆>zh 著名>zh 太郎>zh 哈欠>zh a😀𠮷。>zh"
    ),
)
def test_correct_words_stay(text, lang, foreign):
    assert convert(text, lang, foreign) == text


def test_a_character_of_both_languages_changes_only_if_it_is_known_to_be_foreign():
    assert convert("机の上で夢が叶う里", "ja") == "机の上で夢が叶う里"
    assert [convert(char, "ja", foreign=True) for char in "机叶里册"] == list("機葉裏冊")
    assert convert("他欠我钱，给予", "zh") == "他欠我钱，给予"


@pytest.mark.parametrize(("lang", "encoding"), [("ja", "euc_jp"), ("zh", "gb2312")])
def test_no_common_character_of_the_language_changes_alone(lang, encoding):
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD0) for cell in range(0xA1, 0xFF))
    text = " ".join(code.decode(encoding, "ignore") for code in codes).replace("乾", "")
    assert convert(text, lang) == text


def test_a_rare_kanji_in_a_chinese_word_takes_its_usual_form():
    assert [convert(word, "ja", foreign=True) for word in ("缺席", "缺", "夸大", "马夸特")] == [
        "欠席",
        "欠",
        "誇大",
        "馬誇特",
    ]
    assert convert("黒澤", "ja") == "黒澤"
