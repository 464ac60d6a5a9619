import json
import shutil

import pytest

import f2s as package
from f2s import Translator
from f2s.languages.ja.conjugation import conjugated
from f2s.memory.exact import known_translation
from f2s.text.lines import read_lines, write_lines


@pytest.fixture(scope="module")
def translator(experiment):
    return Translator.load(experiment / "model")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("彼は<b>寺</b>を<i>見た</i>。", "He <i>saw</i> <b>the temple</b>."),
        (
            '<p>母は<a href="x">手紙を<u>忘れた</u></a>。</p>',
            '<p>My mother <a href="x"><u>forgot</u> the letter</a>.</p>',
        ),
        ("  1. 彼は**川**を見た。", "  1. He saw **the river**."),
        ("## [彼](http://a.b/c)は川を見た。", "## [He](http://a.b/c) saw the river."),
        (
            "{n, select, a {彼は川を見た。} other {彼は山を見た。}}",
            "{n, select, a {He saw the river.} other {He saw the mountain.}}",
        ),
    ],
)
def test_markup_goes_around_the_translation(translator, line, expected):
    (found,) = translator.stream([line], nbest=3)
    assert found.text.replace("the <b>", "<b>the ").replace("the **", "**the ") == expected
    assert all(one.text.count("<") == line.count("<") for one in found.nbest)


def test_code_stays_and_placeholders_keep_their_order(translator):
    free, ordered, code = translator.translate(
        ["彼は{a}を{b}見た。", "彼は%dを%s見た。", "彼は<code>寺 を</code>を見た。"]
    )
    assert "{a}" in free and ordered.index("%d") < ordered.index("%s")
    assert "<code>寺 を</code>" in code and "saw" in code


def test_documents_and_wmts_test_sets(f2s, experiment, tmp_path):
    wmt = '<dataset><doc id="d"><src lang="ja"><seg id="1">彼は川を見た。</seg></src>%s</doc></dataset>'
    (tmp_path / "a.xml").write_text(wmt % '<ref lang="en"><seg id="1">He saw the river.</seg></ref>')
    (tmp_path / "b.ja.md").write_text("# 彼は山を見た。\n")
    f2s(
        "translate",
        experiment / "model",
        "-i",
        tmp_path / "a.xml",
        "-i",
        tmp_path / "b.ja.md",
        "--out-dir",
        out := tmp_path / "out",
    )
    assert (out / "b.en.md").read_text() == "# He saw the mountain.\n"
    assert "BLEU 100.00" in f2s("score", out / "a.en.xml", "--ref", tmp_path / "a.xml", "--lang", "en").stdout
    shutil.copytree(experiment, copy := experiment.with_name("for-wmt"))
    assert "BLEU 100.00" in f2s("train", copy, "--test", tmp_path / "a.xml").stdout


@pytest.mark.parametrize(
    ("source", "old", "target", "expected"),
    [
        ("3 of 12", "2 of 10", "10中2", "12中3"),
        ("10 of 2", "2 of 10", "10中2", "2中10"),
        ('See <a id="7">it</a>', 'See <a id="5">it</a>', '<a id="5">それ</a>', '<a id="7">それ</a>'),
        ("See it", "See <b>it</b>", "<b>それ</b>", "それ"),
        ("5月", "4月", "April", None),
        ("昭和7年", "昭和5年", "1930 (Showa 5)", None),
        ("5万", "3万", "30,000", None),
        ("3個", "1個", "1 file", None),
        ("第3", "第2", "2nd", None),
        ("1,500 x", "20 x", "20 y", None),
        ("3 or 4", "2 or 2", "2か2", None),
    ],
)
def test_a_known_sentence_gets_new_numbers_only_where_that_is_safe(source, old, target, expected):
    assert known_translation(source, [(old, target)]) == expected


def test_a_memory_gives_known_sentences(f2s, experiment, tmp_path):
    pairs = [
        "彼は川を見た。\tOld.",
        "彼は川を見た。\tHe beheld the river.",
        "3時に寺へ。\tTo the temple at 3.",
    ]
    write_lines(tmp_path / "tm.tsv", pairs)
    lines = "彼は川を見た。\n彼は山を見た。11時に寺へ。\n彼は<b>川</b>を見た。\n"
    result = f2s("translate", experiment / "model", "--translation-memory", tmp_path / "tm.tsv", stdin=lines)
    expected = [
        "He beheld the river.",
        "He saw the mountain. To the temple at 11.",
        "He beheld the <b>river</b>.",
    ]
    assert result.stdout.replace("<b>the ", "the <b>").splitlines() == expected
    overruled = Translator.load(
        experiment / "model", glossary={"川": "stream"}, memory=[pair.split("\t") for pair in pairs]
    )
    assert "stream" in overruled.translate(["彼は川を見た。"])[0]


def test_updates_add_up_and_reach_other_sentences(f2s, experiment, translator, tmp_path):
    files = {path: path.read_bytes() for path in translator.model.files}
    write_lines(tmp_path / "new.tsv", ["彼は鯨を見た。\tHe saw the whale.", "母は本を見た。\tWrong."])
    f2s("update", experiment / "model", "--pairs", tmp_path / "new.tsv", "--out", tmp_path / "first")
    package.update(tmp_path / "first", [("母は本を見た。", "Mum read it!")], tmp_path / "second")
    lines = ["彼は鯨を見た。", "母は本を見た。", "先生は鯨を描いた。", "学生は山を忘れた。"]
    assert Translator.load(tmp_path / "second").translate(lines) == [
        "He saw the whale.",
        "Mum read it!",
        "The teacher drew the whale.",
        "The student forgot the mountain.",
    ]
    assert files == {path: path.read_bytes() for path in translator.model.files}
    assert (
        "overwrite"
        in f2s(
            "update",
            tmp_path / "first",
            "--pairs",
            tmp_path / "new.tsv",
            "--out",
            tmp_path / "first",
            fails=True,
        ).stderr
    )


def test_a_model_says_that_it_holds_its_corpus_and_can_do_without(f2s, experiment, translator, toy, tmp_path):
    def held(model):
        return "memory" in json.loads((model / "manifest.json").read_text())["holds"][0]["held_in"]

    known = next(read_lines(toy / "train.ja"))
    assert held(experiment / "model") and next(translator.stream([known])).from_memory
    f2s("update", experiment / "model", "--no-memory", "--out", bare := tmp_path / "bare")
    assert not held(bare) and not (bare / "memory").exists()
    assert not next(Translator.load(bare).stream([known])).from_memory


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ("開く し ます", "開きます"),
        ("開く を する こと", "開くこと"),
        ("開く し て ください", "開いてください"),
        ("読み込む し た", "読み込んだ"),
        ("閉じる さ れ ます", "閉じられます"),
        ("開く し ない", "開かない"),
        ("保存する し ます", "保存します"),
        ("開く でき ます", "開くことができます"),
        ("ファイル し ます", "ファイルします"),
    ],
)
def test_a_verb_from_a_glossary_is_conjugated(tokens, expected):
    assert "".join(conjugated(tokens.split(), {tokens.split()[0]})) == expected
