from dataclasses import replace

import pytest

from f2s.analysis import breakdown
from f2s.analysis.faults import faults_of
from f2s.tune.compare import Systems, runs_of
from f2s.tune.score import Outputs, score_corpus
from f2s.tune.tokens import Scoring

REFERENCE = ["the cat sat on the mat", "a dog barked", "the end " * 6]
OUTPUTS = [
    ["the cat sat on a rug", "a dog barked", "the end"],
    ["the cat sat on the mat", "a cat mewed", "the end " * 6],
    ["the cat sat on the mat", "a dog mewed", "the end " * 6],
]


@pytest.fixture(scope="module")
def systems():
    outputs = Outputs(OUTPUTS, [REFERENCE], Scoring("en"))
    return Systems(outputs, runs_of(["old", "new", "new"]), outputs.measures(["bleu"]))


def test_a_group_scores_as_its_lines_would_alone(systems):
    assert breakdown.by_length(systems) == {"0 to 9": [0, 1], "10 to 19": [2]}
    groups = breakdown.by_label(["pets\tshort", " pets", ""])
    assert groups == {"pets": [0, 1], "short": [0]}
    pets, _ = breakdown.scores_in(systems, "bleu", groups)
    old, *new = (score_corpus(lines[:2], [REFERENCE[:2]], "en", False).bleu for lines in OUTPUTS)
    assert (pets.size, *pets.values) == pytest.approx((2, old, sum(new) / 2))


def test_word_accuracy_is_the_f_measure_in_each_band(systems):
    unseen, common = breakdown.Matches(systems).by_frequency({"the": 500, "end": 100})
    assert (unseen.name, unseen.size, common.name, common.size) == ("0", 7, "100 to 999", 14)
    assert unseen.values == pytest.approx([200 * 6 / (7 + 8), (200 * 5 / 14 + 200 * 6 / 14) / 2])
    assert common.values == pytest.approx([200 * 3 / (14 + 3), 100])


def test_the_ngrams_that_favour_each_system(systems):
    old, new = breakdown.Matches(systems).favouring("new")
    assert not old and new[0] == (("the", "end", "the", "end"), 0, 5)
    assert ("end", "the") not in [one.words for one in new]  # It has the same counts as a longer one.
    swapped = replace(systems, runs={"new": [1, 2], "old": [0]})
    assert breakdown.Matches(swapped).favouring("old")[0][0] == (("the", "end", "the", "end"), 5, 0)


@pytest.mark.parametrize(
    ("source", "reference", "output", "expected"),
    [
        ("猫", "A cat.", " ", ["empty"]),
        ("", "", "", []),
        ("猫が三匹いる。", "Cats.", "猫が三匹 いる。", ["copied"]),
        ("iPhone", "iPhone", "iPhone", []),
        ("猫", "There is a cat on the mat by the door.", "A cat.", ["short"]),
        ("猫", "A cat.", "A cat, a cat, a cat, a cat, a cat.", ["long"]),
        ("２４日に", "On the 24th.", "On the 25th.", ["numbers"]),
        ("２４日に", "On the 24th.", "On Friday.", ["numbers"]),
        ("十月に", "In October.", "In October 2019.", ["numbers"]),
        ("３匹", "3 cats.", "Three cats.", []),
        ("１日に", "On the 1st.", "On the first day.", []),
        ("150万円", "1.5 million yen.", "1,500,000 yen.", []),
        ("150万円", "1.5 million yen.", "15 million yen.", ["numbers"]),
        ("令和2年", "In 2020.", "In Reiwa 2.", []),
    ],
)
def test_faults(source, reference, output, expected):
    assert list(faults_of(source, [reference], output, "en")) == expected
