"""f2s compare on experiments: sweeps, two side by side, and the user's own metric."""

import json
import re
import shutil
from pathlib import Path

import pytest

from f2s import Translator
from f2s.errors import UserError
from f2s.experiment.config import load_config
from f2s.experiment.run import run_experiment
from f2s.rerank.manifest import read_tuned
from f2s.text.lines import read_lines, write_lines

QUICK = "--seeds", 1, "--samples", 100, "--format", "json"
MINE = """
import json
def brevity(sources, hypotheses, references):
    with open({log!r}, "a") as file:
        print(json.dumps(list(zip(sources, hypotheses, references))), file=file)
    return [{scale} * -abs(len(ours) - len(theirs)) + {scale} for ours, theirs in zip(hypotheses, references)]
"""
WHY = """<script>
only.value = "all";
update();
const why = document.querySelector("details");
why.addEventListener("toggle", () => {
  const rows = [...why.querySelectorAll("tr")].map((row) => row.cells[0].textContent);
  document.body.textContent = JSON.stringify({ rows, drawn: why.querySelectorAll("svg").length });
});
why.open = true;
</script>"""


@pytest.fixture
def out(experiment, tmp_path):
    return shutil.copytree(experiment, tmp_path / "out")


def ran(result):
    return re.findall(r"([\w-]+): running", result.stderr)


def test_a_sweep_shares_what_it_can_and_leaves_the_experiment_alone(f2s, browse, out, tmp_path):
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file() and path.name[0] != "."}
    result = f2s("compare", out, "--sweep", "lm.order=6,2", *QUICK)
    assert list(json.loads(result.stdout)["systems"]) == ["lm.order=6", "lm.order=2"]
    assert ran(result) == ["lm", "tune", "model", "test"]
    assert all(path.read_bytes() == data for path, data in before.items())
    assert (
        ran(f2s("compare", out, "--sweep", "lm.order=2", *QUICK[:4], "--page", tmp_path / "one.html")) == []
    )

    run_experiment(load_config(out, {"out": tmp_path / "other"}, ["lm.order=2"]))
    (run,) = out.glob("compare/lm-*/compare/*/seed1")
    assert (run / "model/weights").read_text() == (tmp_path / "other/model/weights").read_text()
    result = f2s("compare", out, tmp_path / "other", *QUICK)
    assert list(json.loads(result.stdout)["systems"]) == [str(out), str(tmp_path / "other")] and not ran(
        result
    )
    assert len(list(out.glob("compare/reports/*.html"))) == 3
    found = browse(out / "compare/report.html", WHY)
    assert (found["rows"][:2], found["rows"][-1], found["drawn"]) == (["Feature", "lm"], "In all", 2)


def test_experiments_with_other_test_sets_are_refused(f2s, out, toy, tmp_path):
    write_lines(tmp_path / "other.toml", ['src = "ja"', 'trg = "en"', 'out = "other"', "no_rerank = true"])
    with (tmp_path / "other.toml").open("a") as file:
        file.writelines(
            f'{key} = "{toy / name}"\n' for key, name in (("train", "train"), ("dev", "dev"), ("test", "dev"))
        )
    assert "differ in their test set" in f2s("compare", out, tmp_path / "other.toml", fails=True).stderr
    assert not (tmp_path / "other").exists()


def test_an_own_metric_is_tuned_for_has_a_row_and_reruns_when_it_changes(f2s, out, toy, tmp_path):
    def compare(scale):
        (tmp_path / "mine.py").write_text(MINE.format(log=str(tmp_path / "log"), scale=scale))
        result = f2s(
            "compare", out, "--metric", "bleu", "--metric", f"{tmp_path}/mine.py:brevity+bleu", *QUICK
        )
        return json.loads(result.stdout)["systems"]["bleu"]["brevity"]["mean"], ran(result)

    first, stages = compare(1)
    assert "tune" in stages
    asked = [tuple(one) for line in read_lines(tmp_path / "log") for one in json.loads(line)]
    pairs = {
        one
        for name in ("dev", "test")
        for one in zip(read_lines(toy / f"{name}.ja"), read_lines(toy / f"{name}.en"), strict=True)
    }
    assert len(asked) == len(set(asked)) and {(source, theirs) for source, _, theirs in asked} == pairs
    assert sum(ours == theirs for _, ours, theirs in asked) > len(pairs) / 2
    assert compare(1) == (first, [])
    second, stages = compare(2)
    assert second == pytest.approx(2 * first) and stages[0] == "tune"


def test_a_stored_experiment_cannot_name_code_but_a_settings_file_can(f2s, out, toy, tmp_path):
    (tmp_path / "mine.py").write_text(MINE.format(log=str(tmp_path / "log"), scale=1))
    corpora = [f'{name} = "{toy / name}"' for name in ("train", "dev", "test")]
    settings = ['src = "ja"', 'trg = "en"', 'out = "out"', "no_rerank = true", *corpora]
    write_lines(tmp_path / "settings.toml", [*settings, "[tune]", 'metric = "mine.py:brevity"'])
    run_experiment(load_config(tmp_path / "settings.toml", {}))
    assert not any(b"mine.py" in path.read_bytes() for path in out.glob("model/*.json"))

    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(UserError, match=r"only if you name it: add --set tune.metric=/.*mine.py:brevity"):
        load_config(out, {}, ["tune.seed=2"])
    assert "only if you name it" in f2s("compare", out, fails=True).stderr
    assert "mine.py changed" in f2s("status", out).stdout
    f2s("compare", out, "--metric", "chrf", *QUICK)
    assert not (tmp_path / "ran").exists()


def test_the_weights_on_the_page_give_a_reranked_systems_scores():
    translator = Translator.load(model := Path(__file__).parents[1] / "stored/format-1")
    tuned = read_tuned(model / "rerank-weights.json")
    weights = tuned.in_all(translator.model.weights)
    (found,) = translator.stream(["My mother saw the river."], details=True)
    total = sum(
        weights[name] * value
        for name, value in (found.features | {"length": len(found.details.target)}).items()
    )
    assert total * tuned.stages["all"]["decoder"] == pytest.approx(found.score)
