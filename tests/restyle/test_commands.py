import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from f2s.errors import UserError
from f2s.restyle.loading import load
from f2s.restyle.settings import CoupletSettings, FormalitySettings, QuatrainSettings
from f2s.restyle.texts import read_columns, read_text

LINES = {
    "quatrain": ("春天的山水。", "Plain English"),
    "couplet": ("Jag ser en gris", "春天"),
    "formality": ("u r gr8", "春天"),
}


@pytest.mark.parametrize("kind", LINES)
def test_blank_lines_and_other_scripts_pass_through(models, kind):
    line, foreign = LINES[kind]
    system = load(models(kind))
    (answer,) = system.rewrite([line])
    assert answer != line
    assert list(system.rewrite(["", foreign, f" {line}\t", " ", "?!"])) == ["", foreign, answer, "", "?!"]


def test_a_line_past_the_limit_is_refused(models):
    with pytest.raises(UserError, match=r"line 2: .* 1,000 characters"):
        list(load(models("quatrain")).rewrite(["山", "山" * 1001]))


def test_the_commands_train_apply_and_evaluate(f2s, toys, tmp_path):
    pairs, model = tmp_path / "pairs.tsv", tmp_path / "model"
    pairs.write_text(
        "\ufeff" + "".join(f"{informal}\t{formal}\tnote\r\n" for informal, formal in toys.pairs[:9]) + "\r\n"
    )
    small = ["--set", "updates=2", "--set", "classifier=0", "--threads", 1]
    f2s("restyle", "train", "formality", "--lang", "en", "--pairs", pairs, "--out", model, *small)
    lines = f2s("restyle", "apply", model, "--to", "informal", stdin="you are great\n\nthanks").stdout.split(
        "\n"
    )
    assert list(map(bool, lines)) == [True, False, True, False]
    assert json.loads(f2s("restyle", "evaluate", model, pairs, "--json").stdout)["lines"] == 9


def test_training_text_is_checked_as_in_translation(tmp_path):
    path = tmp_path / "text"
    with pytest.raises(UserError, match="cannot read"):
        read_text(path, "zh", "utf-8")
    for text, lang, message in (
        ("\n \n", "sv", "no text"),
        ("this is English\n" * 3, "zh", "looks like English"),
        ("春天", "sv", "Chinese"),
    ):
        path.write_text(text)
        with pytest.raises(UserError, match=message):
            read_text(path, lang, "utf-8")
    path.write_text("a\u030a\tb\nc\n")
    assert read_text(path, "sv", "utf-8")[0] == "å\tb"
    with pytest.raises(UserError, match="line 2: expected one, a tab, two"):
        read_columns(path, ("one", "two"), "utf-8")


@pytest.mark.parametrize("text", ['say "hi"\tok', '"say ""hi"""\tok', '"say ""hi"""\t"ok"'])
def test_pairs_may_be_quoted_by_a_spreadsheet(tmp_path, text):
    (tmp_path / "pairs").write_text(text)
    assert read_columns(tmp_path / "pairs", ("one", "two"), "utf-8") == [['say "hi"', "ok"]]


def test_a_wrong_or_damaged_model_is_refused(models, tmp_path):
    model = shutil.copytree(models("quatrain"), tmp_path / "model")
    for options, message in ({"to": "formal"}, "for formality"), ({"method": "forward"}, "for couplets"):
        with pytest.raises(UserError, match=message):
            load(model, **options)
    with pytest.raises(UserError, match="not a rewriting model"):
        load(tmp_path)
    (model / "weights.safetensors").write_bytes(b"cut")
    with pytest.raises(UserError, match="truncated"):
        load(model)
    (model / "restyle.json").write_text('{"format": 99}')
    with pytest.raises(UserError, match="newer"):
        load(model)


@pytest.mark.parametrize("kind", [QuatrainSettings, CoupletSettings, FormalitySettings])
def test_settings_override_a_preset(kind):
    for preset in kind.PRESETS:
        expected = {**kind.PRESETS[preset], "seed": 3}
        assert expected.items() <= kind.from_options(preset, ["seed = 3"]).model_dump().items()
    for preset, assignment, message in (
        ("big", "seed=1", "unknown preset"),
        ("paper", "sed=1", "unknown setting"),
        ("paper", "1", "KEY=VALUE"),
    ):
        with pytest.raises(UserError, match=message):
            kind.from_options(preset, [assignment])


@pytest.mark.parametrize("kind", LINES)
def test_models_of_the_first_format_still_open(kind):
    stored = Path(__file__).parents[1] / "stored/restyle-1"
    line, expected = json.loads((stored / "answers.json").read_bytes())[kind]
    assert list(load(stored / kind, method="forward" if kind == "couplet" else None).rewrite([line])) == [
        expected
    ]


def test_translation_does_not_import_rewriting():
    code = "import sys, f2s.cli as c, f2s.experiment.run; c.build_app(); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "f2s.translate.translator" in modules
    assert not [name for name in modules if name.startswith(("f2s.restyle", "transformers", "tokenizers"))]
