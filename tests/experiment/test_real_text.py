import json

from f2s import Translator, update
from f2s.decode.files import read_weights
from f2s.syntax.settings import shipped_grammar
from f2s.text.lines import read_lines


def test_the_demo_learns_from_real_text(f2s, tmp_path):
    shown = f2s("demo", "--out", tmp_path, "--no-rerank", "--threads", 2).stdout
    assert shown.count("reference  ") == 8
    assert json.loads((tmp_path / "results.json").read_text())["test"]["bleu"] > 20


def test_the_preset_best(f2s, train_options, toy, tmp_path):
    small = (f"--set=rerank.{one}" for one in ("updates=3", "width=8", "hidden=8", "nbest=5"))
    f2s(*train_options(tmp_path), "--preset", "best", *small)
    assert json.loads((tmp_path / "model/manifest.json").read_text())["search"]["pop_limit"] == 2000
    assert list(read_lines(tmp_path / "test.en")) == list(read_lines(toy / "test.en"))


def test_english_into_chinese(f2s, write_sets, train_options, tmp_path):
    who, did = {"He": "他", "She": "她", "We": "我们"}, {"saw": "看见", "found": "找到", "forgot": "忘记"}
    what = {"the book": "书", "the river": "河", "the teacher": "老师"}
    pairs = [(f"{a} {b} {c}.", f"{who[a]}{did[b]}了{what[c]}。") for a in who for b in did for c in what]
    write_sets(tmp_path, ("en", "zh"), train=3 * pairs[1:], dev=pairs[1:9], test=pairs[:1])
    f2s(*train_options(tmp_path / "out", "en", "zh", tmp_path), "--no-rerank")
    assert Translator.load(tmp_path / "out/model").translate(["He saw the book."]) == ["他看见了书。"]


def test_the_preset_2014_has_that_years_features(f2s, train_options, toy, tmp_path):
    f2s(*train_options(tmp_path), "--preset", "2014", "--no-rerank")
    names = "lm lmunk parse unk egfp fgep egfl fgel lfreq w p backoff"
    assert read_weights(tmp_path / "model/weights").keys() == set(names.split())
    assert list(read_lines(tmp_path / "test.en")) == list(read_lines(toy / "test.en"))


def test_a_model_with_a_context_model_translates_and_updates(f2s, train_options, toy, tmp_path):
    f2s(*train_options(out := tmp_path / "out"), "--no-rerank", "--no-memory", "--set=context.passes=20")
    assert read_weights(out / "model/weights")["joint"] > 0
    assert list(read_lines(out / "test.en")) == list(read_lines(toy / "test.en"))
    assert "context" in json.loads((out / "model/manifest.json").read_text())["holds"][0]["held_in"]
    update(out / "model", [("彼は鯨を見た。", "He saw a whale.")], tmp_path / "new")
    assert "whale" in Translator.load(tmp_path / "new").translate(["私は鯨を見た。"])[0]


def test_a_grammar_is_adapted_and_goes_into_the_model(f2s, train_options, toy, tmp_path):
    log = f2s(*train_options(tmp_path), "--no-rerank", "--set=adapt_grammar=1").stderr
    assert log.index("align: running") < log.index("grammar: running") < log.index("parse: running")
    own, first = (folder / "grammar.npz" for folder in (tmp_path / "model/grammar", shipped_grammar("ja")))
    assert own.read_bytes() == (tmp_path / "work/grammar/grammar.npz").read_bytes() != first.read_bytes()
    assert list(read_lines(tmp_path / "test.en")) == list(read_lines(toy / "test.en"))
    assert "running" not in f2s("train", tmp_path).stderr
