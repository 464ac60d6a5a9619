import json
import os
import random
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

from f2s import Translator
from f2s.experiment.config import Config
from f2s.experiment.results import length_warnings
from f2s.text.lines import read_lines, write_lines

NOUNS = {
    "casa": "uta",
    "pueblo": "marka",
    "niño": "wawa",
    "piedra": "qala",
    "fuego": "nina",
    "camino": "t'aki",
}
NOUNS |= {"libro": "panka", "perro": "anu", "pan": "t'ant'a", "campo": "yapu"}
VERBS = {"mira": "uñji", "busca": "thaqi", "quiere": "muni", "deja": "jayti"}


def pairs():
    """The target puts the verb last, and has endings for the plural and for the subject."""
    found = [
        (
            f"Un {a} {verb} {'unos ' + b + 's' if many else 'un ' + b}.",
            f"{NOUNS[a].capitalize()}xa {NOUNS[b]}{'naka' * many} {VERBS[verb]}.",
        )
        for a, verb, b, many in product(NOUNS, VERBS, NOUNS, (0, 1))
    ]
    random.Random(0).shuffle(found)
    return found


@pytest.fixture(scope="module")
def guide(tmp_path_factory, write_sets):
    folder = tmp_path_factory.mktemp("guide")
    (data := folder / "data").mkdir()
    write_sets(data, ("es", "aym"), train=pairs()[300:600], dev=pairs()[20:300])
    write_lines(data / "extra.tsv", (f"web\t{source}\t{target}" for source, target in pairs()[600:]))
    write_lines(data / "test.es", (source for source, _ in pairs()[:20]))
    text = (Path(__file__).parents[2] / "docs/guides/low-resource.md").read_text()
    command = ["bash", "-euo", "pipefail", "-c", "".join(re.findall(r"(?s)```sh\n(.*?)```", text))]
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return folder, result.stdout + result.stderr


def test_the_walk_through_translates_a_test_set_without_references(guide):
    folder, said = guide
    assert "Learned for aym: letters '" in said and "has no references" in said and "chrF++" in said
    assert list(read_lines(folder / "es-aym/test.aym")) == [target for _, target in pairs()[:20]]
    assert pairs()[0][0] in (folder / "es-aym/report.html").read_text()


def test_a_model_with_subwords_keeps_names_numbers_and_terms(guide):
    assert json.loads((guide[0] / "trial/results.json").read_text())["stages"]["tokenize"]["learned"]["aym"][
        "subwords"
    ]
    translator = Translator.load(guide[0] / "trial/model", glossary={"perro": "Boby"})
    (text,) = translator.translate(["Un pan mira 1.234,5 Titicaca un perro."])
    assert {"T'ant'axa", "1.234,5", "Titicaca", "Boby"} <= set(text.rstrip(".").split())


def test_a_source_and_a_target_without_spaces(f2s, tmp_path):
    thai = dict(zip("abcdefghijklmnopqrstuvwxyzñ", map(chr, range(0xE01, 0xE1D)), strict=False))
    rows = [(source, "".join(thai.get(char, "") for char in target.lower())) for source, target in pairs()]
    for name, part in ("train", rows[100:]), ("dev", rows[20:100]), ("test", rows[:20]):
        write_lines(tmp_path / name, ["es\tth", *map("\t".join, part)])
    for src, trg in ("es", "th"), ("th", "es"):
        corpora = [part for name in ("train", "dev", "test") for part in (f"--{name}", tmp_path / name)]
        f2s(
            "train",
            "--src",
            src,
            "--trg",
            trg,
            *corpora,
            "--out",
            tmp_path / trg,
            "--no-rerank",
            "--set",
            "text.source_subwords=" + ("0" if src == "es" else "30"),
            "--set",
            "text.target_subwords=" + ("30" if src == "es" else "0"),
        )
        assert json.loads((tmp_path / trg / "results.json").read_text())["test"]["chrf++"] > 65


def test_defaults_follow_the_languages():
    def config(src, trg, **more):
        return Config.from_user({"src": src, "trg": trg, "dev": "dev", "out": "out", **more})

    assert config("es", "gn").rules.binarize == "spans"
    assert config("fr", "en", grammar="g").rules.binarize == config("en", "de").rules.binarize == "right"
    assert config("es", "gn", tokenized=True).text.target_subwords == 0
    assert config("es", "gn", tune={"optimiser": "mert"}).tune.word_features == 0
    assert config("ja", "en").tune.word_features == 0
    assert (config("ja", "en").tune.nbest, config("ja", "en", tune={"optimiser": "pro"}).tune.nbest) == (
        50,
        200,
    )
    assert not config("es", "gn").model_fields_set & {"rules", "tune", "text"}


def test_the_summary_says_when_an_objective_won_by_length():
    def warnings(ratio):
        stages = {"tune": {"history": [{"score": 1, "length_ratio": 1}, {"score": 2, "length_ratio": ratio}]}}
        return list(
            length_warnings(
                {"stages": stages, "tests": {}, "config": {"no_rerank": True, "tune": {"metric": "chrf"}}}
            )
        )

    assert not warnings(1.05)
    assert "1.50 times as long" in warnings(1.5)[0] and "chrf + length" in warnings(1.5)[0]
