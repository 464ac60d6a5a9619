import shutil
from copy import copy

import numpy as np
import pytest

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.rerank.models import Models
from f2s.rerank.reranker import WEIGHTS, Reranker
from f2s.rerank.tuning import keep_length, tune_weights
from f2s.tune.metrics import Bleu

EMPTY = NBestList.of([], (), [])


@pytest.fixture(scope="module")
def tuned(toy, trained):
    reranker = Reranker.load(trained)
    reranker.tune(*toy.lists(60, 1), {"f": 1})
    return reranker


def test_the_networks_beat_the_decoder_on_new_sentences(toy, tuned):
    sources, lists, references = toy.lists(100, 2)
    choices = tuned.compare(sources, lists)
    right = {
        system: sum(
            [one.hypothesis(i)] == theirs for one, i, theirs in zip(lists, chosen, references, strict=True)
        )
        for system, chosen in choices.items()
    }
    assert choices["decoder"] == [0] * 100
    assert right["decoder"] < right["all"] and right["all"] >= 90
    assert tuned.rerank(sources, lists) == choices["all"]


def test_a_network_that_gains_nothing_is_not_loaded_again(toy, trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "copy")
    sources, lists, references = toy.lists(60, 1)
    reranker = Reranker.load(folder)
    before, after = reranker.tune(sources, lists, references, {"f": 1})
    reranker.save_weights(folder / WEIGHTS)
    used = set(Reranker.load(folder).models.networks)
    assert (
        after > before and "lm" in reranker.tuned.unused and used and used.isdisjoint(reranker.tuned.unused)
    )

    reranker = Reranker(Models(folder))
    before, after = reranker.tune(sources, lists, [[one.hypothesis(0)] for one in lists], {"f": 1})
    reranker.save_weights(folder / WEIGHTS)
    reranker = Reranker.load(folder)
    assert after == before and not reranker.models.networks
    assert reranker.rerank(sources, lists) == [0] * 60


def test_the_decoders_own_weights_are_tuned_too(toy, trained):
    """Only a feature with no weight tells apart two texts that the networks like equally."""
    sources, _, references = toy.lists(300, 4)
    lists = [
        NBestList.of([right[::-1], [*right, "?a"], [*right, "?b"]], ["f", "g"], [[0.2, 0], [0.1, 0], [0, 1]])
        for [right] in references
    ]
    reranker = Reranker.load(trained)
    reranker.tune(sources, lists, [[one.hypothesis(2)] for one in lists], {"f": 1, "g": 0})
    assert reranker.rerank(sources, lists) == [2] * 300


def test_weights_are_kept_apart_from_the_models(toy, trained, tuned, tmp_path):
    sources, lists, _ = toy.lists(20, 3)
    with pytest.raises(UserError, match="tune it first"):
        Reranker.load(trained).rerank(sources, lists)
    tuned.save_weights(tmp_path / "w.json")
    assert Reranker.load(trained, weights=tmp_path / "w.json").compare(sources, lists) == tuned.compare(
        sources, lists
    )


def test_empty_lists_hypotheses_and_sources(toy, trained, tuned):
    nothing = NBestList.of([[]], ["f"], [[0]])
    assert tuned.rerank([], []) == []
    assert tuned.rerank([["s1"], [], []], [EMPTY, nothing, EMPTY]) == [0, 0, 0]
    reranker = Reranker.load(trained)
    reranker.tune([[], ["s1"]], [nothing, EMPTY], [[[]], [["t1"]]], {"f": 1}, "0.5*bleu+0.5*ribes")
    assert reranker.rerank(*toy.lists(5, 1)[:2]) == [0] * 5  # Having learned nothing, it follows the decoder.
    with pytest.raises(UserError, match="every n-best list is empty"):
        reranker.tune([["s1"]], [EMPTY], [[["t1"]]], {"f": 1})
    with pytest.raises(UserError, match="there is no feature other"):
        reranker.tune(*toy.lists(5, 1), {"other": 1})


@pytest.mark.parametrize("name", ["reranker.json", "forward.safetensors", WEIGHTS])
def test_a_truncated_or_newer_file_is_named(trained, tuned, tmp_path, name):
    folder = shutil.copytree(trained, tmp_path / "copy")
    tuned.save_weights(folder / WEIGHTS)
    whole = (folder / name).read_bytes()
    (folder / name).write_bytes(whole[:-20])
    with pytest.raises(UserError, match=f"{name} is truncated"):
        Reranker.load(folder)
    if name.endswith("json"):
        (folder / name).write_text('{"version": 99}')
        (folder / ".f2s-reranker").unlink()
        with pytest.raises(UserError, match="format 99 is newer"):
            Reranker.load(folder)


def synthetic(random, sentences=200):
    """Columns: a fair decoder, the length, a good model, noise, and a model that is wrong."""
    features, statistics = [], []
    for _ in range(sentences):
        length, quality = random.integers(7, 14, 30), random.uniform(0.2, 0.8, 30)
        noisy = quality[:, None] + random.normal(0, 0.15, (30, 3))
        features.append(
            np.column_stack([noisy[:, 0], length, noisy[:, 1], random.normal(size=30), -noisy[:, 2]])
        )
        ngrams = length[:, None] - np.arange(4)
        statistics.append(np.column_stack([ngrams * quality[:, None], ngrams, np.full(30, 10)]))
    return features, statistics


def test_tuning_finds_the_useful_feature_and_gives_no_model_a_negative_weight():
    (decoder, _, good, noise, wrong), _ = tune_weights(*synthetic(np.random.default_rng(0)), Bleu())
    assert good == pytest.approx(decoder, rel=0.3)
    assert 0 <= noise < 0.03 * decoder and wrong == 0


def test_tuning_leaves_the_length_no_worse_than_the_decoders():
    class Brevity(Bleu):
        def score(self, totals):
            return super().score(totals) - totals[..., 4]

    features, statistics = synthetic(np.random.default_rng(1))
    before = sum(table[table[:, 0].argmax(), 1] for table in features)
    weights = keep_length(features, tune_weights(features, statistics, Brevity())[0], (before, 2000))
    after = sum(table[(table @ weights).argmax(), 1] for table in features)
    assert abs(after - 2000) <= abs(before - 2000) + 6


def test_an_updates_bonus_stands_in_for_the_networks_that_never_saw_its_text(tuned):
    """The networks know nothing of NEW, and its bonus in the language model makes up for just that."""
    reranker, texts = copy(tuned), [["t1", "t3"], ["t1", "NEW"]]
    source, plain = ["s1", "s3"], NBestList.of(texts, ["f"], [[0], [0]])
    gap = max(np.ptp(one.score([source], [plain])[0]) for one in reranker.scorers) / np.log(10)
    reranker.follow({"f": 1, "update_lm": 0})
    lists = [NBestList.of(texts, ["f", "update_lm"], [[0, 0], [0, bonus]]) for bonus in (0, 1.01 * gap)]
    assert reranker.rerank([source, source], lists) == [0, 1]
