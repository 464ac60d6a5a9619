"""Networks that search the decoder's hypergraph."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from f2s.decode.decoder import Decoder
from f2s.decode.marks import Mark
from f2s.decode.settings import SearchSettings
from f2s.lm.estimate import train_lm
from f2s.rerank.manifest import Tuned
from f2s.rerank.memo import Memo
from f2s.rerank.models import Models
from f2s.rerank.reranker import Reranker
from f2s.syntax.forests import Forest
from f2s.text.lines import write_lines

WEIGHTS = {"lm": 0.01, "wrong": 0.1}
SOURCES = [["s1", "s3", "s5", "s7", "s9"], [], ["s2"], ["s4", "s6"]]


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    """It likes the next number better than the right one."""
    folder = tmp_path_factory.mktemp("decoder")
    rules = (f'X ( "s{n}" ) ||| "t{n + step}" ||| wrong={step}' for n in range(11) for step in (0, 1))
    write_lines(folder / "rules", rules)
    train_lm((f"t{n}" for n in range(12)), folder / "lm.arpa")
    return Decoder(folder / "rules", folder / "lm.arpa", SearchSettings(beam=1000))


def reranker_of(trained, **weights):
    reranker = Reranker(
        Models(trained, "cpu", dtype=torch.float32, unused={"lm", "backward", "inverse"} - {*weights})
    )
    reranker.nbest, reranker.beam, last = 2, 32, {"decoder": 1, "length": 0.5, **weights}
    reranker.tuned = Tuned(
        nbest=2, shortlist=50, decoder=WEIGHTS, stages={"lm": {"decoder": 1}, "forward": last, "all": last}
    )
    return reranker


def decoded(decoder, size, marks=()):
    return decoder.decode(decoder.match(list(map(Forest.flat, SOURCES)), marks), WEIGHTS, size, density=100)


@pytest.mark.parametrize("weights", [{"forward": 1}, {"lm": 2, "forward": 0.3}])
def test_search_finds_what_rescoring_every_translation_would(trained, decoder, weights):
    reranker, whole = reranker_of(trained, **weights), [one.nbest for one in decoded(decoder, 100)]
    assert len(whole[0]) == 32
    lists, rankings = reranker.choose(SOURCES, decoded(decoder, 2), 1)
    for found, ranking, nbest, expected in zip(
        lists, rankings["all"], whole, reranker.rankings(SOURCES, whole)["all"], strict=True
    ):
        assert found.nbest.hypothesis(ranking.ranks[0]) == nbest.hypothesis(expected.ranks[0])
        assert ranking.scores[0] == pytest.approx(expected.scores[0], abs=1e-3)
    assert rankings["all"][0].ranks[0] >= 2 and np.all(rankings["lm"][0].ranks < 2)


def test_search_notes_each_networks_own_score(trained, decoder):
    reranker, memo = reranker_of(trained, lm=2, forward=0.3), Memo()
    lists = [one.nbest for one in reranker.search(SOURCES, decoded(decoder, 1), memo)]
    for scorer in reranker.scorers:
        expected = np.concatenate(scorer.score(SOURCES[2:], lists[2:]))
        nothing = SimpleNamespace(
            name=scorer.name, score=lambda _, lists: [np.zeros(len(one)) for one in lists]
        )
        assert np.concatenate(memo.score(nothing, SOURCES[2:], lists[2:])) == pytest.approx(
            expected, abs=1e-4
        )


def test_search_keeps_a_marked_word(trained, decoder):
    found = reranker_of(trained, forward=0.03).search(
        SOURCES, decoded(decoder, 1, [{2: Mark([["TERM"]])}, {}, {}, {}]), Memo()
    )
    assert len(nbest := found[0].nbest) > 1 and {nbest.hypothesis(at)[2] for at in range(len(nbest))} == {
        "TERM"
    }
