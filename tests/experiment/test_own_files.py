import re
import shutil
import tomllib

import kenlm
import pytest

from f2s import Translator, UserError
from f2s.experiment.config import SAVED, Config, load_config
from f2s.experiment.run import run_experiment
from f2s.experiment.status import stage_states
from f2s.experiment.template import template
from f2s.lm.estimate import train_lm
from f2s.rules.table import convert_rules
from f2s.syntax.forests import Forest, write_forests
from f2s.syntax.parser import Parser
from f2s.text.lines import read_lines, write_lines
from f2s.text.tokenizer import Tokenizer

HEAD = 'src = "ja"\ntrg = "en"\nout = "out"\nno_rerank = true\ntokenized = true\n'
USUAL = 'train = "train"\ndev = "dev"\n'


@pytest.fixture
def run(experiment, tmp_path):
    """The user's files are those that the shared experiment made."""
    for path in (*experiment.glob("work/train.*"), *experiment.glob("work/dev.*")):
        shutil.copy(path, tmp_path)

    def run(text, **options):
        write_lines(tmp_path / "config.toml", [HEAD + text])
        return run_experiment(load_config(tmp_path / "config.toml", {}), **options)

    return run


def test_given_files_may_follow_the_corpus_or_the_pairs_that_were_kept(run, experiment, tmp_path):
    for name, line in {"ja": "犬", "en": "", "align": ""}.items():
        write_lines(tmp_path / f"train.{name}", [line, *read_lines(tmp_path / f"train.{name}")])
    run(USUAL + '[given]\ntrees = "train.trees"\nlinks = "train.align"', only="extract")
    for name in ("train.trees", "train.align"):
        assert (tmp_path / "out/work" / name).read_bytes() == (experiment / "work" / name).read_bytes()
    assert not (tmp_path / "out/work/lm.bin").exists()


def test_given_rules_and_lm_need_no_corpus_and_give_the_same_system(run, experiment, tmp_path):
    convert_rules(experiment / "model/rules.bin", tmp_path / "rules.gz")
    train_lm(read_lines(tmp_path / "train.en"), tmp_path / "lm.arpa.gz")
    results = run('dev = "dev"\ntest = "dev"\n[given]\nrules = "rules.gz"\nlm = "lm.arpa.gz"')
    assert list(results["seconds"]) == ["tokenize", "lm", "extract", "forests", "tune", "model", "test"]
    given, trained = (kenlm.Model(str(folder / "model/lm.bin")) for folder in (tmp_path / "out", experiment))
    lines = list(read_lines(experiment / "work/dev.en"))
    assert list(map(given.score, lines)) == list(map(trained.score, lines))
    assert results["test"]["bleu"] == pytest.approx(100)


def test_another_parsers_labels_need_its_parses_throughout(run, tmp_path):
    def tree(line):
        return "(TOP " + " ".join(f"(W {word})" for word in line.split()) + ")"

    for name in ("train", "dev"):
        write_lines(
            tmp_path / f"{name}.trees", ["(())", *map(tree, list(read_lines(tmp_path / f"{name}.ja"))[1:])]
        )
    given = 'train = "train"\n[given]\ntrees = "train.trees"\n[dev]\npairs = "dev"\n'
    with pytest.raises(UserError, match="labels that the grammar lacks"):
        run(given)
    results = run(given + 'trees = "dev.trees"\n[test]\npairs = "dev"\ntrees = "dev.trees"')
    assert results["test"]["bleu"] > 20 and results["stages"]["test"]["fallbacks"] == 1
    translator = Translator.load(tmp_path / "out/model")
    assert "temple" in translator.translate([Forest.from_penn(tree("彼 は 寺 を 見 た 。"))])[0]
    with pytest.raises(UserError, match="takes trees or forests"):
        translator.translate(["彼"])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("links", lambda lines: lines[1:], "has 299 sentences: expected 300"),
        ("links", lambda lines: [lines[0], "0-99", *lines[2:]], "own, line 2: the link 0-99 is out of range"),
        (
            "trees",
            lambda lines: [lines[0].replace("を", "に"), *lines[1:]],
            "sentence 1: it has 'に' where the text has 'を'",
        ),
    ],
)
def test_a_file_that_does_not_fit_is_named(run, tmp_path, name, change, message):
    write_lines(
        tmp_path / "own", change(list(read_lines(tmp_path / f"train.{name.replace('links', 'align')}")))
    )
    with pytest.raises(UserError, match=message):
        run(USUAL + f'[given]\n{name} = "own"', only="extract")
    assert not (tmp_path / "out/work/train.trees").exists()  # No parsing came first.


