import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s._native.mert import LineSearch
from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.tune.loop import tune
from f2s.tune.mert import candidates, optimise
from f2s.tune.metrics import Bleu, parse_metric
from f2s.tune.pool import Pool
from f2s.tune.settings import TuneSettings

NAMES = ("a", "b", "noise", "constant", "rare")
REFERENCE = [f"w{i}" for i in range(12)]
START = {"a": 0.1, "b": 0.1, "noise": 0.6, "constant": -0.2}


def task(sentences=40, size=40, seed=0):
    """Lists in which a - b / 100 counts a hypothesis's right words, while neither feature says much alone."""
    rng = np.random.default_rng(seed)
    lists = []
    for sentence in range(sentences):
        right = rng.random((size, 12)) < 0.7
        shared = rng.normal(0, 5, size)
        rare = rng.integers(0, 2, size) * (sentence == 0)
        features = [right.sum(axis=1) + shared, 100 * shared, rng.normal(0, 1, size), [sentence] * size, rare]
        lists.append(NBestList.of(np.where(right, REFERENCE, "x").tolist(), NAMES, np.transpose(features)))
    return lists, [[REFERENCE]] * sentences


def pooled(lists, references, metric="bleu"):
    pool = Pool(references, parse_metric(metric))
    pool.add(lists)
    return pool


@given(st.integers(0, 10**6), st.booleans())
def test_line_search_equals_a_dense_scan(seed, whole_numbers):
    rng = np.random.default_rng(seed)

    def draw(*shape):  # Small whole numbers give ties, parallel lines, and many lines through one point.
        return rng.integers(-2, 3, shape).astype(float) if whole_numbers else rng.normal(size=shape)

    features = [draw(3, rng.integers(1, 60)) for _ in range(rng.integers(1, 40))]
    statistics = [rng.integers(0, 1000, (table.shape[1], 2)).astype(float) for table in features]
    origins, directions = draw(3, 3), draw(3, 3)
    functions = LineSearch(features, statistics).search(origins, directions, 2)
    steps = (np.arange(-1500, 1500) * 64 + 1) / 2**13
    steps = np.concatenate([[-(2.0**20)], steps, [2.0**20]])
    for origin, direction, (boundaries, totals) in zip(origins, directions, functions, strict=True):
        weights = origin + steps[:, None] * direction
        scanned = sum(s[(weights @ f).argmax(axis=1)] for f, s in zip(features, statistics, strict=True))
        assert (np.diff(boundaries) > 0).all()
        assert (totals[np.searchsorted(boundaries, steps)] == scanned).all()


def test_smoothing_prefers_a_plateau_to_a_spike():
    boundaries, scores = np.array([-1, -0.99, 0.4, 0.8]), np.array([0, 10, 0, 8, 0.0])
    for smoothing, angle, score in (0, -0.995, 10), (0.1, 0.6, 8), (0.25, 0.6, 6.4):
        angles, values = candidates(boundaries, scores, smoothing)
        assert angles[values.argmax()] == pytest.approx(angle, abs=0.1)
        assert values.max() == pytest.approx(score)


def test_pool_merges_and_drops_repeats():
    pool = Pool([[["a", "b"]]], Bleu())
    assert pool.add([NBestList.of(["ab", "ab", "a"], ["f"], [[0.3], [0.3], [0.3]])]) == 2
    assert pool.add([NBestList.of(["ab", "ab"], ["g", "f"], [[-0.0, 0.1 + 0.2], [5, 0]])]) == 1
    assert pool.names == ["f", "g"]
    assert pool.tables()[0][0].tolist() == [[0.3, 0], [0.3, 0], [0, 5]]


def test_a_sentence_without_hypotheses_counts_as_empty_output():
    lists = [NBestList.of([REFERENCE], ["f"], [[1]]), NBestList.of([], ["f"], [])]
    assert pooled(lists, [[REFERENCE]] * 2).score({"f": 1}) == pytest.approx(100 / math.e)


@pytest.mark.parametrize("metric", ["bleu", "0.5*bleu+0.5*ribes"])
def test_optimiser_finds_weights_that_hold_on_new_lists(metric):
    pool, unseen = pooled(*task(), metric), pooled(*task(200, seed=1), metric)
    optimum = optimise(pool, START)
    assert optimum.score == pool.score(optimum.weights)
    assert unseen.score(optimum.weights) > unseen.score({"a": 100, "b": -1}) - 1 > unseen.score(START) + 10
    assert sum(map(abs, optimum.weights.values())) == pytest.approx(1)
    assert optimum.weights["constant"] == pytest.approx(-0.2)
    assert abs(optimum.weights["rare"]) < 2 * optimum.weights["a"]


def test_same_result_for_any_thread_count():
    pool = pooled(*task())
    assert optimise(pool, START, threads=1) == optimise(pool, START, threads=3)
    assert optimise(pool, START) != optimise(pool, START, TuneSettings(seed=2))


@pytest.mark.parametrize("features", [[[1, 7], [0, 7]], [[1, 1], [0, 0]], [[1, 0], [0, 1]]])
def test_degenerate_features(features):
    pool = pooled([NBestList.of(["x", REFERENCE], ["f", "g"], features)], [[REFERENCE]])
    assert optimise(pool, {"f": 1}).score == 100


def test_nothing_to_choose_from_keeps_the_weights():
    assert optimise(pooled(*task(size=1)), START).weights == pytest.approx({**START, "rare": 0})


def test_refusals():
    lists, references = task(2)
    with pytest.raises(UserError, match="no hypotheses"):
        optimise(Pool(references, Bleu()), START)
    with pytest.raises(UserError, match="no hypotheses"):
        tune(lambda _: [], [], START)
    with pytest.raises(UserError, match="not all zero"):
        tune(lambda _: lists, references, {"a": 0})
    with pytest.raises(UserError, match="zero for every feature"):
        tune(lambda _: lists, references, {"constant": 1, "misspelt": 1})
    with pytest.raises(UserError, match="1 n-best lists but references for 2"):
        tune(lambda _: lists[:1], references, START)
    with pytest.raises(UserError, match="not a number"):
        pooled([NBestList.of(["a"], ["f"], [[math.nan]])], references[:1])
    with pytest.raises(ValueError, match="bleu, ribes"):
        TuneSettings(metric="blue")


def test_loop_returns_the_best_weights_that_it_decoded_with():
    lists, references = task(size=200)
    decoded = []

    def decode(weights):
        decoded.append(weights)
        best = [np.argsort(-nbest.scores(weights))[:10] for nbest in lists]
        return [
            NBestList.of(map(nbest.hypothesis, rows), NAMES, nbest.features[rows])
            for nbest, rows in zip(lists, best, strict=True)
        ]

    result = tune(decode, references, START, TuneSettings(optimiser="mert", iterations=30, restarts=3))
    everything = pooled(lists, references)
    assert [step.weights for step in result.history] == decoded
    assert [step.score for step in result.history] == pytest.approx(list(map(everything.score, decoded)))
    assert everything.score(result.weights) == max(map(everything.score, decoded))
    assert everything.score(result.weights) > everything.score({"a": 100, "b": -1}) - 1
    assert len(decoded) < 30
    assert (result.history[0].pool_size, result.history[0].length_ratio) == (400, 1)
