import numpy as np
import pytest

from f2s.decode.nbest import NBestList
from f2s.tune.loop import tune
from f2s.tune.settings import TuneSettings

NAMES = ("errors", "length", "noise", "constant")
REFERENCE = list("abcdefghijkl")


def lists(seed):
    """Hypotheses with some words spoilt or dropped. One feature hints at how many are spoilt."""
    rng, result = np.random.default_rng(seed), []
    for _ in range(40):
        hypotheses = [
            [word if rng.random() > 0.25 else "?" for word in REFERENCE[: rng.integers(6, 13)]]
            for _ in range(30)
        ]
        rows = [
            [words.count("?") + rng.normal(0, 0.5), len(words), rng.normal(0, 100), 7] for words in hypotheses
        ]
        result.append(NBestList.of(hypotheses, NAMES, rows))
    return result


def tuned(optimiser, metric="bleu", seed=1):
    def decode(weights):
        orders = [(one, np.argsort(-one.scores(weights))) for one in lists(0)]
        return [NBestList.of(map(one.hypothesis, order), NAMES, one.features[order]) for one, order in orders]

    settings = TuneSettings(optimiser=optimiser, metric=metric, seed=seed)
    start = {"errors": 0.1, "length": 0.1, "noise": 0.01, "constant": 0.79}
    return tune(decode, [[REFERENCE]] * 40, start, settings)


@pytest.mark.parametrize("optimiser", ["pro", "mira"])
@pytest.mark.parametrize("metric", ["bleu", "ter"])
def test_it_finds_weights_about_as_good_as_merts(optimiser, metric):
    result, mert = tuned(optimiser, metric), tuned("mert", metric)
    best, goal = (max(step.score for step in one.history) for one in (result, mert))
    assert result.history[0].score + 15 < goal - 4 < best
    assert result.weights["errors"] < 0 < result.weights["length"]
    assert result.weights["constant"] == pytest.approx(0.79)


@pytest.mark.parametrize("optimiser", ["pro", "mira"])
def test_the_seed_decides_the_result(optimiser):
    assert tuned(optimiser) == tuned(optimiser) != tuned(optimiser, seed=2)


def test_the_length_term_holds_the_length_that_ribes_gives_away():
    def ratio(metric):
        return max(tuned("mert", metric).history, key=lambda step: step.score).length_ratio

    assert ratio("ribes") < 0.96 < 0.98 < ratio("ribes+length")
