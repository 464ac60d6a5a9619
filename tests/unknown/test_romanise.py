import pytest

from f2s.languages.ja.romanise import romanise

CASES = {
    "インテック": "intekku",
    "東京": "tokyo",
    "大阪": "osaka",
    "井上": "inoue",
    "新潟": "niigata",
    "先生": "sensei",
    "勘吾": "kango",
    "佐々木": "sasaki",
    "球内部": "kyunaibu",
    "ごけ": "goke",
    "しょうぐうじ": "shoguji",
    "こゝろ": "kokoro",
    "ティー": "ti",
    "シェル": "sheru",
    "ウィキ": "wiki",
    "デュエット": "dyuetto",
    "ヴァイオリン": "vaiorin",
    "アッ": "a",
    "ー": "",
    "憙": "",
    "": "",
    "abc": "",
    "京\0都": "",
}


@pytest.mark.parametrize("word", CASES)
def test_hepburn(word):
    assert romanise(word) == CASES[word]


def test_every_pair_of_kana_gives_letters_only():
    kana = [chr(code) for code in range(0x30A1, 0x30FF) if code != 0x30FB]
    spelt = "".join(romanise(first + second) for first in kana for second in "ッャィーヽンア")
    assert spelt.isascii() and spelt.isalpha() and spelt.islower() and "x" not in spelt
