import gc
import json
import random
import shutil
import tempfile
from zipfile import ZipFile

import pytest

from f2s import Translator, UserError, update
from f2s.experiment.card import _without_folders
from f2s.text.lines import read_lines, write_lines
from f2s.tune.score import score_corpus


@pytest.fixture(scope="module")
def pack(f2s, experiment, toy, tmp_path_factory):
    path = tmp_path_factory.mktemp("pack") / "私の model"
    card = json.loads(f2s("pack", experiment / "model", "-o", path, "--test", toy / "test").stdout)
    return path, card


def test_a_pack_that_fits_is_the_model_and_a_card(pack, experiment, toy, f2s):
    path, card = pack
    with ZipFile(path) as archive:
        assert json.loads(archive.read("card.json")) == card
        for file in filter(lambda one: one.is_file(), (experiment / "model").rglob("*")):
            assert archive.read(file.relative_to(experiment / "model").as_posix()) == file.read_bytes()
    scores = json.loads((experiment / "results.json").read_bytes())["test"]
    assert card["scores"] == {"test": scores}
    assert card["scores_before_packing"] == {"test": {"Final": scores}}
    assert card["languages"] == {"source": "ja", "target": "en"}
    assert (card["pruned"], card["corpora"][0]["size"], card["settings"]["lm"]["order"]) == ({}, 300, 6)
    assert toy.name not in json.dumps(card, ensure_ascii=False)
    assert f2s("translate", path, "-i", toy / "test.ja").stdout == (experiment / "test.en").read_text()


def test_the_card_keeps_every_term_of_a_metric_and_none_of_its_folders():
    settings = {"metric": "bleu + 0.5 * /home/a b/mine.py:f + /c++/y.py:g + bertscore:/x/m", "order": 6}
    assert _without_folders(settings) == {"metric": "bleu+0.5*mine.py:f+y.py:g+bertscore:m", "order": 6}
    assert _without_folders({"models": ["/home/c++/t5-small/"]}) == {"models": ["t5-small"]}


def test_an_edited_model_does_not_carry_the_experiments_scores(f2s, experiment, tmp_path):
    manifest = shutil.copytree(experiment, tmp_path / "copy") / "model/manifest.json"
    assert "scores_before_packing" in f2s("pack", manifest.parent, "-o", tmp_path / "pack").stdout
    manifest.write_text(manifest.read_text().replace('"pop_limit": ', '"pop_limit": 1'))
    assert "scores_before_packing" not in f2s("pack", manifest.parent, "-o", tmp_path / "pack").stdout


def test_its_files_last_as_long_as_the_translator(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    translator = Translator.load(pack[0])
    Translator.load(pack[0])  # It clears away what killed runs left, and not this.
    assert translator.model.lm.is_file()
    assert translator.translate(["母は川を見た。"]) == ["My mother saw the river."]
    assert list(tmp_path.iterdir())
    del translator
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_a_pack_can_be_updated(pack, tmp_path):
    update(pack[0], [("母はゾーブを見た。", "Mum saw a zorb.")], tmp_path / "new")
    gc.collect()
    assert Translator.load(tmp_path / "new").translate(["母はゾーブを見た。"]) == ["Mum saw a zorb."]


def test_damage_is_named(pack, tmp_path):
    whole, path = pack[0].read_bytes(), tmp_path / "pack"
    for data in whole[:10], whole[:-30], whole[:5000] + bytes(50) + whole[5050:]:
        path.write_bytes(data)
        with pytest.raises(UserError, match="pack is truncated or damaged"):
            Translator.load(path)
    for lost, fault in ("lm.bin", "pack/lm.bin is missing"), ("manifest.json", "pack is not a model"):
        with ZipFile(pack[0]) as old, ZipFile(path, "w") as new:
            for name in set(old.namelist()) - {lost}:
                new.writestr(name, old.read(name))
        with pytest.raises(UserError, match=f"{tmp_path}/{fault}"):
            Translator.load(path)


def test_nothing_of_the_users_is_overwritten(f2s, pack, experiment, toy):
    path, model = pack[0], experiment / "model"
    for arguments in (
        ("translate", path, "-i", toy / "test.ja", "-o", path),
        ("pack", path, "-o", path),
        ("pack", model, "-o", model / "lm.bin"),
        ("pack", model, "--test", toy / "test", "-o", toy / "test.en"),
    ):
        assert "also an input" in f2s(*arguments, fails=True).stderr


def test_a_large_model_is_pruned_to_fit_or_refused(f2s, tmp_path):
    rng = random.Random(0)
    lines = [[int(rng.paretovariate(0.5)) % 300 for _ in range(8)] for _ in range(2600)]
    for name, part in ("train", lines[200:]), ("dev", lines[:200]):
        for lang, letter in ("aa", "s"), ("bb", "t"):
            write_lines(
                tmp_path / f"{name}.{lang}", (" ".join(f"{letter}{n}" for n in line) for line in part)
            )
    corpora = "--train", tmp_path / "train", "--dev", tmp_path / "dev"
    settings = "--set", "lm.quantize_above=0", "--set", "tune.iterations=1", "--tokenized", "--no-rerank"
    f2s("train", "--src", "aa", "--trg", "bb", *corpora, *settings, "--out", tmp_path / "out")
    command = "pack", tmp_path / "out/model", "-o", (path := tmp_path / "pack"), "--megabytes"
    f2s(*command, 200)
    size = path.stat().st_size
    card = json.loads(f2s(*command, 0.55 * size / 1e6).stdout)
    assert 0.3 * size < path.stat().st_size <= 0.55 * size
    assert all(
        0 < card["pruned"][name]["keeps"] < card["pruned"][name]["had"] for name in ("rules.bin", "lm.bin")
    )
    sources, targets = (list(read_lines(tmp_path / f"dev.{lang}")) for lang in ("aa", "bb"))
    whole, packed = (
        score_corpus(Translator.load(one).translate(sources), [targets], "bb", True).bleu
        for one in (command[1], path)
    )
    assert whole > packed > 70

    before = path.read_bytes()
    assert "raise --megabytes" in f2s(*command, 0.2, fails=True).stderr
    assert path.read_bytes() == before
