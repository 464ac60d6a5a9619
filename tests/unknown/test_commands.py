import pytest

from f2s import UserError
from f2s.text.lines import write_lines
from f2s.unknown.lexicon import Lexicon
from f2s.unknown.postprocess import postprocess_line
from f2s.unknown.settings import UnknownSettings
from f2s.unknown.train import train_unknown
from f2s.unknown.words import UnknownWords

JA_EN = ("--src", "ja", "--trg", "en")


@pytest.fixture
def corpus(tmp_path):
    texts = {
        "ja": ["球 の 内部 の 表題", "球 内部", "球内 部"],
        "en": ["a", "b", "c"],
        "align": ["0-0", "", "1-0"],
    }
    for name, lines in texts.items():
        write_lines(tmp_path / name, lines)
    return [tmp_path / name for name in texts]


def test_the_parts_work_alone(f2s, corpus, tmp_path):
    write_lines(words := tmp_path / "words.tsv", ["鯨\twhale"])
    f2s("train-unknown", *corpus, *JA_EN, "--dictionary", words, "-o", folder := tmp_path / "unknown")
    before = f2s("preprocess", *JA_EN, "--unknown", folder, stdin="標題 球内部 鯨\n\n")
    assert before.stdout == "表題 球 内部 鯨\n\n"
    after = f2s("postprocess", *JA_EN, "--unknown", folder, stdin="a 鯨\n\nインテック 憙 Inc.\n")
    assert (after.stdout, after.stderr) == ("a whale\n\nIntekku Inc.\n", "line 3: removed 憙\n")


def test_mistakes_are_named(f2s, tmp_path):
    write_lines(words := tmp_path / "words.tsv", ["鯨\twhale", "猫\tcat", "犬"])
    assert "words.tsv, line 3" in f2s("postprocess", *JA_EN, "--dictionary", words, fails=True).stderr
    assert "romanisation" in f2s("postprocess", *JA_EN, "--skip", "romaji", fails=True).stderr


def test_training_refuses_a_bad_link_and_a_folder_of_the_users(corpus, tmp_path):
    with pytest.raises(UserError, match="already holds"):
        train_unknown(*corpus, None, [], "ja", "en", tmp_path)
    write_lines(corpus[2], ["0-0", "2-0", ""])
    with pytest.raises(UserError, match="align, line 2: the link 2-0 is out of range"):
        train_unknown(*corpus, None, [], "ja", "en", tmp_path / "unknown")


@pytest.mark.parametrize(
    ("languages", "line", "expected"),
    [
        ("ja en", 'At "インテック", in 大阪.', 'At "Intekku", in Osaka.'),
        ("ja en", "an 臭気判定士 (憙)", "an odour judge"),
        ("ja en", " nothing  to do , &amp; ", " nothing  to do , &amp; "),
        ("ja en", "see https://ja.wikipedia.org/wiki/京都", "see https://ja.wikipedia.org/wiki/京都"),
        ("ja en", "憙", "[?]"),
        ("en ja", "大きな whale と whale.py", "大きな 鯨 と whale.py"),
        ("zh ja", "イチョウ黄叶 と 臭気鉴定师の机", "イチョウ黄葉 と 臭気鑑定師の机"),
        ("ja zh", "連続 翻訳", "连续 翻译"),
    ],
)
def test_any_systems_output(languages, line, expected):
    lexicon = Lexicon(dictionary={"臭気判定士": "odour judge", "whale": "鯨"})
    assert postprocess_line(line, UnknownWords(*languages.split(), UnknownSettings(), lexicon))[0] == expected
