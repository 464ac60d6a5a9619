"""A toy language pair: the translation of `s3 s1` is `t3 t1`."""

import random

import pytest
import torch

from f2s.decode.nbest import NBestList
from f2s.rerank.settings import RerankSettings
from f2s.rerank.train import train_models


class Toy:
    settings = RerankSettings(
        models="lm,forward,backward,inverse",
        width=32,
        hidden=24,
        classes=5,
        layers=1,
        vocabulary=12,
        updates=150,
        batch_words=250,
        shortlist=6,
    )

    @staticmethod
    def pairs(count, seed):
        """Numbers rise within a sentence, so that a language model has something to learn."""
        generator = random.Random(seed)
        numbers = [sorted(generator.sample(range(12), generator.randint(2, 5))) for _ in range(count)]
        return [[f"s{n}" for n in row] for row in numbers], [[f"t{n}" for n in row] for row in numbers]

    def corpus(self):
        sources, targets = self.pairs(600, 0)
        sources += [["s1", f"rare{n % 15}"] for n in range(30)]
        targets += [["t1", f"RARE{n % 15}"] for n in range(30)]
        sources += [["s2", f"Name{n}"] for n in range(30)]
        targets += [["t2", f"Name{n}"] for n in range(30)]
        return [" ".join(words) for words in sources], [" ".join(words) for words in targets]

    def lists(self, count, seed):
        """Sources, n-best lists and references. The decoder's one feature is mostly noise."""
        generator = random.Random(seed)
        sources, targets = self.pairs(count, seed)
        lists = []
        for right in targets:
            hypotheses = [
                right,
                right[:-1],
                right[1:],
                right[::-1],
                [*right, "t11"],
                ["t0", *right[1:], "t5"],
            ]
            hypotheses += [[*right[:-1], "nonsense"], []]
            rows = sorted(((generator.gauss(0.5 * (h is right), 1), h) for h in hypotheses), reverse=True)
            lists.append(NBestList.of([h for _, h in rows], ["f"], [[score] for score, _ in rows]))
        return sources, lists, [[words] for words in targets]


@pytest.fixture(scope="session")
def toy():
    return Toy()


@pytest.fixture(scope="session")
def trained(toy, tmp_path_factory):
    """A folder of all four models, trained on a GPU if there is one."""
    root = tmp_path_factory.mktemp("rerank")
    train_models(*toy.corpus(), root / "models", root / "work", toy.settings)
    return root / "models"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA GPU")
    return request.param
