import json
import re
import shutil
from itertools import islice

import pytest
from filelock import FileLock

from f2s import Translator
from f2s.errors import UserError
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.text.lines import read_lines, write_lines


def config_for(data, out, *assignments, **options):
    corpora = {name: data / name for name in ("train", "dev", "test")}
    options = {"src": "ja", "trg": "en", "out": out, "no_rerank": True, **corpora, **options}
    return load_config(None, options, assignments)


@pytest.fixture
def data(toy, tmp_path):
    return shutil.copytree(toy, tmp_path / "data")


def test_a_toy_language_is_learned(experiment, toy, f2s):
    assert list(read_lines(experiment / "test.en")) == list(read_lines(toy / "test.en"))
    results = json.loads((experiment / "results.json").read_text())
    scored = json.loads(
        f2s("score", experiment / "test.en", "--ref", toy / "test.en", "--lang", "en", "--json").stdout
    )
    assert results["test"] == results["test_without_rerank"] == scored
    assert results["seconds"].keys() >= {"tokenize", "parse", "align", "lm", "extract", "tune", "test"}
    assert results["stages"]["test"]["test_in_train"] == 0


def test_only_what_depends_on_a_change_is_run_again(experiment, f2s, train_options, tmp_path):
    out = shutil.copytree(experiment, tmp_path / "moved")

    def running(*options):
        return re.findall(r"^(\w+): running", f2s(*train_options(out), "--no-rerank", *options).stderr, re.M)

    assert running() == []
    assert running("--set", "lm.order=3") == ["lm", "tune", "model", "test"]
    (out / "work/train.align").unlink()
    assert running("--set", "lm.order=3") == ["align"]


def test_the_stages_by_hand_give_the_same_system(experiment, toy, f2s, tmp_path):
    work = tmp_path
    for name in ("train", "dev"):
        tokens = f2s("tokenize", "--lang", "ja", "-i", toy / f"{name}.ja").stdout
        f2s("preprocess", "--src", "ja", "--trg", "en", "-o", work / f"{name}.ja", stdin=tokens)
    languages = "--languages", "ja", "en"
    f2s("tokenize", "--lang", "en", "-i", toy / "train.en", "-o", work / "cased.en")
    f2s("train-truecaser", work / "cased.en", "-o", work / "truecaser")
    for name in ("train", "dev"):
        f2s(
            "tokenize",
            "--lang",
            "en",
            "--truecaser",
            work / "truecaser",
            "-i",
            toy / f"{name}.en",
            "-o",
            work / f"{name}.en",
        )
    f2s("parse", "--lang", "ja", "--tokenized", "-i", work / "train.ja", "-o", work / "trees")
    f2s(
        "parse",
        "--lang",
        "ja",
        "--tokenized",
        "--format",
        "egret",
        "-i",
        work / "dev.ja",
        "-o",
        work / "forests",
    )
    links = [work / threshold for threshold in ("0.4", "0.15", "0.7")]
    for path in links:
        f2s(
            "align",
            work / "train.ja",
            work / "train.en",
            *languages,
            "--threshold",
            path.name,
            "-o",
            path,
            "--save",
            work / "aligner.safetensors",
        )
    f2s("lm", "train", work / "train.en", "-o", work / "lm.bin")
    f2s("lm", "classes", work / "train.en", "-o", work / "classes")
    f2s(
        "extract",
        "--phrases-up-to=100000",
        work / "trees",
        work / "train.en",
        *links,
        *languages,
        "-o",
        work / "rules.bin",
    )
    model = ["--rules", work / "rules.bin", "--lm", work / "lm.bin", "--input-format", "egret", *languages]
    model += ["--classes", work / "classes", "--pop-limit=500", "--beam=12"]
    f2s("tune", *model, "-i", work / "forests", "--ref", work / "dev.en", "-o", work / "weights")
    for name in ("rules.bin", "lm.bin", "classes/lm.bin", "aligner.safetensors", "weights"):
        assert (work / name).read_bytes() == (experiment / "model" / name).read_bytes(), name

    forests = f2s("parse", "--lang", "ja", "--format", "egret", "-i", toy / "test.ja").stdout
    tokens = f2s(
        "decode",
        *model,
        "--weights",
        work / "weights",
        "--nbest",
        3,
        "--nbest-out",
        work / "nbest",
        stdin=forests,
    )
    assert (
        f2s("detokenize", "--lang", "en", "--recase", stdin=tokens.stdout).stdout
        == (experiment / "test.en").read_text()
    )
    assert (work / "nbest").read_text().startswith(f"0 ||| {tokens.stdout.splitlines()[0]} ||| ")


