import numpy as np
import pytest

from f2s.decode.nbest import NBestList
from f2s.tune.finish import Finish
from f2s.tune.loop import tune
from f2s.tune.metrics import Bleu
from f2s.tune.pool import Pool
from f2s.tune.risk import Expectation, optimise
from f2s.tune.settings import TuneSettings


def noisy_lists():
    """The feature good tells the right words, with some noise."""
    rng, reference = np.random.default_rng(0), list("abcdefgh")
    lists = []
    for _ in range(40):
        right = rng.random((20, 8)) < 0.7
        features = np.column_stack([right.sum(1) + rng.normal(size=20) / 3, rng.normal(size=20), np.ones(20)])
        lists.append(
            NBestList.of(np.where(right, reference, "x").tolist(), ("good", "noise", "same"), features)
        )
    return lists, [[reference]] * 40


@pytest.fixture
def pool():
    lists, references = noisy_lists()
    (pool := Pool(references, Bleu())).add(lists)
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
    for _ in range(4):
        found = optimise(pool, found)
    assert pool.score(found) > pool.score({"good": 1}) - 2
    assert found["same"] > 0


def test_tuning_sees_words_and_capitals():
    nbest = NBestList.of([["¿", "uta", "￭naka", "@-@", "x"], [], ["￭a"]], (), [()] * 3)
    assert list(map(Finish()(nbest).hypothesis, range(3))) == [["¿", "Utanaka", "-", "x"], [], ["A"]]
    assert Finish(capitals=False, spaced=False)(nbest).hypothesis(0) == list("¿utanaka-x")


def test_the_prior_holds_the_weights_near_their_start(pool):
    start = {"good": 0.2, "noise": 1, "same": 1}
    assert 0.2 / 2.2 < optimise(pool, start, start)["good"] < optimise(pool, start)["good"]


def searching(log, name):
    """Each search finds more of the lists."""
    lists, _ = noisy_lists()

    def decode(weights):
        log.append(name)
        best = [np.argsort(-nbest.scores(weights))[: 5 + len(log)] for nbest in lists]
        return [
            NBestList.of(map(nbest.hypothesis, rows), nbest.names, nbest.features[rows])
            for nbest, rows in zip(lists, best, strict=True)
        ]

    return decode


def test_the_last_iterations_search_as_translation_does():
    log, start = [], {"good": 1, "noise": 1}
    result = tune(searching(log, "full"), noisy_lists()[1], start, quickly=searching(log, "quick"))
    assert log == ["quick"] * 6 + ["full"] * 2
    assert result.weights == result.history[-1].weights
    assert result.history[-1].score > result.history[0].score


def test_seeds_differ_and_a_feature_can_be_left_out():
    def tuned(**settings):
        start = {"good": 1, "noise": 1, "same": 1}
        return tune(searching([], ""), noisy_lists()[1], start, TuneSettings(**settings)).weights

    assert tuned(seed=2) == tuned(seed=2) != tuned(seed=3)
    assert tuned(leave_out="noise")["noise"] == 0 != tuned()["noise"]


def test_it_moves_from_the_corner_of_the_brevity_penalty():
    """The output is exactly as long as the references, and the better hypotheses are a little shorter."""
    rng, lists, references = np.random.default_rng(0), [], []
    for _ in range(200):
        size = int(rng.integers(10, 30))
        words = [f"w{at}" for at in range(size)]
        hypotheses = [["x", "x", *words[2:]], words[1:], [*words, "x"], ["x", "x", *words[2:], "x"]]
        extra = int(rng.integers(-3, 4))
        lists.append(NBestList.of(hypotheses, ("f", "good"), [[1, 0], [0, 1], [0, 1], [0, 0]]))
        references.append([words[: size + min(extra, 0)] + ["y"] * extra])
    (pool := Pool(references, Bleu())).add(lists)
    totals = Bleu().corpus_statistics([one.hypothesis(0) for one in lists], references).sum(axis=0)
    totals[-1] = totals[4]
    assert optimise(pool, {"f": 1, "good": 0}, totals=totals)["good"] > 0.1
