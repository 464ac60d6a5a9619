import json

from f2s import Translator
from f2s.text.lines import read_lines


def test_the_demo_learns_from_real_text(f2s, tmp_path):
    shown = f2s("demo", "--out", tmp_path, "--no-rerank", "--threads", 2).stdout
    assert shown.count("reference  ") == 8
    assert json.loads((tmp_path / "results.json").read_text())["test"]["bleu"] > 20


def test_the_preset_best(f2s, train_options, toy, tmp_path):
    small = (f"--set=rerank.{one}" for one in ("updates=3", "width=8", "hidden=8", "nbest=5"))
    f2s(*train_options(tmp_path), "--preset", "best", *small)
    assert json.loads((tmp_path / "model/manifest.json").read_text())["search"]["pop_limit"] == 10_000
    assert list(read_lines(tmp_path / "test.en")) == list(read_lines(toy / "test.en"))


def test_english_into_chinese(f2s, write_sets, train_options, tmp_path):
    who, did = {"He": "他", "She": "她", "We": "我们"}, {"saw": "看见", "found": "找到", "forgot": "忘记"}
    what = {"the book": "书", "the river": "河", "the teacher": "老师"}
    pairs = [(f"{a} {b} {c}.", f"{who[a]}{did[b]}了{what[c]}。") for a in who for b in did for c in what]
    write_sets(tmp_path, ("en", "zh"), train=3 * pairs[1:], dev=pairs[1:9], test=pairs[:1])
    f2s(*train_options(tmp_path / "out", "en", "zh", tmp_path), "--no-rerank")
    assert Translator.load(tmp_path / "out/model").translate(["He saw the book."]) == ["他看见了书。"]
