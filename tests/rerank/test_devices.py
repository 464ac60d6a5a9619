"""What a GPU would run, on tensors that have a device and a shape but no data."""

from weakref import WeakKeyDictionary

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from f2s.neural.lexical import LexicalModel
from f2s.neural.readers import LexicalReader, Step
from f2s.neural.sentences import Sentences
from f2s.rerank import models as models_module
from f2s.rerank.models import Models

META = torch.device("meta")


class Watch(TorchDispatchMode):
    """Refuses an operation on two devices, as CUDA does, and notes the most bytes held at once."""

    def __init__(self):
        super().__init__()
        self.peak, self._held = 0, WeakKeyDictionary()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [one for one in tree_leaves((args, kwargs)) if torch.is_tensor(one) and one.ndim]
        assert len({one.device for one in tensors}) <= 1, operation
        result = operation(*args, **kwargs or {})
        for storage in (one.untyped_storage() for one in tree_leaves(result) if torch.is_tensor(one)):
            self._held[storage] = storage.nbytes()
        self.peak = max(self.peak, sum(self._held.values()))
        return result


def sentences(count, length):
    return Sentences.packed(np.full(count * length, 2, np.int32), [length] * count)


@pytest.fixture
def network(trained, monkeypatch):
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)
    monkeypatch.setattr(
        torch,
        "autocast",
        lambda *_, **__: torch.enable_grad() if torch.is_grad_enabled() else torch.no_grad(),
    )
    network = Models(trained, "cpu", dtype=torch.float32).networks["forward"].to(META)
    assert isinstance(network, LexicalModel)
    return network


def test_training_and_search_keep_to_the_networks_device(network):
    sides = [speller(["s1"]) for speller in network.spellers]
    with Watch():
        assert network.train()(sides, sentences(3, 4), sentences(3, 5), True).device == META
        reader = LexicalReader(network.eval(), sides, sentences(2, 4), np.zeros(3, int))
        for live in [0, 1], [1]:
            reader.read(Step(np.array(live), *np.zeros((2, len(live), 3), int)))
        assert reader.score(np.arange(3), np.arange(3)).device == META


@pytest.mark.parametrize("longest", [10, 300])
def test_a_batch_fits_the_memory_that_is_free(trained, network, monkeypatch, longest):
    monkeypatch.setattr(models_module, "scoring_memory", lambda _: free)
    models, free = Models(trained, "cpu"), 200_000_000
    models.device = META
    batch = sentences(models._nodes(longest) // (longest + 1), longest)
    with torch.no_grad(), Watch() as watch:
        network([speller(["s1"]) for speller in network.spellers], batch, batch, False)
    assert free / 20 < watch.peak < free
