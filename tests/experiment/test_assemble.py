import pytest

from f2s import Translator
from f2s.text.lines import read_lines, write_lines


@pytest.fixture
def command(experiment, tmp_path):
    work = experiment / "work"
    parts = "--rules", work / "rules.bin", "--lm", work / "lm.bin", "--weights", work / "weights"
    parts += "--classes", work / "classes"
    return "assemble", "--src", "ja", "--trg", "en", *parts, "-o", tmp_path / "model"


def test_a_model_from_files_translates_as_the_trained_one(f2s, command, experiment, toy, tmp_path):
    f2s(*command, "--unknown", experiment / "work/unknown")
    found = Translator.load(tmp_path / "model").translate(list(read_lines(toy / "test.ja")))
    assert found == list(read_lines(experiment / "test.en"))


def test_parts_that_do_not_fit_are_refused(f2s, command, tmp_path):
    assert "needs --unknown" in f2s(*command, fails=True).stderr
    write_lines(tmp_path / "weights", ["lm=1", "egfpp=1"])
    failed = f2s(*command, "--tokenized", "--weights", tmp_path / "weights", fails=True)
    assert "did you mean egfp?" in failed.stderr and not (tmp_path / "model").exists()