def test_several_references_and_named_test_sets(run, tmp_path):
    shutil.copy(tmp_path / "dev.en", tmp_path / "right.en")
    write_lines(tmp_path / "dev.en", ["no match"] * 280)
    both = 'pairs = "dev"\nreferences = ["right.en"]\n'
    results = run(f'train = "train"\n[dev]\n{both}[tests]\none = "dev"\n[tests.two]\n{both}')
    scores = {name: own["test"] for name, own in results["tests"].items()}
    assert (scores["one"]["bleu"], scores["two"]["bleu"]) == (0, pytest.approx(100))
    assert scores["two"]["signature"].startswith("nrefs:2")
    assert max(step["score"] for step in results["stages"]["tune"]["history"]) == pytest.approx(100)
    assert (tmp_path / "out/test-two.en").read_bytes() == (tmp_path / "right.en").read_bytes()
    with pytest.raises(
        UserError, match=r"unknown setting tests\.a\.refs: expected one of pairs, columns, references"
    ):
        run(USUAL + '[tests.a]\npairs = "dev"\nrefs = []')


def test_the_status_says_what_would_run_and_why(experiment):
    def states(*assignments):
        return {name: state for name, state, _ in stage_states(load_config(experiment, {}, assignments))}

    assert set(states().values()) == {states("parse.forest_size=12")["parse"]} == {"done"}
    assert {name: state for name, state in states("lm.order=3").items() if state != "done"} == {
        "lm": "out of date, since lm.order changed from 6 to 3",
        "tune": "waits for lm",
        "model": "waits for tune",
        "test": "waits for model",
    }


def test_the_template_with_its_defaults_switched_on_changes_nothing():
    text = "\n".join(template("zh", "ja"))
    head, _, tail = re.split(r"(?s)(#\[\[corpora\]\].*?\n(?=\[given\]))", text)
    plain, full = (tomllib.loads(one) for one in (text, re.sub(r"(?m)^#(\w+ = .)", r"\1", head + tail)))
    assert (full["lm"], plain["lm"]) == ({"order": 6, "quantize_above": 2_000_000, "classes": 200}, {})
    assert Config.from_user(full).model_dump() == Config.from_user(plain).model_dump()


def test_given_parses_are_truecased_and_are_checked_before_any_work(toy, tmp_path):
    lines = read_lines(toy / "test.en")
    trees = Parser.for_language("en").parse(list(map(Tokenizer("en").tokenize, lines)), forests=True)
    options = {"src": "en", "trg": "ja", "train": toy / "train", "dev": toy / "dev", "test": toy / "test"}
    config = load_config(
        None, options | {"out": tmp_path / "out", "no_rerank": True}, [f"test.forests={tmp_path}/f"]
    )
    write_forests(tmp_path / "f", trees[:-1], "egret")
    with pytest.raises(UserError, match="more sentences than parses"):
        run_experiment(config)
    assert not (tmp_path / "out").exists()
    write_forests(tmp_path / "f", trees, "egret")
    assert run_experiment(config)["test"]["bleu"] == pytest.approx(100)


def test_saved_settings_can_be_undone(experiment, tmp_path):
    load_config(experiment, {}, ["rerank.preset=2014", "tune.sentences=5"]).save(tmp_path / SAVED)
    config = load_config(tmp_path, {}, ["rerank.preset=default", "tune.sentences="])
    assert (config.rerank.cell, config.tune.sentences) == ("lstm", None)


def test_comparing_does_not_undo_the_users_work(f2s, experiment, tmp_path):
    out = shutil.copytree(experiment, tmp_path / "out")
    assert "also an input" in f2s("compare", out, "-o", out / "test.en", fails=True).stderr
    load_config(out, {}, ["lm.order=3"]).save(out / SAVED)
    assert "lm is out of date, since lm.order" in f2s("compare", out, fails=True).stderr
