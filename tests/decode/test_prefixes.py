"""Search from left to right, against the whole list that test_decoder.py checks by brute force."""

import pickle
import random

import numpy as np
import pytest

from f2s._native.decode import PrefixSearch
from f2s.decode.decoder import Decoder, as_list
from f2s.text.lines import write_lines

from .test_decoder import EXHAUSTIVE, WEIGHTS, lm_path, random_forest, random_rules, rule_text  # noqa: F401


def gain(words):
    """Of the last word, or of the end. It depends on all before it."""
    return random.Random(" ".join(words)).uniform(-1, 1)


def searched(hypergraph, size, width, gain):
    search, prefixes = PrefixSearch(hypergraph, size, width), [()]
    while prefixes:
        words = [*hypergraph.words, "."]
        ways = [(*prefixes[at], words[word]) for at, word in zip(search.prefixes, search.words, strict=True)]
        prefixes = [ways[at] for at in search.advance(np.array(list(map(gain, ways)), np.float32))]
        assert len(set(prefixes)) == len(prefixes) <= size
    return search.found(10**6)


@pytest.fixture(params=range(30))
def case(request, tmp_path, lm_path):  # noqa: F811
    rng = random.Random(request.param)
    forest = random_forest(rng, rng.randint(1, 3))
    rules = random_rules(rng, forest.nodes) | {'Z ( "z" )': {("z",): 0}}
    write_lines(tmp_path / "rules", (rule_text(s, t, value) for s in rules for t, value in rules[s].items()))
    decoder = Decoder(tmp_path / "rules", lm_path, EXHAUSTIVE)
    return decoder, decoder.match([forest])


def test_a_wide_search_finds_every_translation_once_with_its_best_derivation(case):
    decoder, graphs = case
    (whole,) = decoder.decode(graphs, WEIGHTS, 100_000, density=10**6)
    scores = {tuple(whole.nbest.hypothesis(at)): one for at, one in enumerate(whole.nbest.scores(WEIGHTS))}
    found = searched(pickle.loads(pickle.dumps(whole.hypergraph)), 10**6, 1e6, gain)
    nbest = as_list(found, decoder.features)
    strings = [tuple(nbest.hypothesis(at)) for at in range(len(nbest))]
    assert sorted(strings) == sorted(scores)
    assert nbest.scores(WEIGHTS) == pytest.approx([scores[one] for one in strings], abs=1e-4)
    gains = [sum(gain((*one, ".")[: end + 1]) for end in range(len(one) + 1)) for one in strings]
    assert found.scores == pytest.approx(nbest.scores(WEIGHTS) - whole.score + gains, abs=1e-4)
    assert (np.diff(found.scores) <= 0).all()

    texts = []
    for rule in decoder.explain(graphs[0], WEIGHTS, found.paths[-1]):
        parts = (texts[rule.children[int(s[1:])]] if s[0] == "x" else [s[1:-1]] for s in rule.target.split())
        texts.append([word for part in parts for word in part])
    assert tuple(texts[-1]) == strings[-1]


def test_the_narrowest_search_of_the_smallest_hypergraph_finds_the_decoders_best(case):
    decoder, graphs = case
    (best,) = decoder.decode(graphs, WEIGHTS, density=1)
    found = searched(best.hypergraph, 1, 0, lambda _: 0)
    assert as_list(found, decoder.features).scores(WEIGHTS)[0] == pytest.approx(best.score, abs=1e-4)