def test_files_saved_on_windows_and_one_thread_give_the_same_model(experiment, data, tmp_path):
    for path in data.iterdir():
        path.write_bytes(path.read_text().rstrip("\n").replace("\n", "\r\n").encode("utf-16"))
    run_experiment(config_for(data, tmp_path / "out", encoding="utf-16"))
    for name in ("model/rules.bin", "model/lm.bin", "model/weights", "test.en"):
        assert (tmp_path / "out" / name).read_bytes() == (experiment / name).read_bytes()


def test_reranking_is_part_of_the_default_run(data, tmp_path, f2s):
    lines = read_lines(data / "train.en")
    write_lines(
        data / "train.en", (line if n % 4 else line.replace("saw", "noticed") for n, line in enumerate(lines))
    )
    small = [
        "rerank.updates=10",
        "rerank.width=16",
        "rerank.hidden=16",
        "rerank.nbest=1",
        "rerank.device=cpu",
    ]
    results = run_experiment(config_for(data, tmp_path / "out", *small, no_rerank=False))
    assert results["test"] == results["test_without_rerank"]  # The decoder is perfect.
    assert results["stages"]["rerank"]["unused"] == ["lm", "forward", "backward", "inverse"]
    model = (tmp_path / "out/model").rename(tmp_path / "moved")
    translate = ["translate", model, "-i", data / "test.ja", "--threads", 1, "--device", "cpu"]
    assert f2s(*translate).stdout == (tmp_path / "out/test.en").read_text()
    assert Translator.load(model).reranker is None

    tuned = json.loads((model / "rerank-weights.json").read_text())
    stages = {stage: {"decoder": 1, "length": -100, "forward": 20} for stage in ("forward", "all")}
    tuned |= {"stages": stages, "unused": ["lm", "backward", "inverse"]}
    (model / "rerank-weights.json").write_text(json.dumps(tuned))
    manifest = json.loads((model / "manifest.json").read_text())
    del manifest["files"]["rerank-weights.json"]
    (model / "manifest.json").write_text(json.dumps(manifest))
    assert f2s(*translate, "--no-rerank").stdout == (data / "test.en").read_text() != f2s(*translate).stdout

    translator, lines = (
        Translator.load(model),
        [*islice(read_lines(data / "test.ja"), 10), "彼は37寺を見た。"],
    )
    found = list(translator.stream(lines, nbest=40, details=True))
    assert [one.text for one in found] == translator.translate(lines) and "37" in found[-1].text
    for one in found:
        written = [
            word[1:-1] for rule in one.details.derivation for word in rule.target.split() if word[0] == '"'
        ]
        assert sorted(written) == sorted(one.details.target) and "neural_forward" in one.features


def test_the_report_shows_text_as_text(data, tmp_path):
    for lang in ("ja", "en"):
        write_lines(data / f"test.{lang}", [*read_lines(data / f"test.{lang}"), "<script>alert(1)</script>"])
    run_experiment(config_for(data, tmp_path / "out"))
    report = (tmp_path / "out/report.html").read_text()
    assert "<script>alert" not in report
    assert report.count("&lt;script&gt;alert(1)&lt;/script&gt;") == 3


def test_until_stops_after_a_stage(toy, tmp_path):
    results = run_experiment(config_for(toy, tmp_path / "out"), until="align")
    assert list(results["seconds"])[-1] == "align"
    assert not (tmp_path / "out/model").exists()


