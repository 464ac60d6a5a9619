"""The native products, against numpy's."""

import numpy as np
import pytest
from scipy.special import log_softmax

from f2s._native.products import EightBitMatrix, best_level

pytestmark = pytest.mark.skipif(not best_level(), reason="this processor has no 8-bit products")
LEVELS = range(1, best_level() + 1)


def layer(outputs, inputs, rows, level):
    random = np.random.default_rng(outputs)
    weights, bias = random.normal(size=(outputs, inputs)) / inputs**0.5, random.normal(size=outputs)
    return EightBitMatrix(weights, bias, level), weights, bias, random.normal(1, 1, (rows, inputs))


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(("outputs", "inputs", "rows"), [(1, 1, 1), (3, 7, 0), (64, 32, 97), (130, 501, 200)])
def test_a_product_is_near_the_exact_one_whatever_the_other_rows(level, outputs, inputs, rows):
    matrix, weights, bias, states = layer(outputs, inputs, rows, level)
    found = matrix.times(states)
    assert found == pytest.approx(states @ weights.T + bias, abs=0.12)
    assert np.array_equal(found[5:], matrix.times(states[5:]))


@pytest.mark.parametrize("level", LEVELS)
def test_the_largest_bytes_do_not_overflow(level):
    states = np.append(0, np.ones(4095))[None]
    found = EightBitMatrix(np.ones((2, 4096)) * [[1], [-1]], np.zeros(2), level).times(states)
    assert found[0] == pytest.approx([4095, -4095])


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("bounds", [[0, 2500], [0, 1, 2, 5, 64, 70, 1300, 2499, 2500]])
@pytest.mark.parametrize("scale", [1, 100])
def test_the_softmax_is_that_of_the_product_within_each_class(level, bounds, scale):
    matrix, _, _, states = layer(2500, 20, 250, level)
    random = np.random.default_rng(0)
    rows, words = random.integers(250, size=3000), np.append(range(100), random.integers(2500, size=2900))
    parts = np.split(matrix.times(scale * states), bounds[1:-1], axis=1)
    expected = np.hstack([log_softmax(part, 1) for part in parts])[rows, words]
    assert matrix.log_softmax(scale * states, rows, words, bounds) == pytest.approx(expected, abs=2e-4)


def test_a_wrong_shape_or_place_is_refused():
    matrix, _, _, states = layer(5, 4, 2, 1)
    with pytest.raises(ValueError, match="as wide as"):
        matrix.times(states.T)
    for row, word in (2, 0), (0, 5), (-1, 0):
        with pytest.raises(IndexError):
            matrix.log_softmax(states, [row], [word], [0, 5])
