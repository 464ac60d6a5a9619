"""A folder of trained networks, and their scores for n-best lists."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load

from f2s.decode.nbest import NBestList
from f2s.errors import UserError, located
from f2s.folders import Folder, check_format
from f2s.neural.device import choose_device, fast_dtype, running_on, scoring_memory
from f2s.neural.layers import HEADS, Linear
from f2s.neural.layouts import tries
from f2s.neural.networks import LanguageModel, Network, TranslationModel
from f2s.neural.sentences import UNKNOWN, Indices, Sentences, Vocabulary
from f2s.neural.settings import DeviceName
from f2s.neural.training import Examples, log_probabilities
from f2s.rerank.scorers import Round, Sources
from f2s.rerank.settings import MANIFEST, RERANKER, RerankSettings, Role

VERSION = 1

CPU_NODES = 4096
"""How many states a network holds at once on a CPU."""
TABLE = 1 << 21
"""How many words are sorted into tries at once."""
MAX_SCORED = 5000
"""The most words in a sentence. Attention takes memory for the square of it."""


class Manifest(BaseModel):
    version: int = VERSION
    settings: RerankSettings
    source: Vocabulary
    target: Vocabulary

    def network(self, role: Role, dropout: float = 0.0) -> Network:
        if role == "lm":
            return LanguageModel(self.target.counts, self.settings, dropout)
        given, predicted = (self.target, self.source) if role == "inverse" else (self.source, self.target)
        return TranslationModel(len(given), predicted.counts, self.settings, dropout)


def examples_for(role: Role, source: Sentences, target: Sentences) -> Examples:
    match role:
        case "lm":
            return Examples(Sentences.packed(source.tokens, np.zeros_like(source.lengths)), target)
        case "forward":
            return Examples(source, target)
        case "backward":
            return Examples(source, target.reversed())
        case "inverse":
            return Examples(target, source)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever goes wrong in reading one of our files as damage to it."""
    if not path.is_file():
        raise UserError(f"{path} is missing: expected a reranker made by `f2s rerank train` or `f2s train`")
    try:
        yield
    except UserError:
        raise
    except (ValueError, LookupError, TypeError, RuntimeError, SafetensorError):
        raise UserError(f"{path} is truncated or damaged: copy it again, or make it anew") from None


def read_json(path: Path) -> Any:
    content = json.loads(path.read_bytes())
    with located(path):
        check_format(content["version"], VERSION)
    return content


@dataclass(frozen=True)
class NetworkScorer:
    models: "Models"
    name: Role

    @property
    def round(self) -> Round:
        return self.name if self.name in ("lm", "forward") else "all"

    def score(self, sources: Sources, lists: Sequence[NBestList]) -> list[NDArray[np.float64]]:
        return self.models.score(self.name, sources, lists)


class Models:
    def __init__(
        self, folder: Path, device: DeviceName = "auto", threads: int = 1, dtype: torch.dtype | None = None
    ) -> None:
        """The default precision is a CPU's fastest, and float32 on a GPU, where cuDNN's LSTM needs it."""
        self.device, self.threads = choose_device(device), threads
        dtype = dtype or (torch.float32 if self.device.type == "cuda" else fast_dtype(self.device))
        Folder(folder, RERANKER).open()
        with reading(folder / MANIFEST):
            self.manifest = Manifest.model_validate(read_json(folder / MANIFEST))
        self.networks: dict[Role, Network] = {}
        for role in self.manifest.settings.models:
            with reading(path := folder / f"{role}.safetensors"), running_on(self.device, threads):
                network = self.manifest.network(role)
                network.load_state_dict(load(path.read_bytes()))
                self.networks[role] = network.to(self.device, dtype).eval()
                for layer in network.modules():
                    if isinstance(layer, Linear):  # Stored by columns, it is multiplied a sixth faster.
                        layer.weight.data = layer.weight.T.contiguous().T

    @property
    def scorers(self) -> list[NetworkScorer]:
        return [NetworkScorer(self, role) for role in self.networks]

    def score(
        self, role: Role, sources: Sequence[Sequence[str]], lists: Sequence[NBestList]
    ) -> list[NDArray[np.float64]]:
        """One model's natural log probability for each hypothesis of each list."""
        if not lists:
            return []
        vocabulary, sizes = self.manifest.target, [len(nbest) for nbest in lists]
        hypotheses = Sentences.packed(
            np.concatenate([vocabulary.numbers(nbest.words)[nbest.tokens] for nbest in lists]),
            np.concatenate([np.diff(nbest.offsets) for nbest in lists]),
        )
        owners = np.repeat(np.arange(len(lists)), sizes)
        examples = examples_for(role, self.manifest.source.encode(sources)[owners], hypotheses)
        longest = max(examples.given.lengths.max(initial=0), examples.predicted.lengths.max(initial=0))
        if longest > MAX_SCORED:
            raise UserError(f"a sentence has more words than the reranker's limit of {MAX_SCORED:,}")
        with running_on(self.device, self.threads), torch.inference_mode():
            network, nodes = self.networks[role], self._nodes(role, int(longest))
            if role == "inverse":  # Each hypothesis is an input of its own, so there is nothing to share.
                scores = log_probabilities(network, examples, nodes)
            else:
                scores = self._score_tries(network, examples, owners, nodes)
        scores -= vocabulary.unknown_cost * hypotheses.count(UNKNOWN)
        return np.split(scores, np.cumsum(sizes)[:-1])

    def _nodes(self, role: Role, longest: int) -> int:
        """How many states a network may hold. Each has a few floats for each word, unit and position."""
        if self.device.type == "cpu":
            return CPU_NODES
        settings, words = self.manifest.settings, self.networks[role].embedding.num_embeddings
        floats = 5 * words + 16 * max(settings.hidden, settings.width) + 3 * HEADS * longest
        return max(scoring_memory(self.device) // (4 * floats), 1)

    def _score_tries(
        self, network: Network, examples: Examples, owners: Indices, nodes: int
    ) -> NDArray[np.float64]:
        scores = np.empty(len(examples))
        firsts = np.searchsorted(owners, owners)  # A source goes by the number of its first hypothesis.
        step = max(TABLE // examples.sizes.max(initial=1), 1)
        for start in range(0, len(examples), step):
            run = slice(start, start + step)
            for held, trie in tries(examples.predicted[run], firsts[run], nodes, self.device):
                scores[start + held] = trie.totals(network(trie, examples.given[trie.sources]))
        return scores
