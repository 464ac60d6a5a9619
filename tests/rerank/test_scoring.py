import math
import random

import numpy as np
import pytest
import torch

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.neural.device import running_on
from f2s.neural.layouts import tries
from f2s.neural.lexical import LexicalModel
from f2s.neural.readers import LexicalReader, Step
from f2s.neural.sentences import UNKNOWN, Sentences, Vocabulary, batches
from f2s.neural.softmax import FactoredSoftmax, FullSoftmax, UnigramSoftmax, WholeSoftmax
from f2s.rerank import scoring
from f2s.rerank.manifest import reading
from f2s.rerank.models import Models
from f2s.rerank.train import train_models

ROLES = ["lm", "forward", "backward", "inverse"]


def nbest(*hypotheses):
    return NBestList.of([text.split() for text in hypotheses], (), [()] * len(hypotheses))


def random_lists():
    """With repeats, prefixes of each other, empty and unknown things, and two sources that share a list."""
    generator = random.Random(0)

    def sentence(*words):
        return " ".join(generator.choices(words, k=generator.randint(0, 5)))

    lists = [nbest(*(sentence("t1", "t2", "?") for _ in range(size))) for size in (0, 25, 1, 0, 12)]
    lists += [lists[-1], nbest(""), nbest()]
    return [sentence("s1", "s2", "s7", "?").split() for _ in lists], lists


def one_by_one(models, role, source, hypothesis):
    """As training would score it."""
    network, roles = models.networks[role], models.roles
    with torch.no_grad():
        if isinstance(network, LexicalModel):
            texts = (source, hypothesis)[:: -1 if role == "inverse" else 1]
            sides = [speller(text) for speller, text in zip(network.spellers, texts, strict=True)]
            given, predicted = (Sentences.of([range(2, 2 + len(text))]) for text in texts)
            return float(
                network(sides, given, predicted.reversed() if role == "backward" else predicted, False).sum()
            )
        example = roles.examples(
            role, models.manifest.source.encode([source]), roles.common.encode([hypothesis])
        )
        unknown = roles.common.unknown_cost * example.predicted.count(UNKNOWN)[0]
        return float(roles.likelihood(role, network, example)) - unknown


def assert_scores_are_those_of_single_sentences(models, role):
    sources, lists = random_lists()
    for source, one, scores in zip(sources, lists, models.score(role, sources, lists), strict=True):
        expected = [one_by_one(models, role, source, one.hypothesis(i)) for i in range(len(one))]
        # cuDNN's LSTM multiplies in TF32.
        assert scores.tolist() == pytest.approx(expected, abs=1e-4 if models.device.type == "cpu" else 2e-2)


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("limit", [7, 10_000])
def test_trie_scores_equal_sentence_by_sentence_scores(trained, device, role, limit, monkeypatch):
    monkeypatch.setattr(Models, "_nodes", lambda *_: limit)
    monkeypatch.setattr(scoring, "TABLE", 10 * limit)
    assert_scores_are_those_of_single_sentences(Models(trained, device, dtype=torch.float32), role)


def test_the_elman_cell_scores_tries_too(toy, device, tmp_path):
    settings = toy.settings.model_copy(update={"cell": "elman", "models": ("lm",), "updates": 30})
    train_models(*toy.corpus(), tmp_path / "m", tmp_path / "w", settings)
    assert_scores_are_those_of_single_sentences(Models(tmp_path / "m", device, dtype=torch.float32), "lm")
    assert_nearly_exact(tmp_path / "m", device, "lm")


def assert_nearly_exact(folder, device, role):
    exact = Models(folder, "cpu", dtype=torch.float32).score(role, *random_lists())
    fast = Models(folder, device).score(role, *random_lists())
    assert np.concatenate(fast) == pytest.approx(np.concatenate(exact), rel=0.02, abs=0.05)


@pytest.mark.parametrize("role", ROLES)
def test_any_device_and_precision_gives_nearly_the_same_scores(trained, device, role):
    assert_nearly_exact(trained, device, role)


@pytest.mark.parametrize("role", ROLES)
def test_scores_do_not_depend_on_the_thread_count(trained, role):
    sources, lists = (5 * part for part in random_lists())
    one, three = (Models(trained, "cpu", threads).score(role, sources, lists) for threads in (1, 3))
    assert np.array_equal(np.concatenate(one), np.concatenate(three))


def test_a_trie_has_one_node_for_each_prefix_and_keeps_its_size():
    rows = np.random.default_rng(0).integers(2, 5, (300, 6), np.int32)
    sentences, sources = Sentences.packed(rows.ravel(), [6] * 300), np.zeros(300, np.int64)
    prefixes = {tuple(row[:length]) for row in rows.tolist() for length in range(7)}
    [(_, whole)] = tries(sentences, sources, 10_000, torch.device("cpu"))
    assert len(whole.rows.unique()) == len(prefixes)
    parts = list(tries(sentences, sources, 50, torch.device("cpu")))
    assert max(len(trie.rows.unique()) for _, trie in parts) <= 50 + 2 * 7
    assert sorted(np.concatenate([held for held, _ in parts])) == list(range(300))


