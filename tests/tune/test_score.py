import json
import random

import pytest
from sacrebleu.metrics import BLEU, CHRF

from f2s.errors import UserError
from f2s.text.lines import read_lines
from f2s.tune.score import Outputs, score_corpus
from f2s.tune.tokens import Scoring

TEXTS = {
    "en": [
        "The cat sat on the mat, again.",
        "the cat sat on a mat, again!",
        "A cat sat on the mat &amp; slept.",
    ],
    "ja": [
        "猫がマットの上にまた座った。",
        "猫はマットの上に　また座った。",
        "犬が New York の上にまた座った。",
    ],
    "zh": ["猫又坐在垫子上了。", "猫坐在 New York 的垫子上。", "狗又坐在垫子上。"],
}


@pytest.mark.parametrize("lang", TEXTS)
def test_raw_text_gets_sacrebleus_score_and_signature(lang):
    a, b, c = TEXTS[lang]
    output, references = [a, "", b], [[b, a, c], [c, c, a]]
    oracle = BLEU(trg_lang=lang)
    expected, scores = oracle.corpus_score(output, references), score_corpus(output, references, lang, False)
    assert (scores.bleu, scores.length_ratio) == pytest.approx((expected.score, expected.ratio))
    assert scores.signature == str(oracle.get_signature())


def test_travatars_scores(shared):
    output = [line.split(" ||| ")[1] for line in read_lines(shared / "reference/tanaka-ja-en/test.best")]
    scores = score_corpus(output, [list(read_lines(shared / "data/tanaka/test.en.xz"))], "en", True)
    assert f"{scores.bleu:.2f} {scores.ribes:.2f} {scores.length_ratio:.3f}" == "31.64 82.07 0.941"


def test_spaced_and_raw_japanese_are_segmented_alike():
    scores = score_corpus(
        ["彼 は 水泳 が 得意 で は な かっ た 。"], [["彼は水泳が得意ではなかった。"]], "ja", False
    )
    assert (scores.bleu, scores.ribes) == (100, 100)
    assert "spaces:removed" in scores.signature


@pytest.mark.parametrize("lang", TEXTS)
def test_text_after_nul_counts(lang):
    a, b, c = TEXTS[lang]
    assert 0 < score_corpus([f"{a}\0{b}"], [[f"{a}\0{c}"]], lang, False).bleu < 99


def test_tokens_split_at_ascii_spaces_only():
    assert score_corpus(["a\u3000b c.\td"], [["a b c. d"]], "ja", True).length_ratio == 3 / 4


def test_an_empty_hypothesis_stays_in_the_mean():
    assert score_corpus(["a b", ""], [["a b", "a b"]], "en", False).ribes == 50
    assert score_corpus([""], [[""]], "ja", False).bleu == 0


@pytest.mark.parametrize(
    ("output", "references", "lang"), [([], [[]], "en"), (["a"], [], "en"), (["a"], [["a"]], "j p")]
)
def test_refusals(output, references, lang):
    with pytest.raises(UserError):
        score_corpus(output, references, lang, False)


def test_command(f2s, tmp_path):
    hyp, ref, short = tmp_path / "hyp", tmp_path / "ref", tmp_path / "short"
    hyp.write_bytes(b"\xef\xbb\xbfa b c d\r\ne f")
    ref.write_text("a b c d\ne f\n")
    short.write_text("a\n")
    scores = json.loads(f2s("score", hyp, "--ref", ref, "--ref", hyp, "--lang", "en", "--json").stdout)
    assert (scores["bleu"], scores["ribes"], scores["length_ratio"]) == (100, 100, 1)
    assert scores["signature"].startswith("nrefs:2|")
    error = f2s("score", hyp, "--ref", short, "--lang", "en", fails=True).stderr
    assert f"{hyp} has 2 lines but {short} has 1" in error


def test_a_reference_may_end_in_blank_lines(f2s, tmp_path):
    (tmp_path / "hyp").write_text("He saw the old temple.\n")
    (tmp_path / "ref").write_text("He saw the old temple.\n\n \n")
    assert "BLEU 100.00" in f2s("score", tmp_path / "hyp", "--ref", tmp_path / "ref", "--lang", "en").stdout


def test_chrf_plus_plus_is_sacrebleus():
    rng = random.Random(0)
    words = ["a", "ab,", "(abc)", "p+ti", "ye'", "¿qué?", ".", "B"]
    for _ in range(100):
        output, *references = (
            [" ".join(rng.choices(words, k=rng.randint(0, 6))) for _ in range(3)] for _ in range(3)
        )
        expected = CHRF(word_order=2).corpus_score(output, references).score
        assert score_corpus(output, references, "bzd", False).chrf_plus_plus == pytest.approx(expected)


def test_an_unknown_language_is_scored_soundly():
    assert score_corpus(["abc d"], [["ab"]], "bzd", False).length_ratio == 2
    assert "tok:char" in score_corpus(["วันนี้"], [["วันนี้อากาศดี"]], "th", False).signature
    assert "tok:13a" in score_corpus(["안녕"], [["안녕"]], "ko", False).signature


@pytest.mark.parametrize("tokeniser", ["13a", "intl", "char", "zh", "ja-mecab", "none"])
@pytest.mark.parametrize("lowercase", [False, True])
def test_each_tokeniser_and_each_sentence_is_sacrebleus(tokeniser, lowercase):
    rng, parts = (
        random.Random(0),
        [
            *"aAb.,,-1 2  \t\xa0&é京都$",
            "&amp;",
            "-\n",
            "\n",
            "[",
            "~",
            "\\",
            "'",
            "<skipped>",
            "&quot;",
            "3.5",
        ],
    )
    output, reference = (
        ["".join(rng.choices(parts, k=rng.randrange(25))) for _ in range(300)] for _ in range(2)
    )
    outputs = Outputs([output], [reference], Scoring("en", False, tokeniser, lowercase))
    bleu, chrf = outputs.measures(["bleu", "chrf++"]).values()
    theirs = BLEU(lowercase, tokenize=tokeniser)
    assert bleu.values[0] == pytest.approx(theirs.corpus_score(output, [reference]).score)
    assert outputs.signature({}) == str(theirs.get_signature())
    theirs.effective_order = True
    for ours, metric in (bleu, theirs), (chrf, CHRF(word_order=2, lowercase=lowercase)):
        expected = [
            metric.sentence_score(*pair).score
            for pair in zip(output, ([one] for one in reference), strict=True)
        ]
        assert ours.sentences[0] == pytest.approx(expected)
