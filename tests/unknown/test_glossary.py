import pytest

from f2s.meaning.word import Word
from f2s.text.tokenizer import Tokenizer
from f2s.unknown.glossary import Glossary, restore_terms


def marked(line, terms, src, known=None):
    tokens = Tokenizer(src).tokenize(line)
    glossary = Glossary(
        [(term, f"<{at}>", False) for at, term in enumerate(terms)],
        (Tokenizer(src), Tokenizer("ja" if src == "en" else "en")),
    )
    return " ".join(
        word.term or word.text for word in glossary.mark(tokens, tokens if known is None else known)
    )


@pytest.mark.parametrize(
    ("src", "line", "terms", "expected"),
    [
        ("en", "Machine learning is a machine.", ["machine", "machine learning"], "<1> is a <0> ."),
        ("en", "An apple from Apple's pineapple", ["Apple"], "An apple from <0> 's pineapple"),
        ("en", "Acme Inc. sends e-mail", ["Acme Inc.", "e-mail"], "<0> sends <1>"),
        ("en", "Files copied, logging in", ["file", "copy", "log in"], "<0> <1> , <2>"),
        ("en", "news of the university", ["new", "universe"], "news of the university"),
        ("es", "las casas blancas", ["casa blanca"], "las <0>"),
        ("ja", "窓を開いた", ["開く"], "窓 を <0> た"),
        ("en", "a b c", ["b c", "a b"], "<1> c"),
        ("en", "call f(x, y) in C++", ["C++", "y)"], "call f(x,\xa0y) in <0>"),
        ("ja", "機械翻訳と機械", ["機械翻訳"], "<0> と 機械"),
        ("ja", "東京都の寺院", ["京都", "寺"], "東京 都 の 寺院"),
        ("ja", "ｶﾒﾗとＰＣ", ["カメラ", "PC"], "<0> と <1>"),
        ("ja", "The New York Timesを読む", ["New York"], "The <0> Times を 読む"),
        ("zh", "机器学习很难", ["机器学习"], "<0> 很 难"),
    ],
)
def test_terms_are_found(src, line, terms, expected):
    assert marked(line, terms, src) == expected


def test_a_term_may_be_part_of_an_unknown_word_unless_it_is_one_character():
    assert marked("ゾルゲルプロセッサの寺院", ["ゾルゲル", "寺"], "ja", known=()) == "<0> プロセッサ の 寺院"


def test_an_exact_term_has_no_other_form():
    glossary = Glossary([("file", "x", True)], (Tokenizer("en"), Tokenizer("ja")))
    assert [(word.term, word.inflects) for word in glossary.mark(["files", "file"])] == [
        (None, False),
        ("x", False),
    ]


def test_tokenised_text_is_matched_as_it_is():
    glossary = Glossary([("機械翻訳", "M-T x", False), ("ｺｺ", "here", False)])
    assert glossary.mark(["機械", "翻訳", "ココ"]) == [Word("機械翻訳", ["M-T", "x"], "M-T x"), Word("ココ")]


def test_each_term_takes_back_its_own_tokens():
    words = [Word("", ["b"], "ｂ"), Word("x"), Word("", ["a", "b"], "a  b")]
    assert restore_terms(["a", "b", "c", "b"], words) == ["a  b", "c", "ｂ"]
