"""Checks and times the reranker's networks on one device, from token files and their links.

With PYTHONPATH set to a checkout, it needs no native extension: only torch, numpy and tqdm.
"""

import argparse
import sys
import time
from copy import deepcopy
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import torch

from f2s.neural.device import choose_device, fast_dtype, running_on
from f2s.neural.layers import Lstm
from f2s.neural.lexical import LexicalModel
from f2s.neural.lexicon import Lexicon, Speller
from f2s.neural.readers import LexicalReader, Step
from f2s.neural.sentences import Vocabulary
from f2s.neural.training import LOSS_SCALE, Batches, Examples, Plan, Trainer

SENTENCES, BEAM = 32, 16


class Corpus:
    def __init__(self, paths: list[Path], size: int) -> None:
        *texts, links = (
            [line.split() for line in islice(path.open(encoding="utf-8"), size)] for path in paths
        )
        self.spellers = [Speller(Vocabulary.of(text, sys.maxsize, least=1)) for text in texts]
        self.sides = [speller(speller.vocabulary.words) for speller in self.spellers]
        source, target = (one.vocabulary.encode(text) for one, text in zip(self.spellers, texts, strict=True))
        rows, ours, theirs = np.array(
            [(row, *map(int, link.split("-"))) for row, own in enumerate(links) for link in own]
        ).T
        sizes = len(self.spellers[0].vocabulary), len(self.spellers[1].vocabulary)
        self.lexicon = Lexicon.of(
            source.tokens[source.starts[rows] + ours], target.tokens[target.starts[rows] + theirs], sizes
        )
        self.held, self.examples = (
            Examples(source, target)[part] for part in (np.s_[:SENTENCES], np.s_[SENTENCES:])
        )

    def trained(self, shape: SimpleNamespace, plan: Plan, device: torch.device) -> LexicalModel:
        torch.manual_seed(1)
        network = LexicalModel(self.spellers, deepcopy(self.lexicon), shape, 0.1).to(device)
        batches = Batches(self.examples, plan.batch_words, 1)

        def loss(update: int) -> torch.Tensor:
            return (
                -LOSS_SCALE
                * network(self.sides, batches[update].given, batches[update].predicted, True).sum()
            )

        Trainer(network, plan).run(loss, None, "Training")
        return network

    @torch.no_grad()
    def at_once(self, network: LexicalModel) -> np.ndarray:
        return network(self.sides, self.held.given, self.held.predicted, False).sum(1).cpu().numpy()

    @torch.no_grad()
    def word_by_word(self, network: LexicalModel) -> np.ndarray:
        """As search would, with a beam of copies."""
        padded, lengths = self.held.predicted.padded(), self.held.predicted.lengths
        words = type(self.sides[1])(*(column[np.append([0, 1], padded)] for column in self.sides[1]))
        owners = np.append([0, 0], np.arange(SENTENCES).repeat(padded.shape[1]))
        reader = LexicalReader(network, [self.sides[0], words], self.held.given, owners)
        places, rows = 2 + np.arange(padded.size).reshape(padded.shape), np.arange(SENTENCES * BEAM)
        last, totals = np.zeros(SENTENCES, int), np.zeros(SENTENCES)
        for at, following in enumerate(places.T):
            reader.read(Step(np.arange(SENTENCES), rows, last[:, None].repeat(BEAM, 1)))
            totals += reader.score(rows, following.repeat(BEAM))[::BEAM].cpu().numpy() * (at <= lengths)
            last = following
        return totals


def keeps_small_gradients(device: torch.device) -> bool:
    cell, inputs = Lstm(16, 16).to(device), torch.randn(5, 3, 16, device=device, requires_grad=True)
    with torch.autocast(device.type, torch.bfloat16, fast_dtype(device) == torch.bfloat16):
        loss = 1e-10 * cell(inputs).float().sum()
    return bool(torch.autograd.grad(loss, inputs)[0].count_nonzero() > 0.99 * inputs.numel())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs=3, metavar="FILE", help="source, target and links")
    parser.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")
    for name, default in {
        "threads": 1,
        "pairs": 200_000,
        "updates": 300,
        "batch": 8000,
        "width": 256,
    }.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments = parser.parse_args()
    corpus, device = Corpus(arguments.files, arguments.pairs), choose_device(arguments.device)
    shape = SimpleNamespace(width=arguments.width, layers=2, vocabulary=16_000)
    print(torch.cuda.get_device_name() if device.type == "cuda" else "CPU", f"with torch {torch.__version__}")

    with running_on(device, arguments.threads):
        first, second = (corpus.trained(shape, Plan(10, arguments.batch, 1), device) for _ in range(2))
        start = time.perf_counter()
        network = corpus.trained(shape, Plan(arguments.updates, arguments.batch, 1), device)
        words = arguments.updates * arguments.batch
        print(f"Training: {words / (time.perf_counter() - start):,.0f} words a second")
        scores, start = corpus.at_once(network), time.perf_counter()
        stepped = corpus.word_by_word(network)
        prefixes = BEAM * corpus.held.predicted.padded().size
        print(f"Search, in float32: {prefixes / (time.perf_counter() - start):,.0f} prefixes a second")
        if device.type == "cuda":
            print(f"Peak memory: {torch.cuda.max_memory_allocated() / 1e6:,.0f} MB")
        checks = {
            "One seed gives the same weights": all(map(torch.equal, first.parameters(), second.parameters())),
            "An LSTM keeps small gradients in mixed precision": keeps_small_gradients(device),
            "It learns": scores.sum() > corpus.at_once(first).sum(),
            "Search scores as training does": np.allclose(stepped, scores, rtol=0.01),
            "A CPU scores the same": np.allclose(corpus.at_once(network.cpu()), scores, rtol=0.01),
        }
    for name, holds in checks.items():
        print(f"{name}: {'yes' if holds else 'NO'}")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
