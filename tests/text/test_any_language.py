from collections import Counter

import pytest

from f2s.errors import UserError
from f2s.languages import check_language, check_script, language
from f2s.meaning.keeper import Keeper
from f2s.text.orthography import Orthography
from f2s.text.respelling import learn_changes, respelt
from f2s.text.subwords import JOINER, choose_size, joined, train_subwords
from f2s.text.tokenizer import Tokenizer
from f2s.text.truecase import recase
from f2s.translate.source import RawSource


@pytest.mark.parametrize(
    ("lang", "line"),
    [
        ("de", "Er sagte: „Das geht’s nicht“, und z. B. »das« kostet 1.234,5 €.".replace("’", "'")),
        ("pl", "Powiedział: „dzień dobry”."),
        ("sv", "Hon sa ”hej” till mig."),
        ("es", "¿Qué dijo? «Hola», dijo la Sra. Pérez. ¡Bien!"),
        ("fr", "L'eau qu'il boit aujourd'hui\xa0: «\xa0froide\xa0»\xa0; est-ce l'été\xa0?"),
        ("it", "Dov'è l'acqua dell'isola?"),
        ("ru", "Он сказал: «Привет», и ушёл."),
        ("el", "Ο καιρός είναι καλός."),
        ("hi", "यह एक वाक्य है। और यह दूसरा।"),
        ("ar", "هل هذا كتاب؟ نعم، هذا كتاب."),
        ("th", "วันนี้อากาศดี ฉันไปโรงเรียน"),
        ("bzd", "Ye̠ wa̠ kë̀ i̠ sã́wẽ."),
        ("xx", "今日は晴れです。"),
    ],
)
def test_text_survives_its_tokens(lang, line):
    tokenizer = Tokenizer(lang)
    assert tokenizer.detokenize(tokenizer.tokenize(line)) == line


def test_conventions_are_added_to_output():
    assert Tokenizer("fr").tokenize("l’été d'Anne") == ["l'", "été", "d'", "Anne"]
    assert Tokenizer("fr-CA").detokenize(["l'", "eau", "?"]) == "l'eau\xa0?"
    assert Tokenizer("es").detokenize(["Sí", ".", "Vienes", "?"]) == "Sí. ¿Vienes?"
    assert recase(["это", "дом", "."]) == ["Это", "дом", "."]
    assert recase(["ο", "καιρός", "είναι"])[0] == "Ο"
    assert recase(["α", "is", "small"])[0] == "α"
    assert recase(["iyi"], language("tr").capitals) == ["İyi"]


@pytest.mark.parametrize(
    ("src", "trg", "text", "written"),
    [
        ("de", "en", "1.234,50", "1,234.50"),
        ("en", "de", "1,234.5", "1.234,5"),
        ("fr", "de", "1 234,5", "1.234,5"),
        ("es", "en", "1,5-2,5", "1.5 to 2.5"),
        ("es", "en", "-0,8", "-0.8"),
        ("es-MX", "en", "1,500", "1,500"),
        ("es", "ja", "1.500", "1,500"),
        ("es", "bzd", "1.500", "1.500"),
        ("es", "bzd", "10 000", "10 000"),
        ("bzd", "es", "1.500", "1.500"),
        ("en", "bzd", "1,500", "1,500"),
        ("en", "de", "9 billion", "9000000000"),
        ("en", "de", "April 1, 2023", "1. April 2023"),
        ("de", "en", "3.14.1", "3.14.1"),
        ("ja", "fr", "3万5千", "35000"),
    ],
)
def test_a_number_keeps_its_value(src, trg, text, written):
    source = RawSource(src, trg)
    (piece,) = source.pieces(text)
    (mark,) = piece.marks.values()
    assert Tokenizer(trg).detokenize(mark.outputs[0]) == written
    keeper = Keeper(src, trg, quantities=True)
    assert not keeper.doubts(piece.words, mark.outputs[0])
    assert keeper.doubts(piece.words, ["77"])


def test_codes():
    assert check_language(" PT-BR") == "pt-BR"
    assert language("jp") is language("ja-JP") is language("ja")
    assert language("de").name == "German"
    for code in "", "../x", "a b":
        with pytest.raises(UserError, match="not a language code"):
            check_language(code)
    with pytest.raises(UserError, match="another script"):
        check_script(["Это очень большой дом"] * 5, "en", "a file")


def test_marks_become_letters_only_where_the_corpus_has_them_so():
    corpus = ["ne p+ti 'aix+ jach ’ a ka'a, +k+."] * 20
    learned = Orthography.learn(corpus, corpus, "hch")
    tokenizer = Tokenizer("hch", learned)
    tokens = tokenizer.tokenize(corpus[0])
    assert len(tokens) == 8
    assert tokenizer.detokenize(tokens) == "ne p+ti 'aix+ jach'a ka'a, +k+."
    assert not learned.capitals
    assert tokenizer.tokenize("1 + 2") == ["1", "+", "2"]
    assert not Orthography.learn(["Dijo 'hola' a c++ en http://a:b/c."] * 20, [], "es").letters
    assert not Orthography.learn(["L'eau d'ici."] * 20, [], "fr").letters


def test_subwords_join_again_and_leave_code_whole(tmp_path):
    counts = Counter(
        stem + ending for stem in ("uta", "marka", "jaqi", "wawa") for ending in ("naka", "pa", "xa", "ru")
    )
    assert choose_size(counts, False) and not choose_size(dict.fromkeys(counts, 5), False)
    Orthography(subwords=train_subwords(counts, 20)).save(tmp_path / "saved")
    tokens = ["utanakapa", "sys.path", "1,200", ",", "wã̠wã̠", "ñ", JOINER]
    pieces = Orthography.load(tmp_path / "saved").split(tokens)
    assert len(pieces) > len(tokens) and {"sys.path", "1,200"} <= set(pieces)
    assert joined(pieces) == tokens
    assert joined(["1,200", f"{JOINER}xa", "Term", f"{JOINER}pa"], {"Term"}) == ["1,200", "xa", "Term", "pa"]
    (tmp_path / "saved").write_text('{"subwords": "AAAA"}')
    with pytest.raises(UserError, match="damaged"):
        Orthography.load(tmp_path / "saved")


def test_spelling_follows_dev_only_where_it_differs():
    words = [
        first + second + "ra"
        for first in ("ka", "ko", "ba", "no")
        for second in ("ki", "ke", "ti", "mo", "kan")
    ]
    dev = dict.fromkeys(words, 2)
    changes = learn_changes({word.replace("k", "c"): 9 for word in words}, dev)
    assert [respelt(word.replace("k", "c"), changes) for word in words] == words
    assert respelt("Mexico", changes) == "Mexico"
    assert not learn_changes(dict.fromkeys(words, 9), dev)
