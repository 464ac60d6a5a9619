import random
import warnings

import pytest
import torch

from f2s.decode.nbest import NBestList
from f2s.errors import UserError
from f2s.neural.device import running_on
from f2s.neural.layers import Lstm
from f2s.rerank.models import Models
from f2s.rerank.settings import RerankSettings
from f2s.rerank.train import train_models

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
GPU = torch.device("cuda")


def sentences(count, words, longest, seed):
    rng = random.Random(seed)
    return [[f"w{rng.randrange(words)}" for _ in range(rng.randint(1, longest))] for _ in range(count)]


def train(folder, words, **changes):
    source, target = ([" ".join(row) for row in sentences(6000, words, 40, seed)] for seed in (1, 2))
    train_models(source, target, folder / "m", folder / "w", RerankSettings(device="cuda", **changes))
    return folder / "m"


def test_one_seed_gives_the_same_bytes(tmp_path):
    """Batches are of the real size, with many repeats of each word, so that the order of adding shows."""
    first, second = (train(tmp_path / name, 300, updates=30) for name in "ab")
    for path in first.iterdir():
        assert path.read_bytes() == (second / path.name).read_bytes()
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize(("words", "longest"), [(30_000, 30), (100, 1500)])
def test_scoring_stays_within_the_memory_that_is_free(tmp_path, monkeypatch, words, longest):
    models = Models(train(tmp_path, words, updates=1, vocabulary=words), "cuda")
    hypotheses = sentences(60_000 // longest, words, longest, 3)
    work = [["w1"] * longest], [NBestList.of(hypotheses, (), [()] * len(hypotheses))]
    free = 500_000_000
    for role in models.networks:
        with warnings.catch_warnings(action="error"):  # cuDNN warns where it must copy an LSTM's weights.
            roomy = models.score(role, *work)[0]
        with monkeypatch.context() as patch:
            torch.cuda.empty_cache()
            patch.setattr(torch.cuda, "mem_get_info", lambda _: (free, 10 * free))
            torch.cuda.reset_peak_memory_stats()
            before = torch.cuda.memory_allocated()
            assert models.score(role, *work)[0] == pytest.approx(roomy, rel=1e-3)
            assert torch.cuda.max_memory_allocated() - before < free


def test_an_lstm_keeps_small_gradients_in_mixed_precision():
    cell, inputs = Lstm(16, 16).to(GPU), torch.randn(5, 3, 16, device=GPU, requires_grad=True)
    with torch.autocast("cuda", torch.bfloat16):
        loss = 1e-10 * cell(inputs).float().sum()
    loss.backward()
    assert inputs.grad.count_nonzero() == inputs.numel()


def test_a_full_gpu_says_what_to_do():
    with pytest.raises(UserError, match="GPU is out of memory"), running_on(GPU, 1):
        torch.empty(2**45, dtype=torch.uint8, device=GPU)
