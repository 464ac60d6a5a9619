import json
import shutil
import subprocess
import sys
from dataclasses import asdict
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s import Translator, UserError
from f2s.decode.files import read_nbest, read_weights
from f2s.lm.estimate import train_lm
from f2s.rules.table import convert_rules, load_rules, rule_lines
from f2s.syntax.forests import Forest
from f2s.text.lines import read_lines, write_lines
from f2s.translate.batch import Batch, Formats
from f2s.translate.results import Candidate, best_combinations
from f2s.tune.score import score_corpus


@pytest.fixture(scope="module")
def model(experiment, tmp_path_factory):
    """With a second translation of one word, and a beam wide enough to keep it."""
    folder = shutil.copytree(experiment / "model", tmp_path_factory.mktemp("wide") / "model")
    rules, text = list(rule_lines(load_rules(folder / "rules.bin"))), folder.parent / "rules"
    write_lines(text, [*rules, *(rule.replace("temple", "shrine") for rule in rules if "temple" in rule)])
    convert_rules(text, folder / "rules.bin")
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["search"]["beam"] = 40
    del manifest["files"]["rules.bin"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_json_lines_hold_what_python_gets(f2s, model):
    lines = ["母は川を見た。", "", "彼は寺を見た。" * 20]
    output = f2s("translate", model, "--format", "jsonl", "--nbest", 3, stdin="\n".join(lines)).stdout
    first, empty, long = rows = list(map(json.loads, output.splitlines()))
    ours = Translator.load(model).stream(lines, nbest=3, details=True)
    assert rows == [json.loads(json.dumps(asdict(one))) for one in ours]

    def linked(details):
        return {(details["source"][i], details["target"][j]) for i, j in details["alignment"]}

    assert linked(first["details"]) >= {("母", "mother"), ("川", "river"), ("。", ".")}
    assert ("寺", "temple") in linked(long["details"]) and len(linked(long["details"])) < 10
    assert long["details"]["derivation"][-1]["end"] == len(long["details"]["source"]) == 140
    assert (empty["text"], empty["details"]["derivation"]) == ("", [])
    weights = read_weights(model / "weights")
    for row in first, long:
        assert row["nbest"][0] == {key: row[key] for key in ("text", "score", "features")}
        scores = [
            sum(weights[name] * value for name, value in one["features"].items()) for one in row["nbest"]
        ]
        assert [one["score"] for one in row["nbest"]] == pytest.approx(sorted(scores, reverse=True))
    assert len({one["text"] for one in long["nbest"]}) == 3


@pytest.mark.parametrize("format", ["travatar", "moses"])
def test_several_files_and_their_lists(f2s, model, tmp_path, format):
    write_lines(tmp_path / "a.ja.gz", ["母は川を見た。", ""])
    write_lines(tmp_path / "b", ["彼は寺を見た。"])
    lists = "--nbest", 2, "--nbest-out", tmp_path / "lists", "--nbest-format", format
    f2s(
        "translate",
        model,
        "-i",
        tmp_path / "a.ja.gz",
        "-i",
        tmp_path / "b",
        "--out-dir",
        tmp_path / "out",
        *lists,
    )
    written = {path.name: path.read_text() for path in tmp_path.glob("out/*.en")}
    assert written == {"a.en": "My mother saw the river.\n\n", "b.en": "He saw the temple.\n"}
    firsts = [" ".join(one.hypothesis(0)) for one in read_nbest(tmp_path / "lists")]
    assert firsts == ["My mother saw the river.", "", "He saw the temple."]


@given(st.lists(st.lists(st.integers(0, 30), min_size=1, max_size=4), max_size=4), st.integers(1, 9))
def test_the_best_combinations_of_pieces_equal_brute_force(scores, count):
    pieces = [[Candidate([str(n)], -s, {"f": -s}) for n, s in enumerate(sorted(own))] for own in scores]
    found = best_combinations(pieces, count)
    assert [-one.score for one in found] == sorted(map(sum, product(*scores)))[:count]
    assert len({tuple(one.tokens) for one in found}) == len(found)
    assert all(one.features.get("f", 0) == one.score for one in found)


def test_an_interrupted_translation_goes_on_where_it_stopped(model, toy, tmp_path, monkeypatch):
    translator, source, output = Translator.load(model), tmp_path / "in", tmp_path / "out.gz"
    lines, stream = list(read_lines(toy / "train.ja")), translator.stream

    def run(stop=None, formats=Formats(nbest=2)):
        def interrupted(*arguments, **options):
            for number, translation in enumerate(stream(*arguments, **options)):
                if number == stop:
                    raise KeyboardInterrupt
                yield translation

        monkeypatch.setattr(translator, "stream", interrupted)
        write_lines(source, lines)
        batch = Batch(translator, formats, {})
        batch.run([([source], output)], tmp_path / "lists")
        return batch.counts["resumed"], output.read_bytes(), (tmp_path / "lists").read_bytes()

    def interrupt(stop):
        with pytest.raises(KeyboardInterrupt):
            run(stop)

    _, *expected = run()
    interrupt(100)
    interrupt(40)
    assert output.read_bytes() == expected[0]
    with (tmp_path / ".out.gz.f2s-journal").open("ab") as journal:
        journal.write(b"half a li")
    assert run() == (128, *expected)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "lists", "out.gz"]

    interrupt(100)
    lines[40] = "彼は山を描いた。"
    assert run()[0] == 32 and list(read_lines(output))[40] == "He drew the mountain."
    interrupt(100)
    assert run(formats=Formats(output="jsonl"))[0] == 0


