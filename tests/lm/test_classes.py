import random

import kenlm
import pytest

from f2s._native.classes import cluster
from f2s.decode.decoder import Decoder
from f2s.lm.classes import train_class_lm
from f2s.lm.estimate import train_lm
from f2s.syntax.forests import Forest
from f2s.text.lines import read_lines, write_lines

GROUPS = ["the", "a"], ["cat", "dog", "cow"], ["runs", "sits"]
RNG = random.Random(0)
TEXT = [" ".join(map(RNG.choice, GROUPS)) for _ in range(100)]


def test_words_of_one_use_share_a_class():
    classes = dict(cluster(TEXT, 3))
    assert sorted(tuple({classes[word] for word in group}) for group in GROUPS) == [(1,), (2,), (3,)]


def test_the_feature_is_kenlms_score_of_the_classes(tmp_path):
    train_class_lm(TEXT, 3, folder := tmp_path / "classes", 100)
    train_lm(TEXT, tmp_path / "lm.bin")
    write_lines(tmp_path / "rules", ['X ( "x" ) ||| "a" "cow" ||| p=1', 'X ( "x" ) ||| "sits" ||| p=1'])
    decoder = Decoder(tmp_path / "rules", tmp_path / "lm.bin", weighted=["classlm"], classes=folder)
    (found,) = decoder.decode(decoder.match([Forest.flat(["x", "dog", "new", "x"])]), {"lm": 0.1}, 4)
    usual, *rows = read_lines(folder / "words")
    names, model = dict(row.split()[::-1] for row in rows), kenlm.Model(str(folder / "lm.bin"))
    for at in range(len(found.nbest)):
        expected = model.score(" ".join(names.get(word, usual) for word in found.nbest.hypothesis(at)))
        assert found.nbest.features[at, decoder.features.index("classlm")] == pytest.approx(
            expected, abs=1e-4
        )