@pytest.mark.parametrize(
    ("words", "classes"), [(2, 300), (40, 1), (40, 40), (40, 300), (900, 30), (900, 300)]
)
def test_the_factored_softmax_sums_to_one(device, words, classes):
    torch.manual_seed(0)
    softmax = FactoredSoftmax(8, [5000 // rank for rank in range(1, words + 1)], classes).to(device)
    torch.nn.init.normal_(softmax.bias)
    rows, every = torch.cartesian_prod(torch.arange(3), torch.arange(words)).T.to(device)
    scores = softmax(torch.randn(3, 8).to(device), rows, every, torch.randn(words, 8).to(device))
    assert scores.view(3, words).exp().sum(1).tolist() == pytest.approx([1, 1, 1], abs=1e-5)


def test_a_translation_models_next_word_has_a_distribution(trained):
    """Over the softmax, the lexicon in its context, and copying."""
    models = Models(trained, "cpu", dtype=torch.float32)
    network, words = models.networks["forward"], [*models.manifest.target.words, "s1", "s5", "rare3"]
    sides, sources = (
        [network.spellers[0](["s1", "s5", "rare3"]), network.spellers[1](words)],
        Sentences.of([[2, 3, 4]]),
    )
    with torch.no_grad():
        reader = LexicalReader(network, sides, sources, np.zeros(2 + len(words), int))
        reader.read(Step(np.array([0]), np.array([[0]]), np.array([[0]])))
        shares = reader.score(np.zeros(2 + len(words), int), np.arange(2 + len(words))).exp()
    assert 0.9 < shares.sum() < 1.01 and words[shares.argmax() - 2] == "t1"


def test_a_word_beyond_the_softmax_is_translated_and_a_new_one_is_copied(trained):
    models = Models(trained)
    for source, right in ("rare3", "RARE3"), ("Zed", "Zed"):
        [[good, wrong]] = models.score("forward", [["s1", source]], [nbest(f"t1 {right}", "t1 RARE4")])
        assert good > wrong + 0.5


@pytest.mark.parametrize("role", ["lm", "forward", "backward"])
def test_unknown_words_gain_nothing(trained, role):
    """Though an unknown word after t1 is common in the training text."""
    models = Models(trained)
    [[known, one, two, more]] = models.score(role, [["s1", "s2"]], [nbest("t1 t2", "t1 ?", "? ?", "t1 t2 ?")])
    assert known > one > two and known > more
    assert one < -math.log(len(models.manifest.target))


def test_no_lists_and_empty_lists(trained):
    models = Models(trained)
    for role in ROLES:
        assert models.score(role, [], []) == []
        assert [len(scores) for scores in models.score(role, [["s1"], []], [nbest(), nbest()])] == [0, 0]


def test_the_vocabulary_is_bounded_and_reserves_no_spelling():
    vocabulary = Vocabulary.of([["<unk>", "</s>", "<unk>", "once"], ["</s>", "<unk>", "c", "c"]], 2)
    assert vocabulary.numbers(["<unk>", "</s>", "c", "once"]).tolist() == [2, 3, UNKNOWN, UNKNOWN]
    assert (vocabulary.counts, vocabulary.left_out) == ([2, 3, 3, 2], 2)


def test_reversing_and_batching():
    sentences = Sentences.packed(np.array([2, 3, 4, 5], np.int32), [3, 0, 1])
    assert sentences.reversed().padded().tolist() == [[4, 3, 2, 0], [0, 0, 0, 0], [5, 0, 0, 0]]
    assert batches(np.array([9, 1, 3, 1, 2]), 6) == [slice(0, 1), slice(1, 3), slice(3, 5)]


def test_the_sampled_softmax_is_close_to_the_full_one():
    torch.manual_seed(0)
    counts = [100_000 // rank for rank in range(1, 4001)]
    softmax, vectors, states = FullSoftmax(counts), torch.randn(4000, 16) / 4, torch.randn(300, 16)
    words, rows = torch.multinomial(softmax.bias.exp(), 300, replacement=True), torch.arange(300)
    sampled = torch.stack([softmax(states, rows, words, vectors) for _ in range(10)])
    full = softmax.eval()(states, rows, words, vectors)
    assert not torch.equal(sampled[0], full)
    assert abs((sampled - full).mean()) < 0.03


def test_the_unigram_softmax_samples_well_and_has_the_gradient_of_its_values():
    torch.manual_seed(0)
    counts = [100_000 // rank for rank in range(1, 4001)]
    softmax = UnigramSoftmax(Vocabulary(list(map(str, range(3998))), counts, 0))
    vectors, states, rows = (
        torch.randn(4000, 16) / 4,
        torch.randn(300, 16, requires_grad=True),
        torch.arange(300),
    )
    words = torch.multinomial(softmax.prior.exp(), 300, replacement=True).numpy()
    sample = softmax.sample(words)
    sampled = softmax.sampled(states, sample, vectors[sample.words])
    exact = softmax.exact(states, rows.numpy(), words, WholeSoftmax(vectors, softmax.prior))
    slopes, exact_slopes = (torch.autograd.grad(scores.sum(), states)[0] for scores in (sampled, exact))
    assert len(sample.words) < 800 and sampled.mean().item() == pytest.approx(exact.mean().item(), abs=0.05)
    assert (slopes - exact_slopes).norm() < 0.15 * exact_slopes.norm()


def test_the_limit_on_a_sentence(trained):
    with pytest.raises(UserError, match="limit of 5,000"):
        Models(trained).score("inverse", [["s1"]], [nbest("t1 " * 5001)])


def test_lack_of_memory_is_not_taken_for_damage(trained):
    with pytest.raises(MemoryError), reading(trained / "lm.safetensors"), running_on(torch.device("cpu"), 1):
        torch.empty(2**60, dtype=torch.uint8)
