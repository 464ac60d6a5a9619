from itertools import product

import pytest
import torch

from f2s.neural.pointer import Cursor, Pointer
from f2s.neural.rewriter import Direction, Rewriter
from f2s.neural.sentences import END, UNKNOWN, Sentences
from f2s.restyle.search import search
from f2s.restyle.settings import FormalitySettings

SIZE = 5
GIVEN = [[2, 9, 3, 9, 7], [4], [3, 3, 2]]
DIRECTION = Direction(0, 1)


@pytest.fixture(params=["lstm", "transformer"])
def network(request):
    torch.manual_seed(0)
    return (
        Rewriter([3] * SIZE, FormalitySettings(cell=request.param, width=16, layers=2), 1)
        .eval()
        .requires_grad_(False)
    )


def test_step_by_step_gives_the_probabilities_of_training(network):
    outputs = [[9, 4, 7, 2], [4, 4], [2]]
    together = network(Sentences.of(GIVEN), Sentences.of(outputs), DIRECTION).tolist()
    for given, output, expected in zip(GIVEN, outputs, together, strict=True):
        source = network.encode(Sentences.of([given]), DIRECTION)
        progress, total = network.start(source), 0
        for previous, word in zip([END, *output], [*output, END], strict=True):
            prediction, progress = network.decode(source, torch.tensor([[previous]]), progress)
            shares = network.distribution(source, prediction)[0, 0]
            assert float(shares.sum()) == pytest.approx(1, abs=1e-5)
            total += shares[word if word < SIZE else SIZE + given.index(word)].log()
        assert float(total) == pytest.approx(expected, abs=1e-4)


def test_a_wide_beam_finds_what_brute_force_does(network):
    def three_words(written):
        return torch.arange(SIZE) > UNKNOWN if written.shape[1] < 3 else torch.arange(SIZE) == END

    every = list(map(list, product([2, 3, 4], repeat=3)))
    found = search(network, Sentences.of(GIVEN), DIRECTION, 27, three_words).rows()
    for given, output in zip(GIVEN, found, strict=True):
        assert output == every[network(Sentences.of([given] * 27), Sentences.of(every), DIRECTION).argmax()]


@pytest.mark.parametrize("bias", [-50, 50])
def test_free_search_ends_and_is_never_empty(network, bias):
    network.gate.bias.fill_(50)
    network.softmax.bias[END] = bias
    for given, output in zip(GIVEN, search(network, Sentences.of(GIVEN), DIRECTION, 3).rows(), strict=True):
        assert 0 < len(output) <= 5 + 1.5 * len(given)
        assert UNKNOWN not in output


def test_each_style_has_its_own_outer_layers(network):
    assert [[len(depth) for depth in stack] for stack in (network.encoder, network.decoder)] == [
        [2, 1],
        [1, 2],
    ]
    given = Sentences.of(GIVEN)
    before = [network(given, given, Direction(style, 0)) for style in (0, 1)]
    network.encoder[0][1].norm.weight.mul_(3)
    assert [torch.equal(network(given, given, Direction(style, 0)), before[style]) for style in (0, 1)] == [
        True,
        False,
    ]


def test_the_cursor_follows_copying_and_counts_the_words_between():
    words, cursor, trail = (
        torch.tensor([[5, 6, 7, 5, 8, END]]),
        Cursor(torch.tensor([0]), torch.tensor([0])),
        [],
    )
    for word in END, 5, 9, 9, 7, 5, 8:
        cursor = cursor.after(torch.tensor([word]), words, Pointer(8).looks)
        trail.append((int(cursor.place), int(cursor.misses)))
    assert trail == [(0, 0), (1, 0), (1, 1), (1, 2), (3, 0), (4, 0), (5, 0)]
