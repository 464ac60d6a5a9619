import logging
import random

import kenlm
import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.errors import UserError
from f2s.lm.estimate import train_lm
from f2s.lm.settings import LMSettings
from f2s.text.lines import read_lines


def random_text(lines):
    rng = random.Random(0)
    return [
        " ".join(f"w{int(rng.paretovariate(0.7))}" for _ in range(rng.randint(1, 12))) for _ in range(lines)
    ]


def test_same_entries_as_lmplz(read_arpa, shared, tmp_path):
    train_lm(list(read_lines(shared / "data/tanaka/train.en.xz"))[:2000], tmp_path / "lm.arpa")
    ours, theirs = read_arpa(tmp_path / "lm.arpa"), read_arpa(shared / "reference/lm/first2000.arpa.xz")
    assert ours.keys() == theirs.keys()
    assert max(abs(a - b) for ngram in ours for a, b in zip(ours[ngram], theirs[ngram], strict=True)) < 2e-6


def test_binary_gives_the_sentence_scores_of_lmplz(shared, tmp_path):
    train_lm(read_lines(shared / "data/tanaka/train.en.xz"), tmp_path / "lm.bin")
    model = kenlm.Model(str(tmp_path / "lm.bin"))
    scores = [model.score(line) for line in read_lines(shared / "data/tanaka/dev.en.xz")]
    assert scores == pytest.approx(list(map(float, read_lines(shared / "reference/lm/dev.log10"))), abs=3e-5)


@given(st.lists(st.lists(st.sampled_from("abcde"), min_size=1, max_size=8), min_size=1), st.integers(2, 6))
def test_every_context_sums_to_one(read_arpa, tmp_path_factory, sentences, order):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    train_lm(map(" ".join, sentences), path, LMSettings(order=order))
    model = read_arpa(path)
    words = [ngram[0] for ngram in model if len(ngram) == 1 and ngram != ("<s>",)]
    for context in [(), *model]:
        assert sum(10 ** model.log10(context, word) for word in words) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("lines", [["a"], ["a b", "b c", "a b c"], random_text(300), random_text(300) * 2])
def test_kenlm_scores_the_binary_as_the_arpa_says(read_arpa, tmp_path, capfd, lines):
    train_lm(lines, tmp_path / "lm.arpa.gz")
    train_lm(lines, tmp_path / "言語 モデル")
    assert capfd.readouterr().err == ""
    assert len(list(tmp_path.iterdir())) == 2
    arpa, binary = read_arpa(tmp_path / "lm.arpa.gz"), kenlm.Model(str(tmp_path / "言語 モデル"))
    for line in [*lines[:20], "b w1 unseen a"]:
        words = ["<s>", *(word if (word,) in arpa else "<unk>" for word in line.split()), "</s>"]
        expected = sum(arpa.log10(tuple(words[:i][-5:]), words[i]) for i in range(1, len(words)))
        assert binary.score(line) == pytest.approx(expected, abs=1e-4)


def test_fallback_discounts(read_arpa, tmp_path, caplog):
    train_lm(["a", "a"], tmp_path / "lm.arpa", LMSettings(order=2))
    assert "order 1, 2" in caplog.text
    unigram = (1 - 0.5) / 2 + 0.5 / 3
    assert 10 ** read_arpa(tmp_path / "lm.arpa")["<s>", "a"][0] == pytest.approx((2 - 1) / 2 + 0.5 * unigram)


def test_awkward_tokens_are_ordinary_words(read_arpa, tmp_path):
    awkward = [
        "<s>",
        "</s>",
        "<unk>",
        "<UNK>",
        "\x1b3cs>",
        "\0",
        "a\0b",
        "a\0c",
        "\r",
        "a\r",
        "\f",
        "\v",
        "\u3000",
    ]
    awkward += ["\x1b", "\\end\\", "\u2028", "\x85"]
    plain = [f"w{i}" for i in range(len(awkward))]
    for name, words in ("awkward", awkward), ("plain", plain):
        lines = [" ".join(words[i:] + words[: i // 2]) for i in range(len(words))]
        train_lm(lines, tmp_path / f"{name}.arpa")
        train_lm(lines, tmp_path / f"{name}.bin")
    first, second = (sorted(read_arpa(tmp_path / f"{name}.arpa").values()) for name in ("awkward", "plain"))
    assert first == second
    assert "\u3000" in kenlm.Model(str(tmp_path / "awkward.bin"))


def test_blank_lines_are_skipped_and_counted(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    train_lm(["a b", "c"], tmp_path / "clean.arpa")
    train_lm(["", " a \t b ", " ", "c"], tmp_path / "blank.arpa")
    assert (tmp_path / "clean.arpa").read_bytes() == (tmp_path / "blank.arpa").read_bytes()
    assert "left out of the LM: 2" in caplog.text


@pytest.mark.parametrize(("lines", "name"), [([], "lm.arpa"), ([" "], "lm.bin"), (["a"], "lm.bin.gz")])
def test_refusals_leave_nothing(tmp_path, lines, name):
    with pytest.raises(UserError):
        train_lm(lines, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_command(read_arpa, f2s, tmp_path):
    text = tmp_path / "text"
    text.write_bytes("猫 が いる\r\n犬 が いる".encode("shift_jis"))
    f2s("lm", "train", text, "--order", 3, "--encoding", "shift_jis", "-o", tmp_path / "lm.arpa")
    assert ("が", "いる", "</s>") in read_arpa(tmp_path / "lm.arpa")
    assert "also an input" in f2s("lm", "train", text, "-o", text, fails=True).stderr


def test_counts_on_disk_give_the_same_model(tmp_path):
    lines = [" ".join(str(n * k % 37) for k in range(n % 11 + 1)) for n in range(500)]
    train_lm(lines, tmp_path / "held.bin")
    train_lm(lines, tmp_path / "spilt.bin", memory=0)
    assert (tmp_path / "spilt.bin").read_bytes() == (tmp_path / "held.bin").read_bytes()
    assert len(list(tmp_path.iterdir())) == 2
