import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.text.lines import read_lines
from f2s.tune.metrics import Bleu, Ribes, parse_metric

hypotheses = st.lists(st.sampled_from("aabbcxy"), max_size=12)
references = st.lists(st.sampled_from("aabbcd"), max_size=12)


def nbest(sentences):
    return NBestList.of(sentences, (), [()] * len(sentences))


def plain_ribes(hypothesis, reference):
    def starts(ngram, words):
        return [i for i in range(len(words)) if words[i : i + len(ngram)] == ngram]

    def place(i):
        for width in range(len(hypothesis)):
            for begin in i - width, i:
                ngram = hypothesis[begin : begin + width + 1]
                whole = begin >= 0 and len(ngram) == width + 1
                if whole and len(starts(ngram, hypothesis)) == len(starts(ngram, reference)) == 1:
                    return [starts(ngram, reference)[0] + i - begin]
        return []

    order = [position for i in range(len(hypothesis)) for position in place(i)]
    if len(order) < 2 and not len(order) == len(reference) == 1:
        return 0
    kendall = np.mean([a < b for a, b in combinations(order, 2)] or [1])
    brevity = min(1, math.exp(1 - len(reference) / len(hypothesis)))
    return kendall * (len(order) / len(hypothesis)) ** 0.25 * brevity**0.1


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("a b c d", "b a c d", 83.3333),
        ("a b c d", "a b", 90.4837),
        ("a", "a x", 84.0896),
        ("a b", "a x", 0),
        ("the cat saw the dog", "the dog saw the cat", 20),
        ("b a c a", "c b a", 32.2405),
        ("a b a", "b a", 95.1229),
        ("a b", "", 0),
        ("", "a b", 0),
        ("a b", "A B", 0),
    ],
)
def test_ribes_examples(reference, hypothesis, expected):
    statistics = Ribes().statistics(nbest([hypothesis.split()]), [reference.split()])
    assert Ribes().score(statistics) == pytest.approx([expected], abs=1e-4)


@settings(max_examples=300)
@given(st.lists(hypotheses, max_size=5), st.lists(references, min_size=1, max_size=3))
def test_ribes_follows_its_definition(sentences, theirs):
    expected = [max(plain_ribes(sentence, reference) for reference in theirs) for sentence in sentences]
    assert Ribes().statistics(nbest(sentences), theirs)[:, 0] == pytest.approx(expected)


def test_ribes_equals_ntts_script(shared):
    folder = shared / "reference/tanaka-ja-en"
    output = [line.split(" ||| ")[1].split() for line in read_lines(folder / "test.best")]
    theirs = [[line.split()] for line in read_lines(shared / "data/tanaka/test.en.xz")]
    expected = list(map(float, read_lines(folder / "test.ribes")))
    assert Ribes().corpus_statistics(output, theirs)[:, 0] == pytest.approx(expected, abs=1e-6)


@settings(max_examples=200)
@given(st.lists(hypotheses, max_size=5), st.lists(references, min_size=1, max_size=3))
def test_bleu_equals_sacrebleu(sentences, theirs):
    oracle = BLEU(tokenize="none")
    expected = [oracle.corpus_score([" ".join(s)], [[" ".join(r)] for r in theirs]).score for s in sentences]
    assert Bleu().score(Bleu().statistics(nbest(sentences), theirs)) == pytest.approx(expected)


@pytest.mark.parametrize("text", ["0.25*bleu+0.75*ribes", " 3 * RIBES + bleu ", ".5*bleu+ribes+.5*ribes"])
def test_weighted_sum(text):
    def score(metric):
        return metric.score(metric.statistics(nbest(["abcdef", "abdcef", ""]), [list("abcdeg")]))

    assert score(parse_metric(text)) == pytest.approx(0.25 * score(Bleu()) + 0.75 * score(Ribes()))


@pytest.mark.parametrize("text", ["blue", "", "bleu+", "0.5*bleu+0.5*rbies", "-1*bleu", "bleu*2", "nan*bleu"])
def test_a_bad_metric_lists_the_valid_ones(text):
    with pytest.raises(UserError, match="bleu, ribes"):
        parse_metric(text)


def test_refusals():
    with pytest.raises(UserError, match="always 0"):
        parse_metric("0*bleu")
    with pytest.raises(UserError, match="no reference"):
        Bleu().statistics(nbest(["a"]), [])


@pytest.mark.parametrize("text", ["chrf++ + length", "chrf+++length", "length+chrF++", "chrf+length"])
def test_a_sum_may_have_chrf_plus_plus(text):
    assert parse_metric(text).size == (26 if "++" in text else 20)
