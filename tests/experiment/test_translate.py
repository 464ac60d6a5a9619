import subprocess
import sys
from pathlib import Path

import pytest

from f2s import Translator
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.text.lines import read_lines, write_lines

INPUTS = Path(__file__).parents[1] / "inputs"

AS_TYPED = {
    2: ["|||"],
    3: ["[X]", "x0:NP", "@"],
    4: ["f(x)", ":)", "-LRB-"],
    5: ["<s>", "</s>", "<unk>", "NULL"],
    6: ["&amp;"],
    9: ["C:\\Users\\me\\", "\\)"],
    18: ["https://example.org/a-b/c?d=1", "sys.path"],
    19: ["1,200", "3.14"],
    20: ["😀"],
    22: ["<script>alert(1)</script>"],
    23: ["=1+1"],
}


@pytest.fixture(scope="module")
def translator(experiment):
    return Translator.load(str(experiment / "model"))


@pytest.mark.parametrize(("src", "trg"), [("ja", "en"), ("en", "ja"), ("zh", "ja"), ("ja", "zh")])
@pytest.mark.parametrize("seen", [True, False])
def test_awkward_text_passes_through_training_and_translation(tmp_path, src, trg, seen):
    for lang in (src, trg):
        lines = list(read_lines(INPUTS / f"awkward.{lang}"))
        write_lines(tmp_path / f"train.{lang}", lines if seen else lines[9:15])
    corpora = {"train": tmp_path / "train", "dev": tmp_path / "train", "test": INPUTS / "awkward"}
    run_experiment(
        load_config(None, {"src": src, "trg": trg, "out": tmp_path / "out", "no_rerank": True, **corpora})
    )
    source, output = (
        list(read_lines(INPUTS / f"awkward.{src}")),
        list(read_lines(tmp_path / f"out/test.{trg}")),
    )
    assert [bool(line) for line in output] == [bool(line.strip()) for line in source]
    for number, symbols in AS_TYPED.items():
        for symbol in symbols:
            assert output[number - 1].count(symbol) == source[number - 1].count(symbol) > 0, output[
                number - 1
            ]


def test_a_long_line_is_translated_in_pieces(translator):
    assert translator.translate(["彼は寺を見た。" * 400]) == [" ".join(["He saw the temple."] * 400)]


def test_copied_words_keep_their_case_and_unknown_ones_are_listed(translator):
    first, second = translator.stream(["reader", "彼は鯨を見た。"])
    assert (first.text, first.unknown) == ("reader", [])
    assert (second.text, second.unknown) == ("He saw the Kujira.", ["鯨"])


def test_every_removal_is_reported_and_no_line_is_left_empty(f2s, experiment):
    result = f2s("translate", experiment / "model", stdin="彼は寺を見た。\n彼は憙を見た。\n憙\n")
    assert result.stdout == "He saw the temple.\nHe saw the.\n[?]\n"
    assert result.stderr.startswith("line 2: removed 憙\nline 3: removed 憙\n3 lines")


def test_glossary_terms_come_out_once_and_as_given(experiment):
    glossary = {"彼": "iRobot", "母": "mum", "機械翻訳": "M-T  (翻訳), Inc.", "寺": "Ｔera"}
    translator = Translator.load(experiment / "model", glossary=glossary)
    first, second, long = translator.stream(
        ["母は機械翻訳を見た。", "彼女は寺を見た。", "彼は寺を見た。" * 40]
    )
    assert (first.text, first.unknown, first.removed) == ("mum saw the M-T  (翻訳), Inc.", [], [])
    assert second.text == "She saw the Ｔera."
    assert long.text == " ".join(["iRobot saw the Ｔera."] * 40)


def test_a_glossary_may_come_from_a_spreadsheet(f2s, experiment, tmp_path):
    (path := tmp_path / "terms.tsv").write_bytes(
        '\ufeffsource\ttarget\r\n\r\n"寺"\t"old shrine"\r\n'.encode()
    )
    result = f2s("translate", experiment / "model", "--glossary", path, stdin="彼は寺を見た。")
    assert result.stdout == "He saw the old shrine.\n"


def test_one_string_is_not_taken_for_lines(translator):
    with pytest.raises(TypeError):
        translator.translate("彼は寺を見た。")


def test_tokenised_text_is_left_so(toy, tmp_path):
    write_lines(tmp_path / "train.ja", ["彼 は ｺｺ \u3000 。"] * 3)
    write_lines(tmp_path / "train.en", ["he is HERE ."] * 3)
    corpora = {"train": tmp_path / "train", "dev": tmp_path / "train", "out": tmp_path / "out"}
    run_experiment(
        load_config(None, {"src": "ja", "trg": "en", "tokenized": True, "no_rerank": True, **corpora})
    )
    assert Translator.load(tmp_path / "out/model").translate(["彼 は  ｺｺ\t\u3000 。", "Ａ"]) == [
        "he is HERE .",
        "Ａ",
    ]
    assert Translator.load(tmp_path / "out/model", glossary={"Ａ Ｂ": "a-b"}).translate(["Ａ Ｂ"]) == ["a-b"]


def test_the_command_answers_line_for_line(f2s, experiment):
    result = f2s("translate", experiment / "model", stdin="\ufeff彼は寺を見た。\r\n\r\n母は\u2028川を見た。")
    assert result.stdout == "He saw the temple.\n\nMy mother saw the river.\n"
    assert result.stderr.startswith("3 lines")


def test_the_command_is_quiet_in_a_pipe_and_a_plain_locale(experiment, toy):
    script = 'for i in $(seq 500); do cat "$2"; done | LC_ALL=C "$0" -m f2s translate "$1" | head -1'
    result = subprocess.run(
        ["bash", "-c", script, sys.executable, experiment / "model", toy / "test.ja"], capture_output=True
    )
    assert (result.stdout.decode(), result.stderr) == (next(read_lines(toy / "test.en")) + "\n", b"")


def test_the_input_is_not_overwritten(f2s, experiment, tmp_path):
    write_lines(tmp_path / "text", ["彼"])
    result = f2s(
        "translate", experiment / "model", "-i", tmp_path / "text", "-o", tmp_path / "text", fails=True
    )
    assert "also an input" in result.stderr
    assert (tmp_path / "text").read_text() == "彼\n"