def test_a_pipe_gets_each_answer_before_it_sends_the_next_line(model):
    command = [sys.executable, "-m", "f2s", "translate", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line, expected in ("彼は寺を見た。", "He saw the temple."), ("", ""):
            process.stdin.write(f"{line}\n".encode())
            answer = subprocess.run(["head", "-1"], stdin=process.stdout, capture_output=True, timeout=120)
            assert answer.stdout.decode() == expected + "\n"
    assert process.returncode == 0


def test_a_travatar_model_scores_as_travatar_does(f2s, shared, tmp_path):
    folder, data = shared / "reference/tanaka-ja-en", shared / "data/tanaka"
    shutil.copy(folder / "travatar.ini", tmp_path)
    write_lines(tmp_path / "rules", read_lines(folder / "rules.xz"))
    train_lm(read_lines(data / "train.en.xz"), tmp_path / "lm.arpa")
    forests = "--input-format", "egret", "-i", folder / "test.forests.xz"
    ours = f2s("translate", tmp_path / "travatar.ini", *forests).stdout.splitlines()
    theirs = [" ".join(one.hypothesis(0)) for one in read_nbest(folder / "test.best")]
    references = [list(read_lines(data / "test.en.xz"))]
    found, expected = (score_corpus(lines, references, "en", True).bleu for lines in (ours, theirs))
    assert found == pytest.approx(expected, abs=0.2)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("[binarize]\nleft", r"\[binarize\] is left"),
        ("[tm_storage]\nfsm", "only with marisa or hash"),
        ("[lm_file]\nlm.arpa|factor=1", "without options"),
        ("[weight_vals]\nlm=0.1 w", "line 8: expected a weight"),
        ("[weight_vals]\nLM=0.1 p=1", "did you mean lm"),
        ("[weight_vals]\negfp=1", "no feature has a weight"),
        ("", "has no grammar"),
    ],
)
def test_what_a_travatar_model_cannot_do_is_refused(tmp_path, extra, message):
    write_lines(tmp_path / "rules", ['A ( "a" ) ||| "b" ||| p=1'])
    train_lm(["b"], tmp_path / "lm.arpa")
    write_lines(tmp_path / "ini", ["[tm_file]\r\nrules\n[lm_file]\nlm.arpa\n[weight_vals]\nlm=1", extra])
    with pytest.raises(UserError, match=message):
        Translator.load(tmp_path / "ini").translate(["a"])


@pytest.mark.parametrize(("binarize", "expected"), [("rightrp", "raised ."), ("right", "a b .")])
def test_a_travatar_model_is_binarised_as_it_says(tmp_path, binarize, expected):
    write_lines(tmp_path / "rules", ["""S ( S' ( A ( "a" ) B ( "b" ) ) x0:. ) ||| "raised" x0 ||| p=1"""])
    train_lm(["raised ."], tmp_path / "lm.arpa")
    sections = {"tm_file": "rules", "lm_file": "lm.arpa", "weight_vals": "lm=1", "binarize": binarize}
    write_lines(tmp_path / "ini", (f"[{name}]\n{value}" for name, value in sections.items()))
    assert Translator.load(tmp_path / "ini").translate([Forest.from_penn("(S (A a) (B b) (. .))")]) == [
        expected
    ]


def test_no_output_replaces_a_file_that_the_user_did_not_give_up(model, tmp_path):
    write_lines(tmp_path / "a.ja", ["彼は寺を見た。"])
    write_lines(tmp_path / "a.en", ["A reference."])
    script = """t() { "$0" -m f2s translate "$model" "$@"; }; model=$1
        ! t -i a.ja --out-dir . && ! t -o a.ja < a.ja && t -i a.ja -o /dev/stdout >> a.en"""
    subprocess.run(["bash", "-c", script, sys.executable, model], cwd=tmp_path, check=True)
    assert (tmp_path / "a.ja").read_text() == "彼は寺を見た。\n"
    assert (tmp_path / "a.en").read_text() == "A reference.\nHe saw the temple.\n"


def test_a_glossary_has_its_own_encoding(f2s, model, tmp_path):
    write_lines(tmp_path / "terms", ["寺\tsanctuary"])
    options = "--encoding", "shift_jis", "--glossary", tmp_path / "terms"
    assert "sanctuary" in f2s("translate", model, *options, stdin="彼は寺を見た。".encode("shift_jis")).stdout
