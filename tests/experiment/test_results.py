"""What an experiment calls current is current, and what people edit counts."""

import json
import logging
import multiprocessing
import os
import re
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from f2s import Translator, UserError, code
from f2s.cli.compare import compare as compare_command
from f2s.decode.files import read_weights, write_weights
from f2s.experiment import stages
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.experiment.status import stage_states
from f2s.text.lines import read_lines, write_lines

STORED = Path(__file__).parents[1] / "stored"
SMALL = ["rerank.updates=5", "rerank.hidden=8", "rerank.width=8", "rerank.nbest=30", "rerank.shortlist=3"]


@pytest.fixture
def out(experiment, tmp_path):
    return shutil.copytree(experiment, tmp_path / "out")


@pytest.fixture
def train(caplog):
    def train(out, *assignments, **options):
        """The stages that ran, and why."""
        caplog.clear()
        with caplog.at_level(logging.INFO):
            run_experiment(load_config(out, {}, assignments), **options)
        return dict(re.findall(r"([\w-]+): running(?:, since (.*))?", caplog.text))

    return train


def compare(out, *metrics):
    compare_command([str(out)], list(metrics), seeds=1, samples=100, threads=1)


def release(model, name):
    manifest = json.loads((model / "manifest.json").read_text())
    del manifest["files"][name]
    (model / "manifest.json").write_text(json.dumps(manifest))


def test_a_change_in_a_stages_code_runs_it_again(out, train, tmp_path, monkeypatch):
    sources = code.source_files
    assert {"estimate.py", "kneser_ney.cpp"} <= {path.name for path in sources("lm")}
    write_lines(tmp_path / "new.py", ["better = True"])
    monkeypatch.setattr(
        code, "source_files", lambda name: sources(name) + [tmp_path / "new.py"] * (name == "lm")
    )
    monkeypatch.setattr(code, "_digest", code._digest.__wrapped__)
    assert train(out) == dict.fromkeys(["lm", "classes", "tune", "test"], "f2s has changed")


def test_each_stage_runs_only_code_that_its_key_covers(toy, tmp_path, monkeypatch):
    files = {str(path): name for name in code.PACKAGES for path in code.source_files(name)}
    run, seen = stages.Runner.run, {}

    def note(used, frame, event):
        if event == "call" and frame.f_code.co_name != "<module>" and not frame.f_code.co_name[0].isupper():
            used.add(frame.f_code.co_filename)

    def traced(self, stage):
        used = set()
        sys.setprofile(lambda frame, event, _: note(used, frame, event))
        try:
            return run(self, stage)
        finally:
            sys.setprofile(None)
            seen[stage.name] = {files[name] for name in used & files.keys()} - set(stage.packages)

    import f2s.context.training
    import f2s.rerank.reranker
    import f2s.rerank.train  # noqa: F401

    monkeypatch.setattr(stages.Runner, "run", traced)
    options = {"src": "ja", "trg": "en", "train": toy / "train", "dev": toy / "test", "out": tmp_path}
    run_experiment(load_config(None, options, [*SMALL, "aligner=supervised", "context.passes=1"]))
    names = "tokenize parse parse-target align lm classes extract context unknown memory forests neural"
    assert seen == {name: set() for name in [*names.split(), "tune", "rerank", "model"]}


@pytest.mark.parametrize("how", ["emptied", "cut"])
@pytest.mark.parametrize(
    "name", ["work/rules.bin", "work/unknown/lexicon.json", "work/lm.json", "model/manifest.json", "test.en"]
)
def test_a_damaged_output_is_made_again(out, experiment, train, name, how):
    os.truncate(out / name, 0 if how == "emptied" else 30)
    assert len(train(out)) == 1 and train(out) == {}
    for same in "model/manifest.json", "test.en":
        assert (out / same).read_bytes() == (experiment / same).read_bytes()
    assert (out / "f2s-kept" / name).exists() == (how == "cut")


def test_a_damaged_listing_is_made_again(out, train):
    (out / ".f2s-experiment").write_text("{")
    assert train(out).keys() <= {"forests", "tune", "model"} and not (out / "f2s-kept").exists()
    assert "test" in train(out, "lm.order=3")


@pytest.mark.parametrize("name", ["test.en", "work/weights", "model/weights"])
def test_an_edited_file_is_kept_and_stops_a_run_that_would_replace_it(out, train, name):
    (out / name).write_text(edited := (out / name).read_text().replace("saw", "met").replace("p=", "p= "))
    if name == "model/weights":
        release(out / "model", "weights")
    train(out)
    lm = (out / "work/lm.bin").read_bytes()
    with pytest.raises(UserError, match=f"{name} was changed after f2s wrote it"):
        train(out, "lm.order=3")
    assert (out / name).read_text() == edited and (out / "work/lm.bin").read_bytes() == lm
    shutil.rmtree(out / "model") if name.startswith("model") else (out / name).unlink()
    train(out)
    assert (out / name).read_text() != edited


def test_a_reference_in_the_place_of_an_output_is_not_replaced(out, toy, train):
    shutil.copy(toy / "test.en", out / "test-new.en")
    with pytest.raises(UserError, match=r"test-new\.en may not be from f2s"):
        train(out, f"tests.new={toy}/test")


