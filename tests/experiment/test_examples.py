"""The worked examples of docs/architecture.md, each with no more than its one line."""

import ctypes
import json
import subprocess
from pathlib import Path

import pytest

from f2s import Translator, _native
from f2s.decode.decoder import Decoder
from f2s.decode.files import read_weights
from f2s.decode.settings import SearchSettings
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.languages import LANGUAGES, language
from f2s.lm.estimate import train_lm
from f2s.rerank.scorers import SCORERS
from f2s.syntax.forests import read_forests
from f2s.text.lines import read_lines, write_lines
from f2s.tune.metrics import METRICS, parse_metric

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs/examples"


@pytest.fixture
def train(toy, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)

    def run(*assignments, data=toy, **options):
        corpora = {name: data / name for name in ("train", "dev", "test")}
        options = {"src": "ja", "trg": "en", "out": tmp_path / "out", "no_rerank": True, **corpora, **options}
        run_experiment(load_config(None, options, assignments))
        return tmp_path / "out"

    return run


def test_a_language(train, write_sets, tmp_path, monkeypatch):
    monkeypatch.setitem(LANGUAGES, "de", "german")
    language.cache_clear()
    who, what = {"He": "Er", "She": "Sie", "Anna": "Anna"}, {"it": "es", "us": "uns", "him": "ihn"}
    did = {"saw": "sah", "heard": "hörte", "found": "fand"}
    pairs = [(f"{a} {b} {c}.", f"{who[a]} {did[b]} {what[c]}.") for a in who for b in did for c in what]
    write_sets(tmp_path, ("en", "de"), train=3 * pairs[1:], dev=pairs[1:9], test=pairs[:1])
    out = train(src="en", trg="de", data=tmp_path)
    assert list(read_lines(out / "test.de")) == ["Er sah es."]
    assert "nicht" in Translator.load(out / "model").translate(["She never found us."])[0]
    language.cache_clear()


@pytest.fixture(scope="module")
def repeats(tmp_path_factory):
    library = tmp_path_factory.mktemp("feature") / "repeats.so"
    compiler = ["c++", "-std=c++17", "-shared", "-fPIC", "-I", ROOT]
    subprocess.run([*compiler, EXAMPLES / "repeats.cpp", _native.__file__, "-o", library], check=True)
    return ctypes.CDLL(library)


def test_a_feature_steers_the_search(repeats, tmp_path):
    rules = [f'X ( "a" ) ||| {target} ||| p=1' for target in ('"u"', '"v"', '"u" "u"')]
    write_lines(tmp_path / "rules", [*rules, "S ( x0:X x1:X ) ||| x0 x1 ||| p=1"])
    write_lines(tmp_path / "trees", ["(S (X a) (X a))"])
    train_lm(["u v", "v u u"], tmp_path / "lm.bin")
    decoder = Decoder(tmp_path / "rules", tmp_path / "lm.bin", SearchSettings(features=("repeats",), beam=99))
    graphs = decoder.match(list(read_forests(tmp_path / "trees", "penn")))
    nbest = decoder.decode(graphs, {"repeats": 1.0}, 20)[0].nbest
    counts = nbest.features[:, nbest.names.index("repeats")]
    found = {"".join(nbest.hypothesis(at)): count for at, count in enumerate(counts)}
    assert found == {"uuuu": 3, "uuu": 2, "uu": 1, "vv": 1, "uuv": 1, "vuu": 1, "uv": 0, "vu": 0}
    assert list(counts) == sorted(counts, reverse=True)


def test_a_feature_is_tuned_and_stored(repeats, train):
    out = train("search.features=repeats")
    assert "repeats" in read_weights(out / "model/weights")
    assert Translator.load(out / "model").translate(["彼は寺を見た。"]) == ["He saw the temple."]


def test_a_scorer(train, monkeypatch):
    monkeypatch.setitem(SCORERS, "closeness", "closeness")
    small = (f"rerank.{one}" for one in ("models=lm", "updates=2", "width=8", "hidden=8", "nbest=5"))
    out = train("rerank.scorers=closeness", *small, no_rerank=False)
    weights = json.loads(next(out.glob("model/**/*weights.json")).read_text())
    assert "closeness" in str(weights)
    (found,) = Translator.load(out / "model").stream(["彼は寺を見た。"], nbest=2)
    assert found.nbest[0].features["neural_closeness"] == -2


def test_a_metric(train, toy, monkeypatch):
    monkeypatch.setitem(METRICS, "exact", "exact:Exact")
    metric = parse_metric("exact")
    rows = metric.corpus_statistics([["a"], ["b"]], [[["a"]], [["c"]]])
    assert metric.score(rows.sum(axis=0)) == 50
    out = train("tune.metric=exact + bleu")
    assert list(read_lines(out / "test.en")) == list(read_lines(toy / "test.en"))
