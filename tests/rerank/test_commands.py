import shutil

import pytest
from typer.testing import CliRunner

from f2s.cli.rerank import commands
from f2s.decode.files import nbest_lines, read_nbest
from f2s.errors import UserError
from f2s.text.lines import read_lines, write_lines


def run(*arguments):
    """In this process, since loading torch takes seconds."""
    assert CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False).exit_code == 0


@pytest.fixture
def files(toy, trained, tmp_path, monkeypatch):
    """The last source line is empty, and has no list."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained, "models")
    sources, lists, references = toy.lists(60, 1)
    write_lines(tmp_path / "src", [*map(" ".join, sources), ""])
    write_lines(tmp_path / "ref", [*(" ".join(words) for [words] in references), ""])
    write_lines(tmp_path / "weights", ["f=1"])
    lines = [line for number, one in enumerate(lists) for line in nbest_lines(number, one, {"f": 1})]
    write_lines(tmp_path / "travatar", lines)
    columns = (line.split(" ||| ") for line in lines)
    write_lines(
        tmp_path / "moses", (f"{n} ||| {text} ||| f= {score} ||| {score}" for n, text, score, _ in columns)
    )
    return tmp_path


@pytest.mark.parametrize("form", ["travatar", "moses"])
def test_tune_and_apply(files, form):
    run("tune", "models", "src", form, "--ref", "ref", "--weights", "weights")
    right = {}
    for system in ("decoder", "all"):
        run("apply", "models", "src", form, "--system", system, "-o", "out")
        pairs = zip(read_lines(files / "out"), read_lines(files / "ref"), strict=True)
        right[system] = sum(ours == theirs for ours, theirs in pairs)
    assert right["decoder"] < 30 and right["all"] > 54


def test_score_adds_features(files):
    run("score", "models", "src", "moses", "-o", "scored")
    for before, after in zip(read_nbest(files / "moses"), read_nbest(files / "scored"), strict=True):
        assert after.names == ("f", "neural_backward", "neural_forward", "neural_inverse", "neural_lm")
        assert after.tokens.tolist() == before.tokens.tolist()
        assert after.features[:, 0].tolist() == before.features[:, 0].tolist()
        assert (after.features[:, 1:] < 0).all()


def test_train(files, f2s):
    f2s("rerank", "train", "src", "ref", "-o", "新 folder", "--set", "preset=2014", "--set", "updates=2")
    assert {path.name for path in files.glob("新*/*")} == {"lm.safetensors", "reranker.json", ".f2s-reranker"}
    assert len(list(files.glob("新*"))) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train src weights -o new", "src has 61 lines but weights has 1"),
        ("train src ref -o new --set update=1", "unknown setting update"),
        ("train src ref -o new --set models=lm,lm", "none twice"),
        ("apply models src moses -o out", "tune it first"),
        ("apply nowhere src moses", "reranker.json is missing"),
        ("score models src moses -o moses", "is also an input"),
        ("score models src ref -o out", "ref, line 1: expected"),
        ("score models weights moses -o out", "weights has 1 lines but moses has lists for more"),
        ("score models moses moses -o out", "ends after 60 sentences"),
    ],
)
def test_mistakes(files, arguments, message):
    with pytest.raises(UserError, match=message):
        run(*arguments.split())
    assert not (files / "out").exists()