def test_an_experiment_moves_with_its_project_or_alone(toy, train, tmp_path):
    data = shutil.copytree(toy, tmp_path / "a/data")
    options = {
        "src": "ja",
        "trg": "en",
        "train": data / "train",
        "dev": toy / "dev",
        "out": tmp_path / "a/exp",
    }
    run_experiment(load_config(None, options), until="tokenize")
    copy = shutil.copytree(tmp_path / "a", tmp_path / "deeper/copy")
    assert load_config(copy / "exp", {}).train == copy / "data/train"
    assert load_config(copy / "exp", {}).dev.pairs == toy / "dev"
    moved = (tmp_path / "a").rename(tmp_path / "moved")
    assert train(moved / "exp", until="tokenize") == {}
    alone = (moved / "exp").rename(tmp_path / "alone")
    assert load_config(alone, {}).train == moved / "data/train"


def test_a_second_comparison_keeps_the_first_report(out):
    compare(out, "bleu")
    first = {path: path.read_bytes() for path in out.glob("compare/reports/*")}
    compare(out, "chrf")
    assert len(first) == 2 and all(path.read_bytes() == data for path, data in first.items())
    (latest,) = set(out.glob("compare/reports/*.html")) - first.keys()
    assert latest.read_bytes() == (out / "compare/report.html").read_bytes()


def test_a_model_names_its_dictionary_and_can_be_made_without(out, f2s, tmp_path):
    def holds():
        listed = json.loads((out / "model/manifest.json").read_text())["holds"]
        found = [path.name for path in sorted(out.glob("model/**/*.*")) if b"leviathan" in path.read_bytes()]
        return [(one["name"], one["held_in"]) for one in listed if one["kind"] == "dictionary"], found

    write_lines(tmp_path / "licensed.tsv", ["鯨\tleviathan"])
    assert (
        "holds the entries of licensed.tsv"
        in f2s("train", out, "--dictionary", tmp_path / "licensed.tsv").stderr
    )
    listed, found = holds()
    assert listed == [("licensed.tsv", ["aligner.safetensors", "rules.bin", "unknown"])] and {
        "rules.bin",
        "lexicon.json",
    } <= set(found)
    assert "lm: unchanged" in f2s("train", out, "--no-dictionaries").stderr
    assert holds() == ([], [])


def test_an_experiment_of_the_first_release_goes_on(train, tmp_path):
    """Never make the archive anew. It has a toy en-ja experiment with a reranker and a comparison."""
    with tarfile.open(STORED / "experiment-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    out = tmp_path / "project/exp"
    source, output = list(read_lines(out.parent / "data/test.en")), list(read_lines(out / "test.ja"))
    assert Translator.load(out / "model", rerank=False).translate(source) == output
    assert next(stage_states(load_config(out, {})))[1] == "out of date, since f2s has changed"

    edited = shutil.copytree(out, out.with_name("edited"))
    write_lines(edited / "test.ja", ["直した。", *output[1:]])
    with pytest.raises(UserError, match=r"test\.ja may not be from f2s"):
        train(edited)

    report = (out / "compare/report.html").read_bytes()
    assert set(train(out).values()) == {"f2s has changed", ""} and train(out) == {}
    assert not (out / "f2s-kept").exists()
    compare(out, "bleu")
    assert {path.name for path in out.glob("f2s-kept/**/*.*")} <= {"report.html", "results.json"}
    assert (out / "f2s-kept/compare/report.html").read_bytes() == report


@pytest.fixture
def reranked(tmp_path):
    model = shutil.copytree(STORED / "format-1", tmp_path / "model")
    manifest = json.loads((model / "manifest.json").read_text())
    manifest["search"]["beam"] = 1000
    (model / "manifest.json").write_text(json.dumps(manifest))
    return model


LONG = "Yesterday, my mother saw the river, the Zorb drew the teacher, and she forgot the book."


def test_edited_weights_reach_the_reranker_and_a_misspelt_one_is_refused(reranked):
    def score(**changes):
        write_weights(reranked / "weights", read_weights(STORED / "format-1/weights") | changes)
        return next(Translator.load(reranked).stream([LONG])).score

    release(reranked, "weights")
    assert score(unk=-100) < score() - 10
    with pytest.raises(UserError, match="weights: there is no feature lmm: did you mean lm"):
        score(lmm=1)


def test_a_reranked_list_is_as_long_as_was_asked_and_starts_the_same(reranked):
    translator, line = Translator.load(reranked), LONG
    translator.reranker.nbest, translator.reranker.shortlist = 6, 3
    (short,), (long,) = (translator.stream([line], nbest=count) for count in (1, 10))
    scores = [one.score for one in long.nbest]
    assert (long.text, long.score, len(scores)) == (short.text, short.score, 10)
    assert scores == sorted(scores, reverse=True)


def test_python_reports_the_words_that_it_removes(experiment, caplog):
    Translator.load(experiment / "model").translate(["彼は寺を見た。", "彼は憙を見た。"])
    assert "line 2: removed 憙" in caplog.text


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_translator_with_threads_works_in_a_forked_child(reranked):
    import torch

    translator = Translator.load(reranked, threads=2, device="cpu")
    torch.set_num_threads(2)
    torch.rand(1000, 1000).softmax(1)  # OpenMP's threads are now running.
    expected = translator.translate([LONG] * 64)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(translator.translate([LONG] * 64) != expected)
    )
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0
