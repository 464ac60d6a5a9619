import random

import pytest

from f2s.decode.decoder import Decoder
from f2s.decode.marks import Mark, Topic
from f2s.decode.settings import SearchSettings
from f2s.lm.estimate import train_lm
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser
from f2s.text.lines import write_lines

TREE = Forest.from_penn("(X (X (X x) (X x)) (X (X x) (X (X y) (X z))))")


@pytest.fixture(scope="module")
def decoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bonuses")
    words = [f'X ( "x" ) ||| {target} ||| p=1' for target in ('"a"', '"b"', '"a" "b" "a" "a"', "")]
    orders = [f"X ( x0:X x1:X ) ||| {target} ||| p=1" for target in ("x0 x1", 'x1 "b" x0')]
    write_lines(folder / "rules", words + orders)
    train_lm(["a b"], folder / "lm.bin")
    return Decoder(folder / "rules", folder / "lm.bin", SearchSettings(beam=1000), weighted=["memory"])


def ngrams(words):
    return [" ".join(words[at : at + size]) for size in (1, 2, 3, 4) for at in range(len(words) - size + 1)]


@pytest.mark.parametrize("seed", range(10))
def test_the_feature_is_the_sum_over_the_outputs_ngrams(decoder, seed):
    rng = random.Random(seed)
    values = {ngram: rng.randint(1, 9) for ngram in ngrams(rng.choices("aabbyz", k=12))}
    lines = "-2 \n" + "".join(f"{value} {ngram}\n" for ngram, value in values.items())
    (found,) = decoder.decode(decoder.match([TREE], bonuses=[lines]), {"lm": 1, "memory": 0.1}, 300)
    assert len(found.nbest) > 100
    for at, value in enumerate(found.nbest.features[:, decoder.features.index("memory")]):
        words = found.nbest.hypothesis(at)
        assert value == sum(values.get(ngram, 0) for ngram in ngrams(words)) - 2 * len(words)


def test_ordered_words_are_never_swapped(decoder):
    def orders(topic):
        marks = {3: Mark([["y"]], topic=topic), 4: Mark([["z"]], topic=topic)}
        (found,) = decoder.decode(decoder.match([TREE], [marks]), {"lm": 1}, 1000)
        return {
            (words := found.nbest.hypothesis(at)).index("y") < words.index("z")
            for at in range(len(found.nbest))
        }

    assert (orders(Topic.NONE), orders(Topic.ORDER)) == ({True, False}, {True})


def test_the_parser_keeps_a_bracket_that_it_would_cross():
    words, parser = ["I", "saw", "the", "old", "temple", "."], Parser.for_language("en")
    for brackets, expected in ([], False), ([(1, 3)], True):
        (tree,) = parser.parse([words], brackets=[brackets])
        assert any(node[1:3] == (1, 3) for node in tree.binarised().nodes) is expected
