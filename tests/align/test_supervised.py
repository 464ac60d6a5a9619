import json
import random
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s._native import supervised as native
from f2s.align.aligner import align_corpus
from f2s.align.links import accuracy, format_links, read_links
from f2s.align.supervised.aligner import align_supervised, load_model
from f2s.align.supervised.gold import read_gold_links
from f2s.align.supervised.model import SHIPPED_MODEL
from f2s.align.supervised.projection import overlaps, project
from f2s.align.supervised.words import describe_words
from f2s.errors import UserError
from f2s.syntax.forests import Forest
from f2s.syntax.parser import Parser
from f2s.text.lines import read_lines, split_tokens, write_lines


def features(links, rows, columns):
    """As align/supervised/search.hpp defines them, where both trees branch to the right."""

    def partners(words):
        return sorted({j for i, j in links if i in words})

    def gaps(places):
        return sum(b - a > 1 for a, b in pairwise(places))

    joins = [(partners([i]), partners(range(i + 1, rows))) for i in range(rows - 1)]
    joins = [(a, b) for a, b in joins if a and b]
    nodes = {(i,) for i in range(rows)} | {tuple(range(i, rows)) for i in range(rows)}
    spans = [(node, partners(node)) for node in nodes if partners(node)]
    return [
        len(links),
        len({i for i, _ in links}),
        len({j for _, j in links}),
        sum(gaps(partners([i])) for i in range(rows)),
        sum(gaps(sorted(i for i, j in links if j == column)) for column in range(columns)),
        sum(a[0] <= b[-1] and b[0] <= a[-1] for a, b in joins),
        sum(a[-1] + 1 == b[0] or b[-1] + 1 == a[0] for a, b in joins),
        sum(max(a + b) in (min(a + b), columns - 1) for a, b in joins),
        sum(any(i not in node and span[0] <= j <= span[-1] for i, j in links) for node, span in spans),
    ]


@given(st.integers(1, 3), st.integers(1, 3), st.integers(0, 10**6))
def test_search_equals_brute_force(rows, columns, seed):
    rng = np.random.default_rng(seed)
    scores = rng.uniform(-0.5, 0.5, (rows, columns)).astype(np.float32)
    weights = rng.uniform(-0.2, 0.2, native.SEARCH_FEATURES)
    words = describe_words({"a": 1}, "en")
    sides = [native.Sentence(words, " ".join("a" * n), Forest.flat(["a"] * n)) for n in (rows, columns)]
    ((links, found),) = native.search([native.Pair(*sides, scores, scores)], [scores], 0, weights, 1000)

    def total(links):
        return sum(scores[link] for link in links) + weights @ features(links, rows, columns)

    cells = list(product(range(rows), range(columns)))
    subsets = (
        [cell for cell, on in zip(cells, mask, strict=True) if on]
        for mask in product((0, 1), repeat=len(cells))
    )
    assert found == features(links, rows, columns)
    assert total(links) == pytest.approx(max(map(total, subsets)), abs=1e-5)


def test_links_carry_over_to_other_word_boundaries():
    source = overlaps(["京都", "御所", "を", "見", "た"], ["京都御所", "を", "見た"])
    target = overlaps(["saw", "kyoto-gosho"], ["Saw", "Kyoto", "@-@", "Gosho"])
    assert (source, target) == ([[0], [0], [1], [2], [2]], [[0], [1, 2, 3]])
    links = project([(0, 1), (1, 1), (3, 0), (4, 0)], source, target, np.ones((3, 4), np.float32))
    assert links == [(0, 1), (0, 2), (0, 3), (2, 0)]


def test_the_shipped_model_beats_the_unsupervised_aligner_in_either_direction(shared):
    folder = shared / "data/alignments"
    texts = {lang: list(read_lines(folder / f"kftt.test.{lang}"))[:200] for lang in ("ja", "en")}
    trees = {lang: Parser.for_language(lang).parse(list(map(split_tokens, texts[lang]))) for lang in texts}
    gold = list(read_links(folder / "kftt.test.align"))[:200]
    for src, trg in ("ja", "en"), ("en", "ja"):
        wanted = gold if src == "ja" else [[(j, i) for i, j in links] for links in gold]
        found = align_supervised(texts[src], texts[trg], trees[src], trees[trg], (src, trg))
        assert accuracy(found, wanted).aer < accuracy(align_corpus(texts[src], texts[trg]), wanted).aer - 10


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Gold links with a convention that no counts can show: `the` goes with its noun."""
    folder, rng = tmp_path_factory.mktemp("gold"), random.Random(0)
    nouns = {"寺": "temple", "川": "river", "本": "book", "山": "mountain", "犬": "dog", "猫": "cat"}
    rows = [rng.sample(sorted(nouns), 2) for _ in range(200)]
    write_lines(folder / "ja", (f"{a} は {b} を 見 た 。" for a, b in rows))
    write_lines(folder / "en", (f"the {nouns[a]} saw the {nouns[b]} ." for a, b in rows))
    write_lines(
        folder / "links", [format_links([(0, 0), (0, 1), (2, 3), (2, 4), (4, 2), (5, 2), (6, 5)])] * 200
    )
    return folder


def test_the_commands_learn_a_users_convention(f2s, files, tmp_path):
    pair, languages = (files / "ja", files / "en"), ("--src", "ja", "--trg", "en")
    f2s("train-aligner", *pair, files / "links", *languages, "--corpus", *pair, "-o", tmp_path / "model")
    f2s("align-supervised", *pair, *languages, "--model", tmp_path / "model", "-o", tmp_path / "found")
    scored = f2s("score-links", tmp_path / "found", "--gold", files / "links", "--json").stdout
    unsupervised = align_corpus(*(list(read_lines(path)) for path in pair))
    assert json.loads(scored)["aer"] < 3 < 15 < accuracy(unsupervised, read_links(files / "links")).aer


def test_mistakes_are_named(f2s, files, tmp_path):
    write_lines(tmp_path / "links", ["0-0", "0-6"] * 100)
    pair = files / "ja", files / "en"
    options = "--src", "ja", "--trg", "en", "--corpus", *pair, "-o", tmp_path / "model"
    assert (
        "line 2: the link 0-6" in f2s("train-aligner", *pair, tmp_path / "links", *options, fails=True).stderr
    )
    with pytest.raises(UserError, match="aligns ja and en, not ja and zh"):
        load_model(SHIPPED_MODEL, ("ja", "zh"))
    (tmp_path / "model").write_bytes(SHIPPED_MODEL.read_bytes()[:9999])
    with pytest.raises(UserError, match="truncated"):
        load_model(tmp_path / "model", ("ja", "en"))
    with pytest.raises(UserError, match=r"sentence 1: expected a parse of its 2 tokens"):
        list(
            align_supervised(
                ["寺 だ"],
                ["temple"],
                [Forest.from_penn("(ROOT (N 寺))")],
                [Forest.flat(["temple"])],
                ("ja", "en"),
            )
        )


def test_possible_gold_links_are_neither_wrong_nor_missed(f2s, tmp_path):
    (tmp_path / "gold").write_text("0-0 1?1 2p2 3-3\n")
    (tmp_path / "found").write_text("0-0 1-1 4-4\n")
    result = f2s("score-links", tmp_path / "found", "--gold", tmp_path / "gold")
    assert result.stdout == "precision 66.67, recall 50.00, AER 40.00\n"
    assert read_gold_links(tmp_path / "gold", (["a b c d"], ["a b c d"]), "source") == [[(0, 0), (3, 3)]]
