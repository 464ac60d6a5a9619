import numpy as np
import pytest

from f2s.decode.nbest import NBestList
from f2s.tune.finish import Finish
from f2s.tune.metrics import Bleu
from f2s.tune.pool import Pool
from f2s.tune.risk import Expectation, optimise


@pytest.fixture
def pool():
    """The feature good tells the right words, with some noise."""
    rng, reference = np.random.default_rng(0), list("abcdefgh")
    pool, lists = Pool([[reference]] * 40, Bleu()), []
    for _ in range(40):
        right = rng.random((20, 8)) < 0.7
        features = np.column_stack([right.sum(1) + rng.normal(size=20) / 3, rng.normal(size=20), np.ones(20)])
        lists.append(
            NBestList.of(np.where(right, reference, "x").tolist(), ("good", "noise", "same"), features)
        )
    pool.add(lists)
    return pool


def test_the_gradient_is_that_of_the_score(pool):
    expectation, weights = (
        Expectation(*zip(*pool.tables(), strict=True), pool.metric),
        np.array([0.3, 1.0, 0.0]),
    )
    slopes = [
        (expectation.score(weights + step)[0] - expectation.score(weights - step)[0]) / 2e-5
        for step in 1e-5 * np.eye(3)
    ]
    assert expectation.score(weights)[1] == pytest.approx(slopes, rel=1e-3, abs=1e-6)


def test_it_finds_the_feature_that_matters(pool):
    found = optimise(pool, {"good": 0.2, "noise": 1, "same": 1})
    assert found.score > pool.score({"good": 1}) - 2
    assert found.weights["same"] > 0


def test_tuning_sees_words_and_capitals():
    nbest = NBestList.of([["¿", "uta", "￭naka", "@-@", "x"], [], ["￭a"]], (), [()] * 3)
    assert list(map(Finish()(nbest).hypothesis, range(3))) == [["¿", "Utanaka", "-", "x"], [], ["A"]]
    assert Finish(capitals=False, spaced=False)(nbest).hypothesis(0) == list("¿utanaka-x")
