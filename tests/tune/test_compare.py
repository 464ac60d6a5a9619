import csv
import io
import json
import random

import numpy as np
import pytest
from scipy import stats

from f2s.text.lines import write_lines
from f2s.tune.significance import estimate


def mean(totals):
    return totals[..., 0] / totals[..., 1]


def run(values):
    return np.column_stack([values, np.ones(len(values))])


def test_with_one_run_each_it_agrees_with_a_paired_t_test():
    rng = np.random.default_rng(0)
    first = rng.normal(30, 10, 400)
    second = first + rng.normal(0.15, 2, 400)
    found = estimate({"a": [run(first)], "b": [run(second)]}, mean, 20_000)
    expected = stats.ttest_rel(second, first)
    assert found["b"].p == pytest.approx(expected.pvalue, abs=0.015)
    assert found["b"].difference_interval == pytest.approx(expected.confidence_interval(), abs=0.01)
    assert (found["a"].p, found["a"].spread, found["a"].mean) == (None, None, pytest.approx(first.mean()))


@pytest.mark.parametrize("spreads", [(0, 0), (0.1, 0.1), (1, 1), (0, 1)])
def test_three_seeds_call_luck_a_difference_no_more_often_than_p_says(spreads):
    assert share_called(3, 0, spreads, 600) < 0.07


def test_one_seed_cannot_see_its_luck_and_five_see_a_real_gain():
    assert share_called(1, 0, (0.5, 0.5), 100) > 0.5
    assert share_called(5, 1.5, (0.5, 0.5), 100) > 0.9


def share_called(seeds, gain, spreads, trials):
    """Each system has its own luck on each sentence, and so has each run."""
    rng, called = np.random.default_rng(0), 0
    for _ in range(trials):
        systems = {}
        for name, mean_gain, spread in zip("ab", (0, gain), spreads, strict=True):
            own = rng.normal(mean_gain, 1, 100)
            systems[name] = [run(own + rng.normal(rng.normal(0, spread), 0.3, 100)) for _ in range(seeds)]
        called += estimate(systems, mean, 400)["b"].p < 0.05
    return called / trials


@pytest.fixture(scope="module")
def compare(f2s, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("outputs"), random.Random(0)
    reference = [[f"w{rng.randrange(50)}" for _ in range(10)] for _ in range(60)]
    for name, errors in {"ref": 0, "a1": 0.4, "a2": 0.4, "b": 0.1}.items():
        write_lines(
            folder / name, (" ".join(w if rng.random() >= errors else "x" for w in ws) for ws in reference)
        )
    systems = f"+1_a&={folder}/a1", f"+1_a&={folder}/a2", folder / "b", f"same={folder}/b"
    options = "--ref", folder / "ref", "--lang", "en"
    return folder, lambda format: f2s("compare", *systems, *options, "--format", format).stdout


def test_files_are_scored_as_f2s_score_does_and_grouped_by_name(compare, f2s):
    folder, run = compare
    first, second, same = json.loads(run("json"))["systems"].values()
    alone = json.loads(f2s("score", folder / "a2", "--ref", folder / "ref", "--lang", "en", "--json").stdout)
    assert list(first) == ["bleu", "ribes", "chrf", "chrf++", "ter", "length_ratio"]
    for metric in ("bleu", "ribes", "chrf++", "length_ratio"):
        assert first[metric]["runs"][1] == pytest.approx(alone[metric])
    assert first["bleu"]["spread"] == pytest.approx(np.std(first["bleu"]["runs"], ddof=1))
    assert second["bleu"]["difference"] > 0 > second["ter"]["difference"]
    assert (second["bleu"]["p"] < 0.05, second["length_ratio"]["p"]) == (True, 1)
    assert second == same


def test_a_name_stays_text_in_a_spreadsheet_and_in_latex(compare):
    _, run = compare
    rows = list(csv.DictReader(io.StringIO(run("csv"))))
    assert (len(rows), rows[0]["system"], rows[0]["runs"], rows[0]["p"]) == (18, "'+1_a&", "2", "")
    latex = run("latex")
    assert r"+1\_a\&" in latex and r"$\pm$" in latex and latex.isascii()


def test_files_of_other_lengths_are_refused(compare, f2s, tmp_path):
    write_lines(tmp_path / "short", ["a"])
    result = f2s("compare", tmp_path / "short", "--ref", compare[0] / "ref", "--lang", "en", fails=True)
    assert "short has 1 lines but" in result.stderr and "ref has 60" in result.stderr
