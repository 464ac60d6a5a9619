"""Metrics that are the user's own functions."""

import json

import numpy as np
import pytest

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.text.lines import write_lines
from f2s.tune.judge import Originals
from f2s.tune.loop import tune
from f2s.tune.score import Outputs
from f2s.tune.settings import TuneSettings
from f2s.tune.terms import Term, anchored, code_files, terms_of, title_of
from f2s.tune.tokens import Scoring

SHARED = """
calls = []
def shared(sources, hypotheses, references):
    calls.append(list(zip(sources, hypotheses, references)))
    print("thinking")
    return [{scale} * len(set(h.split()) & set(r.split())) - {shift} for h, r in zip(hypotheses, references)]
"""


def metric(folder, text):
    (folder / "a+b c").mkdir(exist_ok=True)
    (folder / "a+b c/Mine.py").write_text(text)
    return f"{folder}/a+b c/Mine.py:shared"


def value(name, outputs=(["a b"],), references=(["a c"],)):
    (measure,) = Outputs(outputs, references, Scoring("en")).measures([name]).values()
    return measure.values.tolist()


def test_terms(tmp_path):
    text = "0.5*BLEU + chrF++ +2*/x+y/M.py:Fluent+a.b:c+bertscore:org/Big-1@9"
    assert terms_of(text) == [
        (0.5, "bleu", "", ""),
        (1, "chrf++", "", ""),
        (2, "Fluent", "/x+y/M.py", ""),
        (1, "c", "a.b", ""),
        Term(1, "bertscore", model="org/Big-1@9"),
    ]
    assert anchored("0.00001*m.py:f + ter", tmp_path) == f"0.00001*{tmp_path}/m.py:f+ter"
    assert title_of("11*m.py:f + ter") == "11.0*f+ter"


def test_a_module_is_found_without_running_it(tmp_path, monkeypatch):
    (tmp_path / "their_package").mkdir()
    write_lines(tmp_path / "their_package/__init__.py", ["raise RuntimeError('it ran')"])
    write_lines(tmp_path / "their_package/inner.py", [])
    monkeypatch.syspath_prepend(tmp_path)
    assert code_files("bleu+their_package.inner:f") == [tmp_path / "their_package/inner.py"]
    with pytest.raises(UserError, match=r"no module their_package.other"):
        code_files("their_package.other:f")
    with pytest.raises(UserError, match="failed with RuntimeError: it ran"):
        value("their_package.inner:f")


def test_the_best_reference_counts_and_a_changed_file_is_read_again(tmp_path):
    outputs, references = [["a b", "c"], ["x", "c"]], [["a", "d"], ["a b", "c"]]
    assert value(metric(tmp_path, SHARED.format(scale=1, shift=1)), outputs, references) == [0.5, -0.5]
    assert value(metric(tmp_path, SHARED.format(scale=3, shift=1)), outputs, references) == [3.5, 0.5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def other(s, h, r): pass", "has no function shared"),
        ("def shared(s, h, r):\n    return 1 / 0", r"Mine.py, line 2: .* ZeroDivisionError"),
        ("def shared(h, r): pass", "takes 2 positional arguments"),
        ("def shared(s, h, r): return 0.5", "a number for each"),
        ("def shared(s, h, r): return [1, 2]", "2 scores for 1"),
        ("def shared(s, h, r): return [float('nan')]", "returned nan"),
        ("def shared(", "SyntaxError"),
    ],
)
def test_a_faulty_function_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        value(metric(tmp_path, text))


def test_a_function_cannot_pass_for_one_of_ours(tmp_path):
    name = metric(tmp_path, "def bleu(s, h, r): return [1]").replace(":shared", ":bleu")
    assert list(Outputs([["a"]], [["a"]], Scoring("en")).measures([name])) == [name]


@pytest.mark.parametrize("optimiser", ["risk", "mert"])
def test_tuning_asks_once_in_large_batches_and_does_not_mind_the_units(tmp_path, optimiser):
    random = np.random.default_rng(0)
    references = [[[f"w{line}-{at}" for at in range(8)]] for line in range(40)]
    lists = [
        NBestList.of(
            [[*right[:size], *["x"] * (8 - size)] for size in range(8)],
            ["good", "noise"],
            np.column_stack([np.arange(8) + random.normal(size=8), random.normal(size=8)]),
        )
        for (right,) in references
    ]

    def decode(weights):
        return [one.chosen(np.argsort(-one.scores(weights))) for one in lists]

    results, log = [], tmp_path / "log"
    for scale, shift in (10, 0), (0.001, 0), (1, 20):
        text = SHARED.format(scale=scale, shift=shift).replace(
            "print(", f"open({str(log)!r}, 'a').write(f'{{len(sources)}} {{sources[0]}};') and ("
        )
        settings = TuneSettings(metric=metric(tmp_path, text), optimiser=optimiser)
        originals = Originals.of_tokens([["given"]] * 40, references)
        result = tune(decode, references, {"good": 0.1, "noise": 1}, settings, originals=originals)
        assert result.history[-1].score > result.history[0].score
        results.append((result.weights["good"], (result.history[-1].score + shift) / scale))
    assert log.read_text() == "320 given;" * 3
    assert results[1] == pytest.approx(results[0], rel=1e-3) and results[2] == pytest.approx(
        results[0], rel=0.05
    )


def test_the_score_command_has_each_metric_under_its_name(f2s, tmp_path):
    for name, lines in {
        "src": ["S"],
        "hyp": ["A b c d e"],
        "ref": ["a b c d e"],
        "comet": ["0.8125"],
    }.items():
        write_lines(tmp_path / name, lines)
    own = metric(tmp_path, SHARED.format(scale=0.01, shift="len(sources[0])"))
    command = [
        "score",
        tmp_path / "hyp",
        "--ref",
        tmp_path / "ref",
        "--lang",
        "en",
        "--src",
        tmp_path / "src",
    ]
    command += [
        "--metric",
        own,
        "--metric",
        "TER",
        "--metric",
        "chrf++",
        "--scores",
        f"comet={tmp_path}/comet",
    ]
    found = json.loads(f2s(*command, "--json", "--sentences", tmp_path / "out.tsv").stdout)
    assert list(found) == ["shared", "ter", "chrf++", "length_ratio", "comet", "signature"]
    assert (found["shared"], found["ter"], found["comet"]) == pytest.approx((-0.96, 20, 0.8125))
    heading, row = (line.split("\t") for line in (tmp_path / "out.tsv").read_text().splitlines())
    assert (heading[:4], row[1:4]) == (["system", "line", "shared", "ter"], ["1", "-0.96", "20.0"])
    assert f2s(*command, "--lowercase").stdout.startswith(
        "shared -0.9600  TER  0.00  chrF++ 100.00  length ratio 1.000"
    )