@pytest.mark.parametrize(
    ("assignments", "options", "message"),
    [
        (["lm.ordre=3"], {}, "unknown setting lm.ordre: expected one of order"),
        (["lms.order=3"], {}, "unknown setting lms: expected one of src, "),
        (["lm.order=many"], {}, "bad value 'many' for lm.order"),
        (["lm.order"], {}, "expected --set SECTION.KEY=VALUE"),
        (["tune.metric=blue"], {}, "tune.metric.*bleu, ribes"),
        ([], {"src": "j/p"}, "'j/p' is not a language code"),
        ([], {"src": "en"}, "both en"),
        ([], {"dev": "nowhere"}, r"there is no nowhere\.ja"),
        ([], {"grammar": "nowhere"}, "not a grammar"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(toy, tmp_path, assignments, options, message):
    with pytest.raises(UserError, match=message):
        run_experiment(config_for(toy, tmp_path / "out", *assignments, **options))
    assert not (tmp_path / "out").exists()


def test_a_wrong_corpus_is_refused_before_any_work(data, tmp_path):
    def refused(message):
        with pytest.raises(UserError, match=message):
            run_experiment(config_for(data, tmp_path / "out"))
        assert not (tmp_path / "out").exists()

    write_lines(data / "test.en", ["One line."])
    refused(r"test\.ja has 20 lines but .*test\.en has 1")
    shutil.copy(data / "dev.en", data / "dev.ja")
    refused(r"dev\.ja should be Japanese")
    write_lines(data / "train.en.gz", [])
    refused(r"both .*train\.en and .*train\.en\.gz")


def test_nothing_of_the_users_is_overwritten(data, experiment, tmp_path):
    before = {path: path.read_bytes() for path in data.iterdir()}
    with pytest.raises(UserError, match="would overwrite"):
        run_experiment(config_for(data, data))
    with pytest.raises(UserError, match="already holds something else"):
        run_experiment(config_for(data, tmp_path))
    assert {path: path.read_bytes() for path in data.iterdir()} == before
    with FileLock(experiment / ".f2s-lock"), pytest.raises(UserError, match="another f2s is running"):
        run_experiment(config_for(data, experiment))


def test_settings_come_from_the_file_then_options_then_assignments(tmp_path):
    text = 'src="ja"\r\ntrg="zh"\r\ntrain="a/train"\r\ndev="/dev"\r\nout="out"\r\n[lm]\r\norder = 3\r\n'
    (tmp_path / "config.toml").write_bytes(text.encode("utf-8-sig"))
    config = load_config(tmp_path / "config.toml", {"trg": "en"}, ["rules.compose = 2"])
    assert (config.trg, config.train, config.lm.order, config.rules.compose) == (
        "en",
        tmp_path / "a/train",
        3,
        2,
    )


def test_choices_may_be_typed_in_any_case():
    options = {"src": "EN", "trg": " Ja", "dev": "dev", "out": "out"}
    config = load_config(None, options, ["tune.optimiser=MIRA", "tune.metric=BLEU"])
    assert (config.languages, config.tune.optimiser) == (("en", "ja"), "mira")


def test_only_a_small_corpus_gets_further_alignments(experiment, toy, f2s, tmp_path):
    assert sorted(path.name for path in (experiment / "work/further-links").iterdir()) == [
        "0.15.align",
        "0.7.align",
    ]
    corpora = ["--train", toy / "train", "--dev", toy / "dev", "--out", tmp_path]
    f2s("train", "--src", "ja", "--trg", "en", *corpora, "--stage", "align", "--set", "align.small_corpus=10")
    assert not (tmp_path / "work/further-links").exists()


def test_the_best_preset_changes_defaults_and_is_saved_by_its_name_alone(tmp_path):
    options = {"src": "ja", "trg": "en", "dev": "dev", "out": tmp_path, "preset": "best"}
    config = load_config(None, options, ["rerank.models=forward"])
    assert (config.rerank.preset, config.rerank.models) == ("best", ("forward",))
    assert "backward" in load_config(None, options).rerank.models
    config.save(tmp_path / "work/config.json")
    assert load_config(tmp_path, {}).rerank == config.rerank
    plain = load_config(tmp_path, {"preset": "default"})
    assert (plain.rerank.preset, plain.rerank.models, plain.search.pop_limit) == (
        "default",
        ("forward",),
        500,
    )
