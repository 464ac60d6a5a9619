import random

import kenlm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2s.errors import UserError
from f2s.lm.estimate import estimate, train_lm
from f2s.lm.interpolate import fit_weights, train_interpolated
from f2s.lm.settings import LMSettings


def text(words, lines, seed):
    """Earlier words are commoner."""
    rng, weights = random.Random(seed), [0.6**rank for rank in range(len(words))]
    return [" ".join(rng.choices(words, weights, k=rng.randint(1, 8))) for _ in range(lines)]


def corpus(words):
    return st.lists(st.lists(st.sampled_from(words), min_size=1, max_size=7).map(" ".join), min_size=1)


FIRST, SECOND = text("abcdef", 150, 1), text("fedcba", 100, 2)
DEV = text("abcdef", 30, 3) + text("fedcba", 10, 4)


def sums(model):
    words = [ngram[0] for ngram in model if len(ngram) == 1 and ngram != ("<s>",)]
    return [sum(10 ** model.log10(context, word) for word in words) for context in [(), *model]]


@given(st.tuples(corpus("abc"), corpus("bcde"), corpus("ef")), corpus("abdfz"), st.integers(2, 6))
def test_every_context_sums_to_one(read_arpa, tmp_path_factory, texts, dev, order):
    path = tmp_path_factory.mktemp("lm") / "lm.arpa"
    assert sum(train_interpolated(texts, dev, path, LMSettings(order=order))) == pytest.approx(1)
    assert max(abs(total - 1) for total in sums(read_arpa(path))) < 1e-5


def test_contexts_that_leave_almost_nothing_sum_to_one(read_arpa, tmp_path):
    texts = [[f"{i} a b c d e f", "a b c d e f"] * 300 for i in range(3)]
    train_interpolated(texts, ["a b c d e f"], tmp_path / "lm.arpa")
    assert max(abs(total - 1) for total in sums(read_arpa(tmp_path / "lm.arpa"))) < 1e-5


def test_the_model_is_the_best_mixture_of_those_trained_alone(read_arpa, tmp_path):
    """The corpora have the same words, so their own models have the shared vocabulary."""
    settings = LMSettings(order=4)
    weights = train_interpolated([FIRST, SECOND], DEV, tmp_path / "mixed.arpa", settings)
    train_lm(FIRST, tmp_path / "1.arpa", settings)
    train_lm(SECOND, tmp_path / "2.arpa", settings)
    mixed, *parts = (read_arpa(tmp_path / f"{name}.arpa") for name in ("mixed", 1, 2))

    def under_parts(ngram):
        return [10 ** part.log10(ngram[:-1], ngram[-1]) for part in parts]

    assert mixed.keys() == parts[0].keys() | parts[1].keys()
    for ngram, (log10, _) in mixed.items():
        assert 10**log10 == pytest.approx(np.dot(weights, under_parts(ngram)), rel=1e-5)

    dev = [*DEV, "a b unseen b a"]
    sentences = [("<s>", *line.split(), "</s>") for line in dev]
    ngrams = [words[: i + 1][-4:] for words in sentences for i in range(1, len(words))]
    expected = np.array([under_parts(ngram) for ngram in ngrams if ngram[-1] != "unseen"])
    assert estimate([FIRST, SECOND], settings, tmp_path / "lm", 1).probabilities(dev) == pytest.approx(
        expected.ravel(), rel=1e-5
    )
    best = max(np.linspace(0, 1, 1001), key=lambda x: np.log(expected[:-5] @ [x, 1 - x]).sum())
    assert 0.5 < best < 1 and weights[0] == pytest.approx(best, abs=2e-3)


def test_weights_of_models_that_never_agree_are_their_shares_of_the_text():
    assert fit_weights(np.eye(3)[[0, 0, 0, 2]]) == pytest.approx([0.75, 0, 0.25])


def test_one_corpus_gives_its_own_model(tmp_path):
    assert train_interpolated([FIRST], DEV, tmp_path / "mixed.arpa") == [1]
    train_lm(FIRST, tmp_path / "own.arpa")
    assert (tmp_path / "mixed.arpa").read_bytes() == (tmp_path / "own.arpa").read_bytes()


def test_kenlm_scores_the_binary_as_the_arpa_says(read_arpa, tmp_path):
    for name in "lm.arpa", "lm.bin":
        train_interpolated([FIRST, ["x <s> y", "", "a x"]], [*DEV, "<s> y", ""], tmp_path / name)
    arpa, binary = read_arpa(tmp_path / "lm.arpa"), kenlm.Model(str(tmp_path / "lm.bin"))
    for line in [*DEV, "a x y b"]:
        words = ("<s>", *line.split(), "</s>")
        expected = sum(arpa.log10(words[:i][-5:], words[i]) for i in range(1, len(words)))
        assert binary.score(line) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("texts", "dev", "message"),
    [([], DEV, "no text"), ([FIRST, [" "]], DEV, "text 2 of 2"), ([FIRST, SECOND], [""], "dev text")],
)
def test_refusals_leave_nothing(tmp_path, texts, dev, message):
    with pytest.raises(UserError, match=message):
        train_interpolated(texts, dev, tmp_path / "lm.bin")
    assert not list(tmp_path.iterdir())


def test_command(f2s, tmp_path):
    first, second, dev = paths = [tmp_path / name for name in ("一", "二", "dev")]
    for path, lines in zip(paths, (FIRST, SECOND, DEV), strict=True):
        path.write_text("\n".join(lines), encoding="utf-16")
    command = "lm", "interpolate", first, second, "--dev", dev, "--order", 3, "--encoding", "utf-16", "-o"
    output = f2s(*command, tmp_path / "lm.arpa").stdout
    weights = train_interpolated([FIRST, SECOND], DEV, tmp_path / "same.arpa", LMSettings(order=3))
    assert output == f"{weights[0]:.6f}\t{first}\n{weights[1]:.6f}\t{second}\n"
    assert (tmp_path / "lm.arpa").read_bytes() == (tmp_path / "same.arpa").read_bytes()
    assert "also an input" in f2s(*command, dev, fails=True).stderr
