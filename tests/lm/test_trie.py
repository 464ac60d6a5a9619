import os
import random

import kenlm
import pytest

from f2s._native.ngrams import BackoffModel, Scorer
from f2s.errors import UserError
from f2s.lm.estimate import adopt_lm, train_lm
from f2s.lm.settings import LMSettings


def text(lines, seed=0):
    rng = random.Random(seed)
    return [
        " ".join(f"w{int(rng.paretovariate(0.8))}" for _ in range(rng.randint(1, 9))) for _ in range(lines)
    ]


@pytest.fixture(params=[2, 3, 6])
def quantised(request, tmp_path):
    settings = LMSettings(order=request.param, quantize_above=0)
    for name in "lm.bin", "lm.arpa":
        train_lm(text(400), tmp_path / name, settings)
    return tmp_path / "lm.bin"


def as_arpa(model, path):
    with path.open("wb") as file:
        model.write_arpa(file.write)
    return path


def test_a_quantised_trie_has_every_entry_to_within_half_a_step(quantised, read_arpa, tmp_path):
    exact = read_arpa(tmp_path / "lm.arpa")
    found = read_arpa(as_arpa(BackoffModel.read_trie(os.fsencode(quantised)), tmp_path / "back.arpa"))
    assert found.keys() == exact.keys()
    errors = [abs(a - b) for ngram in exact for a, b in zip(exact[ngram], found[ngram], strict=True)]
    assert 1e-4 < max(errors) < 0.01


@pytest.mark.parametrize("share", [0, 0.1, 0.6, 1])
def test_a_pruned_trie_sums_to_one_and_kenlm_reads_it(quantised, read_arpa, tmp_path, share):
    model = BackoffModel.read_trie(os.fsencode(quantised))
    words = [ngram[0] for ngram in read_arpa(tmp_path / "lm.arpa") if len(ngram) == 1]
    model.prune(size := int(share * (len(model) - len(words))))
    assert 0.9 * size <= len(model) - len(words) <= size
    arpa = read_arpa(as_arpa(model, tmp_path / "pruned.arpa"))
    for context in random.Random(0).sample(sorted(arpa), 40):
        total = sum(10 ** arpa.log10(context, word) for word in words if word != "<s>")
        assert total == pytest.approx(1, abs=0.03)

    model.write_trie(os.fsencode(tmp_path / "pruned.bin"), 0)
    theirs, lines = kenlm.Model(str(tmp_path / "pruned.bin")), text(30, seed=1)
    expected = []
    for line in lines:
        own = ["<s>", *(word if (word,) in arpa else "<unk>" for word in line.split()), "</s>"]
        expected.append(
            sum(arpa.log10(tuple(own[:at][1 - theirs.order :]), own[at]) for at in range(1, len(own)))
        )
    assert list(map(theirs.score, lines)) == pytest.approx(expected, abs=1e-4)
    assert Scorer(os.fsencode(tmp_path / "pruned.bin")).score(lines) == pytest.approx(expected, abs=1e-4)


def test_pruning_keeps_what_tells_most(tmp_path, read_arpa):
    train_lm([*text(400), *["new york"] * 40], tmp_path / "lm.bin", LMSettings(quantize_above=0))
    model = BackoffModel.read_trie(os.fsencode(tmp_path / "lm.bin"))
    model.prune(20)
    assert ("new", "york") in read_arpa(as_arpa(model, tmp_path / "lm.arpa"))


def test_only_a_quantised_trie_is_read_back(quantised, tmp_path):
    adopt_lm(tmp_path / "lm.arpa", tmp_path / "probing.bin")
    train_lm(text(9), tmp_path / "exact.bin")
    for name in "lm.arpa", "probing.bin", "exact.bin":
        assert BackoffModel.read_trie(os.fsencode(tmp_path / name)) is None
    os.truncate(quantised, quantised.stat().st_size // 2)
    with pytest.raises(UserError):
        BackoffModel.read_trie(os.fsencode(quantised))
