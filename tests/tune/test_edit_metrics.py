import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF, TER

from f2s.text.lines import read_lines
from f2s.tune.metrics import Bleu, Chrf, Length, Ter, parse_metric

sentences = st.lists(st.sampled_from(["a", "b", "ab", "猫", "A", "😀b"]), max_size=12)
corpora = st.lists(st.tuples(sentences, sentences, sentences), min_size=1, max_size=3)


def totals(metric, rows):
    return metric.corpus_statistics([row[0] for row in rows], [row[1:] for row in rows]).sum(axis=0)


def assert_as_sacrebleu(rows):
    output, *references = ([" ".join(words) for words in column] for column in zip(*rows, strict=True))
    ter = TER(case_sensitive=True).corpus_score(output, references)
    assert totals(Ter(), rows) == pytest.approx([ter.num_edits, ter.ref_length])
    assert Ter().value(totals(Ter(), rows)) == pytest.approx(ter.score)
    assert Chrf().score(totals(Chrf(), rows)) == pytest.approx(CHRF().corpus_score(output, references).score)


@given(corpora)
def test_chrf_and_ter_equal_sacrebleu(rows):
    assert_as_sacrebleu(rows)


@pytest.mark.parametrize(("ours", "theirs", "words"), [(70, 60, 40), (2, 130, 9), (90, 5, 9), (30, 30, 3)])
def test_also_where_its_band_and_its_limit_on_tries_matter(ours, theirs, words):
    rng = random.Random(0)
    assert_as_sacrebleu([[[str(rng.randrange(words)) for _ in range(n)] for n in (ours, theirs)]])


def test_also_on_real_output(shared):
    output = [line.split(" ||| ")[1] for line in read_lines(shared / "reference/tanaka-ja-en/test.best")]
    references = read_lines(shared / "data/tanaka/test.en.xz")
    assert_as_sacrebleu(
        [(ours.split(), theirs.split()) for ours, theirs in zip(output, references, strict=True)]
    )


@given(corpora)
def test_length_counts_as_bleu_does(rows):
    assert list(totals(Length(), rows)) == list(totals(Bleu(), rows)[[4, 8]])


def test_length_is_best_at_the_references():
    scores = parse_metric("length").score(np.array([[0, 100], [95, 100], [100, 100], [102, 100]]))
    assert scores == pytest.approx([0, 93.8, 100, 99], abs=0.05)
