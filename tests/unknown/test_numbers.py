import random

import pytest

from f2s.text.tokenizer import Tokenizer
from f2s.unknown.glossary import Word
from f2s.unknown.numbers import in_thousands


def converted(text, lang="ja"):
    return " ".join(word.text for word in in_thousands(list(map(Word, Tokenizer(lang).tokenize(text))), lang))


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("ja", "73万1000円", "731,000 円"),
        ("ja", "１億５千万人", "150,000,000 人"),
        ("ja", "1.5万", "15,000"),
        ("ja", "1,200億", "120,000,000,000"),
        ("ja", "3百万", "3,000,000"),
        ("ja", "2兆円", "2,000,000,000,000 円"),
        ("ja", "2～3万石", "20,000 ～ 30,000 石"),
        ("ja", "5000～3万", "5000 ～ 30,000"),
        ("ja", "2から3万", "20,000 から 30,000"),
        ("ja", "2-3万", "20,000 @-@ 30,000"),
        ("ja", "3万～5万", "30,000 ～ 50,000"),
        ("zh", "2至3万", "20,000 至 30,000"),
        ("zh", "有3万人", "有 30,000 人"),
        ("zh", "2万亿", "2,000,000,000,000"),
    ],
)
def test_myriads_become_thousands(lang, text, expected):
    assert converted(text, lang) == expected


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        *(
            ("ja", text)
            for text in ("1000", "10 20", "数万", "3万5万", "2万50000", "1854十二月", "9" * 40 + "万")
        ),
        *(("ja", text) for text in ("3万4、5千人", "1万2～3千人", "1・5万人", "1，200億円", "2、3万")),
        *(("zh", text) for text in ("1亿2000萬", "3万5", "3万5千元", "5兆")),
    ],
)
def test_anything_doubtful_is_left_to_the_rules(lang, text):
    assert converted(text, lang) == " ".join(Tokenizer(lang).tokenize(text))


def test_any_number_comes_back():
    rng = random.Random(0)
    for _ in range(200):
        groups = [rng.randrange(1, 10_000), rng.choice([0, rng.randrange(10_000)]), rng.randrange(10_000)]
        text = "".join(f"{n}{unit}" for n, unit in zip(groups, ("億", "万", ""), strict=True) if n)
        assert converted(text) == f"{groups[0] * 10**8 + groups[1] * 10**4 + groups[2]:,}"
