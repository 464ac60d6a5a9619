import pytest

from f2s.languages import language
from f2s.languages.en.respelling import in_usual_case
from f2s.syntax.forests import Forest
from f2s.text.sentences import split_pieces
from f2s.text.tokenizer import Tokenizer
from f2s.translate.source import fitted


@pytest.mark.parametrize(
    ("lang", "typed", "usual"),
    [
        ("en", "She wasn't here, and they’re late.", "She was not here, and they are late."),
        ("en", "I can't, I won't, I'm sure, WE'LL GO", "I cannot, I will not, I am sure, WE WILL GO"),
        (
            "en",
            "It's been so. He'd gone. He'd go. Let's see Jo's.",
            "It has been so. He had gone. He would go. Let us see Jo's.",
        ),
        ("en", "It is the end.The ﬁrst rained.People left.", "It is the end. The first rained. People left."),
        ("ja", "彼は⽇本の⽂化を学んだ。⻑い⼾と⿊。", "彼は日本の文化を学んだ。長い戸と黒。"),
        ("ja", "㍻に㈱の葛\U000e0100城と神\ufe00社か゛", "平成に(株)の葛城と神社が"),
        ("ja", "私《わたし》は本《ほん》を読《よ》んだ。", "私は本を読んだ。"),
        (
            "ja",
            "あの｜東京《とうきょう》と<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>を",
            "あの東京と漢字を",
        ),
        ("ja", "金閣寺（きんかくじ）と寿司(スシ)を見た。", "金閣寺と寿司を見た。"),
        ("zh", "我們在圖書館學習經濟。", "我们在图书馆学习经济。"),
    ],
)
def test_other_spellings_give_the_usual_tokens(lang, typed, usual):
    assert language(lang).respelt(Tokenizer(lang).tokenize(typed), {}) == Tokenizer(lang).tokenize(usual)


@pytest.mark.parametrize(
    ("lang", "text"), [("ja", "値（あれば）と《源氏物語》"), ("zh", "他看了《红楼梦》，很著名。")]
)
def test_other_brackets_stay(lang, text):
    assert language(lang).respelt(tokens := Tokenizer(lang).tokenize(text), {}) == tokens


def test_a_model_of_traditional_chinese_gets_that():
    assert "".join(language("zh").respelt(["我们", "学习", "经济"], {"這": 9})) == "我們學習經濟"


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("DO NOT OPEN THE DOOR", "do not open the door"),
        ("OPEN THE DOOR OF THE US NASA IN KYOTO", "open the door of the US NASA in Kyoto"),
        ("he said : PLEASE OPEN THE DOOR , and left", "he said : please open the door , and left"),
        ("do NOT open it", "do not open it"),
        ("the WHO and IT use ORDER BY if it is NOT NULL", "the WHO and IT use ORDER BY if it is NOT NULL"),
    ],
)
def test_capitals(typed, usual):
    lower = set("do not open the door of us in please who it order by null".split())  # noqa: SIM905
    assert in_usual_case(typed.split(), lower, {"Kyoto"}) == usual.split()


@pytest.mark.parametrize(
    "text",
    [
        *("He is 5'6\" tall.", "In the ’90s and the '80s.", "Rock ’n’ roll, rock 'n' roll.", "Get ’em."),
        *("Not found.\\nTry again.", "Use \\n, C:\\new or dir\\name.", "Done\\n", "A queue.Queue object."),
    ],
)
def test_round_trip(text):
    assert Tokenizer("en").detokenize(Tokenizer("en").tokenize(text)) == text


def test_a_typed_line_break_stays_between_its_sentences():
    pieces = split_pieces(Tokenizer("en").tokenize("Not found.\\nTry again"), 100)
    assert pieces == [["Not", "found", "."], ["@\\n@"], ["Try", "again"]]


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("a bc d", "(S (A a) (P (P (C bc)) (D d)))"),
        ("a b c d e", "(S (A a) (P (P (B b) (C c)) (D (D d) (D e))))"),
        ("d", "(S (P (D d)))"),
        ("A b c D", "(S (A A) (P (P (B b) (C c)) (D D)))"),
    ],
)
def test_a_parse_follows_its_tokens(tokens, expected):
    tree = Forest.from_penn("(S (A a) (P (P (B b) (C c)) (D d)))")
    found = fitted(tree, tokens.split())
    assert (found.words, found.to_penn()) == (tokens.split(), expected)
