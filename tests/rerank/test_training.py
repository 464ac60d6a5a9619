import logging
import re
import subprocess
import sys

import numpy as np
import pytest
import torch

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.neural.training import Batches, Trainer
from f2s.rerank.models import Models
from f2s.rerank.settings import RerankSettings
from f2s.rerank.train import plans_for, train_models


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def updates(monkeypatch):
    """Counts updates, and presses Ctrl-C at update number `stop`."""

    class Updates:
        count, stop = 0, None

    update = Trainer._update

    def counted(self, batch):
        Updates.count += 1
        if Updates.count == Updates.stop:
            raise KeyboardInterrupt
        update(self, batch)

    monkeypatch.setattr(Trainer, "_update", counted)
    return Updates


def test_an_interrupted_training_resumes_to_the_same_result(toy, device, updates, tmp_path):
    changes = {"models": ("lm", "forward"), "updates": 70, "device": device}
    settings = toy.settings.model_copy(update=changes)
    train_models(*toy.corpus(), tmp_path / "whole", tmp_path / "work", settings)

    updates.count, updates.stop = 0, 70 + 60
    with pytest.raises(KeyboardInterrupt):
        train_models(*toy.corpus(), tmp_path / "resumed", tmp_path / "work", settings)
    assert not (tmp_path / "resumed").exists()
    updates.count = 0
    train_models(*toy.corpus(), tmp_path / "resumed", tmp_path / "work", settings)
    assert updates.count == 20
    assert contents(tmp_path / "resumed") == contents(tmp_path / "whole")
    assert not contents(tmp_path / "work")


@pytest.mark.parametrize("change", ["data", "settings", "damage"])
def test_a_checkpoint_that_does_not_fit_is_ignored(toy, updates, tmp_path, change):
    settings = toy.settings.model_copy(update={"models": ("lm",), "updates": 52})
    source, target = toy.corpus()
    updates.stop = 51
    with pytest.raises(KeyboardInterrupt):
        train_models(source, target, tmp_path / "m", tmp_path / "work", settings)
    [checkpoint] = (tmp_path / "work").iterdir()
    if change == "data":
        target[-40], target[-41] = target[-41], target[-40]
    elif change == "settings":
        settings = settings.model_copy(update={"seed": 2})
    else:
        checkpoint.write_bytes(checkpoint.read_bytes()[:-9])
    updates.count, updates.stop = 0, None
    train_models(source, target, tmp_path / "m", tmp_path / "work", settings)
    assert updates.count == 52


def test_training_stops_early_and_keeps_its_best(toy, updates, tmp_path, monkeypatch, caplog):
    perplexities, weights = iter([9.0, 7.0, 8.0, 7.5, 7.1, 1.0]), []

    def scripted(trainer, perplexity):
        weights.append(trainer.network.embedding.weight.detach().cpu().half())
        check(trainer, lambda: next(perplexities))

    check = Trainer._check
    monkeypatch.setattr(Trainer, "_check", scripted)
    settings = toy.settings.model_copy(update={"models": ("lm",), "updates": 400})
    with caplog.at_level(logging.INFO):
        train_models(*toy.corpus(), tmp_path / "m", tmp_path / "work", settings)
    assert "250 updates, held-out perplexity 7.0" in caplog.text
    kept = Models(tmp_path / "m", "cpu", dtype=torch.float16).networks["lm"].embedding.weight
    assert torch.equal(kept, weights[1])


@pytest.mark.parametrize("preset", ["default", "2014"])
def test_three_pairs_are_enough(tmp_path, preset):
    state = torch.get_rng_state()
    source, target = ["a b", "", "c", "d", "x " * 300], ["A", "B", "<s> \u3000", "D", "X"]
    train_models(source, target, tmp_path / "m", tmp_path / "work", RerankSettings(preset=preset))
    models = Models(tmp_path / "m")
    for role in models.networks:
        assert np.isfinite(models.score(role, [["a"]], [NBestList.of([["A"], []], (), [(), ()])])).all()
    assert torch.equal(state, torch.get_rng_state())


def test_text_without_a_source_serves_the_language_model_alone(tmp_path, monkeypatch):
    sizes = []

    def counted(examples, *rest):
        sizes.append(len(examples))
        return Batches(examples, *rest)

    monkeypatch.setattr("f2s.rerank.train.Batches", counted)
    settings = RerankSettings(models="lm,forward,inverse", width=8, hidden=8, updates=1, lm_sentences=3)
    train_models(["a", "", "", "", "b"], list("ABCDE"), tmp_path / "m", tmp_path / "work", settings)
    assert sizes == [3, 2, 2]


def test_mistakes_are_refused_before_any_work(tmp_path, monkeypatch):
    (tmp_path / "notes").write_text("mine")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for source, folder, work, device, message in [
        (["a", "b"], "m", "w", "cpu", "has 2 lines but the target has 1"),
        ([" "], "m", "w", "cpu", "no pair to train on"),
        (["a"], ".", "w", "cpu", "already holds something else"),
        (["a"], "m", "m/w", "cpu", "checkpoints cannot go inside"),
        (["a"], "m", "w", "cuda", "finds no CUDA GPU"),
    ]:
        with pytest.raises(UserError, match=re.escape(message)):
            train_models(source, ["A"], tmp_path / folder, tmp_path / work, RerankSettings(device=device))
    assert contents(tmp_path) == {"notes": b"mine"}


def test_the_preset_yields_to_other_settings():
    settings = RerankSettings.from_user({"preset": 2014, "nbest": "50"})
    assert (settings.models, settings.cell, settings.nbest) == (("lm",), "elman", 50)
    assert RerankSettings.from_user({"models": "lm, inverse"}).models == ("lm", "inverse")
    assert RerankSettings.from_user({"models": "none", "pretrained": "gpt2"}).models == ()


def test_settings_and_commands_do_not_load_torch():
    code = "import sys, f2s.rerank.settings, f2s.cli.rerank; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_large_corpus_keeps_the_models_that_the_user_named():
    def planned(**values):
        return list(plans_for(10**8, RerankSettings.from_user(values).for_training(), torch.device("cpu")))

    assert planned() == ["forward", "backward", "inverse"] and planned(preset="2014") == ["lm"]
    assert planned(models="lm,forward") == ["lm", "forward"]
