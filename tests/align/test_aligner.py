import logging
import random
from dataclasses import astuple

import numpy as np
import pytest

from f2s.align import units
from f2s.align.aligner import Aligner, align_corpus
from f2s.align.links import accuracy, format_links, parse_links
from f2s.align.settings import AlignSettings
from f2s.errors import UserError
from f2s.text.lines import read_lines, write_lines
from f2s.text.units import form
from f2s.workers import Workers


def cipher(size, noise=0.0):
    """A language with its halves swapped and an article added, and its true links."""
    rng = random.Random(0)
    source, target, gold = [], [], []
    for _ in range(size):
        words = rng.sample(range(100), rng.randint(2, 20))
        half = len(words) // 2
        order = [*range(half, len(words)), None, *range(half)]
        other = [rng.randrange(100) if rng.random() < noise else word for word in words]
        source.append(" ".join(str(word) for word in words))
        target.append(" ".join("the" if i is None else str(1000 + other[i]) for i in order))
        gold.append(sorted((i, j) for j, i in enumerate(order) if i is not None))
    return source, target, gold


def test_learns_a_cipher():
    source, target, gold = cipher(500)
    assert accuracy(align_corpus(source, target), gold).aer < 3


def test_same_bytes_for_any_thread_count():
    source, target, _ = cipher(2100, noise=0.3)
    results = [
        b"".join(
            p.of_source.tobytes() + p.of_target.tobytes()
            for p in Aligner(source, target, workers=Workers(n)).posteriors()
        )
        for n in (1, 2, 5)
    ]
    assert results[0] == results[1] == results[2]


def test_symmetrisations_follow_their_definitions():
    source, target, _ = cipher(400, noise=0.6)
    methods = "intersection", "grow-diag", "grow-diag-final-and", "union", "posterior"
    found = [align_corpus(source, target, AlignSettings(symmetrisation=m, threshold=0.3)) for m in methods]
    sizes = np.zeros(4)
    for posteriors, *links in zip(Aligner(source, target).posteriors(), *found, strict=True):
        assert all(one == sorted(set(one)) for one in links)
        both, grown, final, either, likely = map(set, links)
        a, b = posteriors.of_source, posteriors.of_target
        forward = {(i, row.argmax()) for i, row in enumerate(a) if row.max() > 1 - row.sum()}
        backward = {(row.argmax(), j) for j, row in enumerate(b.T) if row.max() > 1 - row.sum()}
        assert forward & backward == both <= grown <= final <= either == forward | backward
        assert likely == set(zip(*np.nonzero((a + b) / 2 >= 0.3), strict=True))
        for i, j in either:
            touches = any(max(abs(i - k), abs(j - m)) == 1 for k, m in grown)
            if (i, j) in grown - both:
                assert touches
            elif (i, j) not in grown and touches:
                assert any(i == k for k, _ in grown) and any(j == m for _, m in grown)
            sharing = [link for link in final if link[0] == i or link[1] == j]
            assert sharing == [(i, j)] if (i, j) in final - grown else sharing
        sizes += [len(both), len(grown), len(final), len(either)]
    assert (np.diff(sizes) > 0).all()


def test_empty_and_long_pairs_get_no_links_and_change_nothing(caplog):
    caplog.set_level(logging.INFO)
    source, target, _ = cipher(50)
    found = list(align_corpus(["", "1", " \t", "1 " * 201, *source], ["", "", "1", "1", *target]))
    assert found == [[], [], [], [], *align_corpus(source, target)]
    assert "over 200 tokens: 4" in caplog.text
    assert list(align_corpus([], [])) == []
    assert [p.of_source.size for p in Aligner([""], ["a"]).posteriors()] == [0]


def test_posteriors_stay_probabilities_at_extreme_lengths():
    source, target, _ = cipher(300)
    source += [" ".join(source[:30]), "1", "1 " * 400, "1 " * 400]
    target += [" ".join(target[:30][::-1]), "1001 " * 400, "1001", "1002 " * 400]
    for posteriors in Aligner(source, target, AlignSettings(max_length=400)).posteriors():
        for rows in posteriors.of_source, posteriors.of_target.T:
            assert rows.size and rows.min() >= 0 and rows.sum(axis=1).max() < 1.001


def test_awkward_tokens_are_words_and_those_spelt_alike_are_linked():
    source, target, _ = cipher(300)
    source.append("\u3000 NULL\t<s>  a\0b ＣＤ \u2028")
    target.append("cd \u2028 a\0b \u3000 null <s>")
    assert list(align_corpus(source, target))[-1] == [(0, 3), (1, 4), (2, 5), (3, 2), (4, 0), (5, 1)]


@pytest.mark.parametrize(
    ("word", "pieces"),
    [
        ("Translations", ["tran"]),
        ("Tofuku-ji", ["tofu", "ji"]),
        ("成り立ち", ["成", "立"]),
        ("鳩摩羅什", ["鳩", "摩", "羅"]),
        ("ｺﾝﾋﾟｭｰﾀ", ["コンピ"]),
        ("１９９９年", ["1999", "年"]),
        ("ください", ["くだ"]),
        ("!", ["!"]),
    ],
)
def test_pieces(word, pieces):
    assert units.pieces(form(word)) == pieces


def test_pharaoh_format():
    assert parse_links(format_links([(0, 0), (12, 3)])) == parse_links(" 0-0\t12-3 ") == [(0, 0), (12, 3)]
    assert parse_links(format_links([])) == []
    for line in "0-", "0-1-2", "-1-2", "a-b", "０-１", "1?2":
        with pytest.raises(UserError, match="such as 0-0"):
            parse_links(line)


def test_accuracy():
    assert astuple(accuracy([[(0, 0), (1, 1)], []], [[(0, 0), (1, 2)], [(0, 0), (0, 1)]])) == (
        50,
        25,
        200 / 3,
    )


def test_error_on_gold_links(shared):
    """A guard against regressions: it trains on these 653 pairs alone."""
    ja, en, gold = (
        list(read_lines(shared / f"data/alignments/kftt.dev.{name}")) for name in ("ja", "en", "align")
    )
    assert accuracy(align_corpus(ja, en), map(parse_links, gold)).aer < 47


def test_command(f2s, tmp_path):
    source, target, _ = cipher(50)
    source[3] = ""
    src, trg, short = tmp_path / "src.gz", tmp_path / "trg", tmp_path / "short"
    for path, lines in (src, source), (trg, target), (short, target[:2]):
        write_lines(path, lines)
    expected = align_corpus(source, target, AlignSettings(symmetrisation="union"))
    assert f2s("align", src, trg, "--symmetrisation", "union").stdout.splitlines() == [
        *map(format_links, expected)
    ]
    assert f"{src} has 50 lines but {short} has 2" in f2s("align", src, short, fails=True).stderr
    assert "threshold" in f2s("align", src, trg, "--threshold", 2, fails=True).stderr
